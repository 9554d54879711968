"""Whose turn comes next."""

from crazy8_env.engine.jit.bits import rank_of
from crazy8_env.engine.jit.compiler import inlined
from crazy8_env.engine.piles import pack_size
from crazy8_env.engine.state import PLAYING, State


@inlined
def beside(game: State, seat: int, offset: int) -> int:
    """The seat ``offset`` places clockwise from another, for less than one lap either way."""
    players = game.rules.num_players
    seat += offset
    return seat + players * (seat < 0) - players * (seat >= players)


@inlined
def end_turn(game: State) -> None:
    """The top card's power acts once for each card played, and the next player is up."""
    rules, rank = game.rules, rank_of(game.top)
    if rank == rules.draw_two_rank:
        game.penalty = min(game.penalty + 2 * game.played, pack_size(game))
    elif rank == rules.reverse_rank and game.played & 1 and rules.num_players > 2:
        game.direction = -game.direction
    elif rank == rules.skip_rank:
        for _ in range(game.played):
            game.player = beside(game, game.player, game.direction)
    game.player = beside(game, game.player, game.direction)
    game.phase = PLAYING
    game.draws = game.played = 0
