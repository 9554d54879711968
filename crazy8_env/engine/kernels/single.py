"""Python's way into one game. ``record`` is its bytes, which copy many times faster than an array of records does."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from crazy8_env.engine.deal import deal, next_seed, open_episode
from crazy8_env.engine.determinize import determinize
from crazy8_env.engine.history import count_seats_from, starter_event, step_to_event, unseen_plays
from crazy8_env.engine.jit.bits import has
from crazy8_env.engine.jit.compiler import brief_kernel
from crazy8_env.engine.legal import legal_actions, wild_rank
from crazy8_env.engine.observe import decode, show, write_state
from crazy8_env.engine.score import forfeit, reward
from crazy8_env.engine.state import GAME
from crazy8_env.engine.step import step

ILLEGAL = -1
EVENTS_SHIFT = 4


@intrinsic
def game_in(_typing: Any, record: Any) -> Any:
    """The `GAME` that lies in these bytes."""
    game = numba.from_dtype(GAME)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(context.make_array(record)(context, builder, args[0]).data, context.get_value_type(game))

    return game(record), generate


@brief_kernel
def start(record: bytearray, seed: np.uint64, dealer: int, deck: bytes) -> None:
    """Deal from ``deck``, top first, or from a shuffle if that is empty."""
    game = game_in(record)
    open_episode(game, seed)
    game.dealer = dealer
    for depth in range(len(deck)):
        game.stock[len(deck) - 1 - depth] = deck[depth]
    deal(game)


@brief_kernel
def following_seed(record: bytearray) -> Any:
    return next_seed(game_in(record))


@brief_kernel
def move(record: bytearray, action: int) -> int:
    """Make a move. Returns ``events << EVENTS_SHIFT | next player``, or `ILLEGAL` with nothing changed."""
    game = game_in(record)
    if not has(legal_actions(game), action):
        return ILLEGAL
    step(game, action)
    return game.events << EVENTS_SHIFT | game.player


@brief_kernel
def turn_of(record: bytearray) -> tuple[int, int]:
    """The player to act, and what the latest step brought about."""
    game = game_in(record)
    return game.player, game.events


@brief_kernel
def hand_of(record: bytearray, seat: int) -> tuple[int, int]:
    hand = game_in(record).seats[seat].hand
    return hand.once, hand.twice


@brief_kernel
def move_to_event(record: bytearray, action: int) -> int:
    return step_to_event(game_in(record), action)


@brief_kernel
def starter_event_of(record: bytearray) -> int:
    return starter_event(game_in(record))


@brief_kernel
def unseen_plays_of(record: bytearray) -> int:
    return unseen_plays(game_in(record))


@brief_kernel
def recount_seats(record: bytearray, observer: int, events: np.ndarray) -> None:
    count_seats_from(game_in(record), observer, events, events)


@brief_kernel
def give_up(record: bytearray) -> None:
    forfeit(game_in(record))


@brief_kernel
def legal(record: bytearray) -> int:
    return legal_actions(game_in(record))


@brief_kernel
def reward_of(record: bytearray, seat: int) -> float:
    return reward(game_in(record), seat)


@brief_kernel
def wild_rank_of(record: bytearray, seat: int) -> int:
    return wild_rank(game_in(record).seats[seat])


@brief_kernel
def look(record: bytearray, seat: int, observation: np.ndarray, mask: np.ndarray) -> None:
    show(game_in(record), seat, observation, mask)


@brief_kernel
def reveal(record: bytearray, state: np.ndarray) -> None:
    write_state(game_in(record), state)


@brief_kernel
def invent(record: bytearray, seat: int, observation: np.ndarray, seed: np.uint64) -> bool:
    """Turn the game into a random one in which the seat observes this. Returns whether there is such a game."""
    game = game_in(record)
    game.rng = seed
    return decode(game, seat, observation) and determinize(game, seat, game)
