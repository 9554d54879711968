"""Play with open cards: leave the next player as few replies as possible. Only imagined games are played so."""

from crazy8_agents.players.baselines.simple import held, ranked, suit_length, unranked, wilds_of
from crazy8_env.cards import ANNOUNCE, CALL, NUM_CARDS
from crazy8_env.engine.jit.bits import lowest, of_rank, of_suit, rank_of, suit_of
from crazy8_env.engine.jit.compiler import inlined
from crazy8_env.engine.legal import wild_rank
from crazy8_env.engine.state import Seat, State
from crazy8_env.engine.turns import beside


@inlined
def _merit(me: Seat, follower: Seat, action: int) -> int:
    if action < NUM_CARDS:
        if rank_of(action) == wild_rank(me):
            return 1
        suit, rank = suit_of(action), of_rank(rank_of(action))
    elif CALL <= action < ANNOUNCE:
        suit, rank = action - CALL, 0
    else:
        return int(action == ANNOUNCE)
    replies = held(follower.hand, (of_suit(suit) | rank) & ~wilds_of(follower))
    return (
        1000
        + 40 * (replies == 0)
        - 4 * replies
        + 3 * suit_length(me.hand, wilds_of(me), suit)
        - 2 * held(me.hand, rank)
    )


@inlined
def most_pressing(game: State, actions: int) -> int:
    """The best of some actions: plain cards, then wilds, then drawing or passing."""
    if not actions & actions - 1:
        return lowest(actions)
    me, follower, best = game.seats[game.player], game.seats[beside(game, game.player, game.direction)], 0
    while actions:
        best = max(best, ranked(_merit(me, follower, lowest(actions)), lowest(actions)))
        actions &= actions - 1
    return unranked(best)
