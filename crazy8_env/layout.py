"""Where each fact lies in the observation vector.

The table's fields come first. Each seat field then has one row a player: the observer, then clockwise.
A count is divided by its field's unit, a power of two, so that inputs stay near 1 and counts come back exactly.
"""

from collections import namedtuple
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from crazy8_env.cards import NUM_CARDS, RANK_POINTS
from crazy8_env.rules import FIRST_LEVEL, Rules


class Field(NamedTuple):
    width: int
    unit: int = 1


TABLE_FIELDS = {
    "hand": Field(NUM_CARDS),
    "discards": Field(NUM_CARDS),
    "top_rank": Field(13),
    "top_suit": Field(4),
    "suit": Field(4),
    "phase": Field(4),
    "top_wild": Field(1),
    "reversed": Field(1),
    "penalty": Field(1, 4),
    "draws": Field(1, 8),
    "played": Field(1, 4),
    "passes": Field(1, 4),
    "stock_size": Field(1, 32),
    "hands_played": Field(1, 8),
}
SEAT_FIELDS = {
    "hand_sizes": Field(1, 8),
    "scores": Field(1, 128),
    "levels": Field(1, 8),
    "to_act": Field(1),
    "dealer": Field(1),
    "called": Field(4),
    "drew_on": Field(4, 8),
    "lacks_suits": Field(4),
    "lacks_ranks": Field(13),
    "lacks_except": Field(1, 8),
}
FIELDS = TABLE_FIELDS | SEAT_FIELDS
TABLE_WIDTH = sum(field.width for field in TABLE_FIELDS.values())
SEAT_WIDTH = sum(field.width for field in SEAT_FIELDS.values())
STOCK_UNIT = 64

# The same facts as named tuples, which compiled code reads as constants.
PerField = namedtuple("PerField", FIELDS)  # type: ignore[misc]


def _starts(fields: dict[str, Field]) -> list[int]:
    return [0, *accumulate(field.width for field in fields.values())][:-1]


AT: Any = PerField(*_starts(TABLE_FIELDS), *_starts(SEAT_FIELDS))
UNIT: Any = PerField(*(field.unit for field in FIELDS.values()))


class Layout(Mapping[str, slice]):
    """The named slices of an observation under these rules: ``observation[layout["hand"]]``."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        players = rules.num_players
        self.size = TABLE_WIDTH + SEAT_WIDTH * players
        self.state_size = self.size + NUM_CARDS * (players + rules.decks)
        self._slices = {}
        for (name, field), at in zip(FIELDS.items(), AT, strict=True):
            start, rows = (TABLE_WIDTH + at * players, players) if name in SEAT_FIELDS else (at, 1)
            self._slices[name] = slice(start, start + rows * field.width)

    def __getitem__(self, name: str) -> slice:
        return self._slices[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._slices)

    def __len__(self) -> int:
        return len(self._slices)

    def unpack(self, observation: np.ndarray) -> dict[str, np.ndarray]:
        """Each field of an observation, or of a batch of them, as whole numbers with a row for each seat."""
        unpacked = {}
        for name, (width, unit) in FIELDS.items():
            shape = [self.rules.num_players] * (name in SEAT_FIELDS) + [width] * (width > 1)
            counts = np.rint(observation[..., self[name]] * unit).astype(np.int64)
            unpacked[name] = counts.reshape((*observation.shape[:-1], *shape))
        return unpacked

    def high(self) -> np.ndarray:
        """The largest value of each entry. The smallest is zero."""
        rules = self.rules
        cards = NUM_CARDS * rules.decks
        hands = rules.num_hands or (2**24 if rules.target_score else 1)
        one_hand = 4 * sum(RANK_POINTS) * rules.decks
        counts = dict.fromkeys(("penalty", "draws", "stock_size", "hand_sizes", "drew_on", "lacks_except"), cards) | {
            "hand": rules.decks,
            "discards": rules.decks,
            "played": 4 * rules.decks,
            "passes": rules.num_players,
            "hands_played": hands,
            "scores": rules.target_score + one_hand if rules.target_score else hands * one_hand,
            "levels": FIRST_LEVEL,
        }
        high = np.empty(self.size, np.float32)
        for name, field in FIELDS.items():
            high[self[name]] = counts.get(name, 1) / field.unit
        return high

    def state_high(self) -> np.ndarray:
        """The same for the full state: seat 0's observation, every hand, and the stock from the top."""
        hands = np.full(self.rules.num_players * NUM_CARDS, self.rules.decks)
        stock = np.full(self.rules.decks * NUM_CARDS, NUM_CARDS / STOCK_UNIT)
        return np.concatenate([self.high(), hands, stock], dtype=np.float32)


def checked_observations(observations: Any, size: int, dimensions: int) -> np.ndarray:
    """An observation (as a dict or a vector) or a matrix of them, as contiguous floats of the right width."""
    if isinstance(observations, (dict, Mapping)):  # a dict is the quicker to tell
        observations = observations["observation"]
    observations = np.ascontiguousarray(observations, np.float32)
    if observations.ndim != dimensions or observations.shape[-1] != size:
        raise ValueError(f"these rules give observations of {size} numbers, not of shape {observations.shape}")
    return observations
