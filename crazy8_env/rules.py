"""The options of a game, their presets, and the combinations that are refused."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from crazy8_env.cards import NUM_CARDS, RANKS
from crazy8_env.support.checks import one_of, unknown, whole_number

ENV_VERSION = 0
"""Rises whenever a seed or an observation comes to mean something else."""

MAX_PLAYERS = 15
MAX_CARDS = 2 * NUM_CARDS
FIRST_LEVEL = 8

_DRAW_ONE = {"draw_ends_turn": True, "reshuffle": True}
_PAGAT = {**_DRAW_ONE, "starter_eight": "dealer_calls"}
_POWERS = {"skip_rank": "Q", "reverse_rank": "A", "draw_two_rank": "2"}
PRESETS: dict[str, dict[str, Any]] = {
    "bicycle": {},
    "traditional": {},  # differs in hand size and decks, which follow the number of players
    "pagat": _PAGAT,
    "house": {**_PAGAT, **_POWERS, "last_card": True, "multi_play": True},
    "countdown": {**_DRAW_ONE, "countdown": True, "hand_size": FIRST_LEVEL},
}

_RANGES = {
    "num_players": (2, MAX_PLAYERS),
    "hand_size": (1, NUM_CARDS),
    "decks": (1, 2),
    "draw_limit": (1, MAX_CARDS),
    "target_score": (1, 1_000_000),
    "num_hands": (1, 10_000),
    "max_steps": (1, 10_000_000),
}
_CHOICES = {"starter_eight": ("bury", "dealer_calls"), "reward": ("win", "points")}


@dataclass(frozen=True)
class Rules:
    """Every option of a game, checked. `Rules.of` fills them in from a preset."""

    num_players: int = 2
    hand_size: int = 5
    decks: int = 1
    starter_eight: str = "bury"
    voluntary_draw: bool = True
    draw_limit: int | None = None
    draw_ends_turn: bool = False
    reshuffle: bool = False
    skip_rank: str | None = None
    reverse_rank: str | None = None
    draw_two_rank: str | None = None
    last_card: bool = False
    multi_play: bool = False
    countdown: bool = False
    target_score: int | None = None
    num_hands: int | None = None
    max_steps: int = 10_000
    reward: str = "win"

    def __post_init__(self) -> None:
        for name in _DEFAULTS:
            object.__setattr__(self, name, _checked(name, getattr(self, name)))
        self._check_deal()
        self._check_powers()
        self._check_countdown()
        if self.draw_limit and self.draw_ends_turn:
            raise ValueError("draw_limit cannot go with draw_ends_turn, which allows one draw a turn")

    @classmethod
    def of(cls, /, rules: "str | Rules" = "bicycle", **options: Any) -> "Rules":
        """A preset, or other rules, with ``options`` laid over it."""
        options = {name: _checked(name, value) for name, value in options.items()}
        if isinstance(rules, Rules):
            return cls(**asdict(rules) | options) if options else rules
        preset = one_of("preset", rules, PRESETS)
        options = PRESETS[preset] | options
        players = options.get("num_players", 2)
        hand_size = options.setdefault("hand_size", 7 if players == 2 and preset != "bicycle" else 5)
        one_deck = players == 2 if preset == "traditional" else NUM_CARDS - players * hand_size >= 17
        options.setdefault("decks", 1 if one_deck else 2)
        return cls(**options)

    @property
    def is_match(self) -> bool:
        return self.target_score is not None or self.num_hands is not None

    def __str__(self) -> str:
        """The nearest preset and what differs from it, such as ``house, 4 players, last_card=False``."""
        mine, descriptions = asdict(self), []
        for preset in PRESETS:
            try:
                theirs = asdict(Rules.of(preset, num_players=self.num_players))
            except ValueError:  # Countdown cannot seat every table
                continue
            changes = [f"{name}={value}" for name, value in mine.items() if value != theirs[name]]
            descriptions.append([preset, f"{self.num_players} players", *changes])
        nearest = min(descriptions, key=len)
        return ", ".join(nearest)

    def _check_deal(self) -> None:
        dealt, spare = self.num_players * self.hand_size, 8 * self.decks + 1
        if dealt + spare > self.decks * NUM_CARDS:
            raise ValueError(
                f"num_players={self.num_players} and hand_size={self.hand_size} deal {dealt} cards, but "
                f"decks={self.decks} can deal {self.decks * NUM_CARDS - spare} and still leave {spare}"
            )

    def _check_powers(self) -> None:
        taken: dict[str, str] = {}
        for name in _POWERS:
            rank = getattr(self, name)
            if rank == "8":
                raise ValueError(f"{name} cannot be 8: eights are wild")
            if rank is not None and taken.setdefault(rank, name) != name:
                raise ValueError(f"{taken[rank]} and {name} are both {rank}; a rank has one power at most")

    def _check_countdown(self) -> None:
        needs = {"reshuffle": True, "hand_size": FIRST_LEVEL, "reward": "win", "target_score": None, "num_hands": None}
        faults = [f"{name}={value!r}" for name, value in needs.items() if getattr(self, name) != value]
        if self.countdown and faults:
            raise ValueError(f"countdown needs {' and '.join(faults)}")


_DEFAULTS = {field.name: field.default for field in fields(Rules)}


def _checked(name: str, value: Any) -> Any:
    """One option's value in its plain form."""
    if name not in _DEFAULTS:
        raise unknown("option", name, _DEFAULTS)
    if value is None and _DEFAULTS[name] is None:
        return None
    if name in _RANGES:
        return whole_number(name, value, *_RANGES[name])
    if name in _CHOICES:
        return one_of(name, value, _CHOICES[name])
    if name in _POWERS:
        rank = str(value).strip().upper().replace("10", "T")
        if rank not in tuple(RANKS):
            raise ValueError(f"{name} must be one of {' '.join(RANKS)}, not {value!r:.60}")
        return rank
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be true or false, not {value!r:.60}")
    return bool(value)
