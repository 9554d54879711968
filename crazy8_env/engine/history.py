"""A hand's public events, each packed into 32 bits: a byte each for seat, action, cards taken and reshuffled.

A window holds one game's latest events, newest last. Where no history is wanted, ``windows`` is None, and Numba
compiles all of this away.
"""

import numpy as np

from crazy8_env.cards import NUM_CARDS, PASS
from crazy8_env.engine.jit.compiler import inlined
from crazy8_env.engine.state import ADDING, HAND_ENDED, OVER, RESHUFFLED, State
from crazy8_env.engine.step import step

NO_EVENT = -1  # as a row, four times -1
NOBODY = 0xFF  # the starter's seat, which reads as -1
_MOST_UNSEEN = 8  # all copies of one rank


def new_windows(games: int, length: int) -> np.ndarray | None:
    return np.full((games, length + _MOST_UNSEEN), NO_EVENT, np.int32) if length else None


def as_rows(events: np.ndarray) -> np.ndarray:
    """Packed events ``[..., length]`` as users get them: int8 ``[..., length, 4]``."""
    return events.view(np.int8).reshape(*events.shape, 4)


@inlined
def unseen_plays(game: State) -> int:
    """How many of the latest cards the others have yet to see. That a player may add more would give away a card."""
    return game.played if game.phase == ADDING else 0


@inlined
def starter_event(game: State) -> int:
    return NOBODY | game.top << 8


@inlined
def dealt_again(game: State) -> bool:
    """Whether the latest step began another hand of a match."""
    return game.events & HAND_ENDED != 0 and game.phase != OVER


@inlined
def step_to_event(game: State, action: int) -> int:
    """Carry out an action, and return what the table saw. A pass that only stops adding cards is not seen."""
    seat, stops_adding = game.player, game.phase == ADDING and action == PASS
    left = game.seats[seat].size - (action < NUM_CARDS)
    step(game, action)
    if dealt_again(game):
        return starter_event(game)
    if stops_adding:
        return NO_EVENT
    taken, reshuffled = game.seats[seat].size - left, game.events & RESHUFFLED != 0
    return seat | action << 8 | taken << 16 | reshuffled << 24


@inlined
def open_window(game: State, windows: np.ndarray | None, row: int) -> None:
    """Start the window of a hand that has just been dealt."""
    if windows is not None:
        window = windows[row]
        for place in range(len(window)):
            window[place] = NO_EVENT
        window[-1] = starter_event(game)


@inlined
def step_and_record(game: State, action: int, windows: np.ndarray | None, row: int) -> None:
    if windows is None:
        step(game, action)
    else:
        event, window = step_to_event(game, action), windows[row]
        if dealt_again(game):
            open_window(game, windows, row)
        elif event != NO_EVENT:
            for place in range(len(window) - 1):
                window[place] = window[place + 1]
            window[-1] = event


@inlined
def write_history(game: State, observer: int, window: np.ndarray, out: np.ndarray) -> None:
    """The last ``len(out)`` public events of a window."""
    count_seats_from(game, observer, window[len(window) - len(out) - unseen_plays(game) :], out)


@inlined
def count_seats_from(game: State, observer: int, events: np.ndarray, out: np.ndarray) -> None:
    """Copy events with their seats counted clockwise from the observer. In 32 bits, LLVM does sixteen at once."""
    first, players = np.int32(observer), np.int32(game.rules.num_players)
    for place in range(len(out)):
        event = events[place]
        seat = np.int32(event & NOBODY)
        shift = np.int32(-first) if seat >= first else np.int32(players - first)
        out[place] = event if seat == NOBODY else np.int32(event + shift)
