"""Python's way into one game. ``box`` is an array that holds it."""

from typing import Any

import numpy as np

from crazy8_env.engine.deal import deal, next_seed, open_episode
from crazy8_env.engine.determinize import determinize
from crazy8_env.engine.history import count_seats_from, starter_event, step_to_event, unseen_plays
from crazy8_env.engine.jit.bits import has
from crazy8_env.engine.jit.compiler import brief_kernel
from crazy8_env.engine.legal import legal_actions, wild_rank
from crazy8_env.engine.observe import decode, observe, write_mask, write_state
from crazy8_env.engine.score import forfeit, reward
from crazy8_env.engine.step import step

ILLEGAL = -1
EVENTS_SHIFT = 4


@brief_kernel
def start(box: np.ndarray, seed: np.uint64, dealer: int, deck: np.ndarray) -> None:
    """Deal from ``deck``, top first, or from a shuffle if that is empty."""
    game = box[0]
    open_episode(game, seed)
    game.dealer = dealer
    for depth in range(len(deck)):
        game.stock[len(deck) - 1 - depth] = deck[depth]
    deal(game)


@brief_kernel
def following_seed(box: np.ndarray) -> Any:
    return next_seed(box[0])


@brief_kernel
def move(box: np.ndarray, action: int) -> int:
    """Make a move. Returns ``events << EVENTS_SHIFT | next player``, or `ILLEGAL` with nothing changed."""
    game = box[0]
    if not has(legal_actions(game), action):
        return ILLEGAL
    step(game, action)
    return game.events << EVENTS_SHIFT | game.player


@brief_kernel
def move_to_event(box: np.ndarray, action: int) -> int:
    return step_to_event(box[0], action)


@brief_kernel
def starter_event_of(box: np.ndarray) -> int:
    return starter_event(box[0])


@brief_kernel
def unseen_plays_of(box: np.ndarray) -> int:
    return unseen_plays(box[0])


@brief_kernel
def recount_seats(box: np.ndarray, observer: int, events: np.ndarray) -> None:
    count_seats_from(box[0], observer, events, events)


@brief_kernel
def give_up(box: np.ndarray) -> None:
    forfeit(box[0])


@brief_kernel
def legal(box: np.ndarray) -> int:
    return legal_actions(box[0])


@brief_kernel
def reward_of(box: np.ndarray, seat: int) -> float:
    return reward(box[0], seat)


@brief_kernel
def wild_rank_of(box: np.ndarray, seat: int) -> int:
    return wild_rank(box[0].seats[seat])


@brief_kernel
def look(box: np.ndarray, seat: int, observation: np.ndarray, mask: np.ndarray) -> None:
    game = box[0]
    observe(game, seat, observation)
    write_mask(legal_actions(game) if seat == game.player else 0, mask)


@brief_kernel
def reveal(box: np.ndarray, state: np.ndarray) -> None:
    write_state(box[0], state)


@brief_kernel
def invent(box: np.ndarray, seat: int, observation: np.ndarray, seed: np.uint64) -> bool:
    """Turn the game into a random one in which the seat observes this. Returns whether there is such a game."""
    game = box[0]
    game.rng = seed
    return decode(game, seat, observation) and determinize(game, seat, game)
