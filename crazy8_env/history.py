"""The public history of one game."""

from typing import NamedTuple

import numpy as np

from crazy8_env.cards import FORFEIT
from crazy8_env.engine.history import NO_EVENT, NOBODY, as_rows
from crazy8_env.engine.kernels import single
from crazy8_env.support.checks import whole_number

MAX_HISTORY = 1024


class Event(NamedTuple):
    """One line of a hand's public history."""

    seat: int | None  # None for the starter, which nobody plays
    action: int
    taken: int = 0  # cards that the seat took from the stock
    reshuffled: bool = False


def event_of(packed: int) -> Event:
    seat, action, taken, reshuffled = packed.to_bytes(4, "little")
    return Event(None if seat == NOBODY else seat, action, taken, bool(reshuffled))


def checked_history(length: object) -> int:
    """The ``history`` option as a number of events. None is 0."""
    return 0 if length is None else whole_number("history", length, 0, MAX_HISTORY)


class Historian:
    """Follows a game at a distance, so that steps pay nothing for a history that nobody asks for.

    It never goes past what all the players have seen, so its ``record`` is the game as they know it.
    """

    def __init__(self, origin: bytes) -> None:
        self.record = bytearray(origin)
        self.followed = 0
        self._events = [single.starter_event_of(self.record)]

    def follow(self, actions: bytearray, until: int) -> None:
        for action in actions[self.followed : until]:
            self.followed += 1
            event = NO_EVENT if action == FORFEIT else single.move_to_event(self.record, action)
            if event == NO_EVENT:
                continue
            if event & NOBODY == NOBODY:
                self._events.clear()
            self._events.append(event)

    def events(self) -> list[Event]:
        return [event_of(packed) for packed in self._events]

    def rows(self, observer: int, length: int) -> np.ndarray:
        """The last ``length`` events as an observation holds them."""
        latest, out = self._events[-length:], np.full(length, NO_EVENT, np.int32)
        out[-len(latest) :] = latest
        single.recount_seats(self.record, observer, out)
        return as_rows(out)
