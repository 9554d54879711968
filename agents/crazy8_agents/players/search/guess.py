"""Imagining a deal as a suspicious player would."""

from typing import Any

from crazy8_env.engine.clues import forget_lacks
from crazy8_env.engine.determinize import determinize, unseen
from crazy8_env.engine.jit.bits import count, of_rank, of_suit
from crazy8_env.engine.jit.compiler import compiled
from crazy8_env.engine.jit.rng import below
from crazy8_env.engine.legal import wild_rank
from crazy8_env.engine.state import State
from crazy8_env.engine.turns import beside


@compiled
def guess(game: State, rng: Any) -> None:
    """As `determinize` for the player to act. In three deals of four, the next player drew only out of need."""
    follower, suit = game.seats[beside(game, game.player, game.direction)], 0
    for other in range(1, 4):
        if follower.drew_on[other] > follower.drew_on[suit]:
            suit = other
    once, twice = unseen(game, game.player)
    lacked = of_suit(suit) | of_rank(wild_rank(follower))
    spare = game.stock_size + follower.size - follower.drew_on[suit]  # places left for those cards, at the least
    believed = below(rng, 4) < 3 and not follower.lacks_ranks and count(once & lacked) + count(twice & lacked) <= spare
    if believed:
        follower.lacks_suits, follower.lacks_ranks = 1 << suit, 1 << wild_rank(follower)
        follower.lacks_except = follower.size - follower.drew_on[suit]
    determinize(game, game.player, rng)
    if believed:
        forget_lacks(follower)
