"""The options of a game, their presets, and the combinations that are refused."""

from dataclasses import asdict, dataclass, fields
from functools import lru_cache
from typing import Any

import numpy as np

from crazy8_env.cards import NUM_CARDS, RANKS, SUITS
from crazy8_env.support.checks import one_of, unknown, whole_number

ENV_VERSION = 0
"""Rises whenever a seed or an observation comes to mean something else."""

MAX_PLAYERS = 15
MAX_CARDS = 2 * NUM_CARDS
FIRST_LEVEL = 8

_DRAW_ONE = {"draw_ends_turn": True, "reshuffle": True}
_PAGAT = {**_DRAW_ONE, "starter_eight": "dealer_calls"}
_POWERS = {"skip_rank": "Q", "reverse_rank": "A", "draw_two_rank": "2"}
_SMALL = {"ranks": "678", "starter_eight": "dealer_calls"}
PRESETS: dict[str, dict[str, Any]] = {
    "bicycle": {},
    "traditional": {},  # differs in hand size and decks, which follow the number of players
    "pagat": _PAGAT,
    "house": {**_PAGAT, **_POWERS, "last_card": True, "multi_play": True},
    "countdown": {**_DRAW_ONE, "countdown": True, "hand_size": FIRST_LEVEL},
    "tiny": {**_SMALL, "suits": 2, "hand_size": 2},
    "mini": {**_SMALL, "suits": 3, "hand_size": 3},
}
FULL_DECK_PRESETS = tuple(name for name, options in PRESETS.items() if "ranks" not in options)

_RANGES = {
    "num_players": (2, MAX_PLAYERS),
    "hand_size": (1, NUM_CARDS),
    "decks": (1, 2),
    "draw_limit": (1, MAX_CARDS),
    "target_score": (1, 1_000_000),
    "num_hands": (1, 10_000),
    "max_steps": (1, 10_000_000),
    "max_reshuffles": (0, 1_000_000),
    "suits": (2, len(SUITS)),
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
    max_reshuffles: int | None = 50
    ranks: str = RANKS
    suits: int = len(SUITS)

    def __post_init__(self) -> None:
        for name in _DEFAULTS:
            object.__setattr__(self, name, checked_option(name, getattr(self, name)))
        self._check_deal()
        self._check_powers()
        self._check_countdown()
        if self.draw_limit and self.draw_ends_turn:
            raise ValueError("draw_limit cannot go with draw_ends_turn, which allows one draw a turn")

    @classmethod
    def of(cls, /, rules: str | Rules = "bicycle", **options: Any) -> Rules:
        """A preset, or other rules, with ``options`` laid over it."""
        options = {name: checked_option(name, value) for name, value in options.items()}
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

    @property
    def full_deck(self) -> bool:
        return self.ranks == RANKS and self.suits == len(SUITS)

    @property
    def cards(self) -> list[int]:
        """The ids of one deck's cards."""
        return [4 * RANKS.index(rank) + suit for rank in self.ranks for suit in range(self.suits)]

    def __str__(self) -> str:
        """The nearest preset and what differs from it, such as ``house, 4 players, last_card=False``."""
        return _described(self)

    def _check_deal(self) -> None:
        dealt, pack, eights = self.num_players * self.hand_size, len(self.cards) * self.decks, self.suits * self.decks
        if self.full_deck:
            spare, deck = 2 * eights + 1, f"decks={self.decks}"
        else:
            spare = 1 + eights if self.starter_eight == "bury" else 1
            deck = f"ranks={self.ranks}, suits={self.suits} and decks={self.decks}"
        if dealt + spare > pack:
            raise ValueError(
                f"num_players={self.num_players} and hand_size={self.hand_size} deal {dealt} cards, but "
                f"{deck} can deal {max(pack - spare, 0)} and still leave {spare}"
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


def checked_option(name: str, value: Any) -> Any:
    """One option's value in its plain form."""
    if name not in _DEFAULTS:
        raise unknown("option", name, _DEFAULTS)
    if value is None and (_DEFAULTS[name] is None or name == "max_reshuffles"):
        return None
    if name == "ranks":
        return _checked_ranks(value)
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


def _checked_ranks(value: Any) -> str:
    """In the order of `RANKS`. YAML reads 678 as a number, so that will do too."""
    ranks = str(value).upper().replace(" ", "").replace("10", "T")
    if not isinstance(value, str | int) or not set(ranks) <= set(RANKS):
        raise ValueError(f"ranks must be some of {RANKS}, such as '678', not {value!r:.60}")
    if len(set(ranks)) < len(ranks):
        raise ValueError(f"ranks names {max(ranks, key=ranks.count)} more than once")
    if "8" not in ranks:
        raise ValueError(f"ranks must hold the eight, and {ranks!r} does not")
    return "".join(sorted(ranks, key=RANKS.index))


@lru_cache(maxsize=256)  # every rendering asks
def _described(rules: Rules) -> str:
    mine, descriptions = asdict(rules), []
    for preset in PRESETS:
        try:
            theirs = asdict(Rules.of(preset, num_players=rules.num_players))
        except ValueError:  # not every preset can seat every table
            continue
        changes = [f"{name}={value}" for name, value in mine.items() if value != theirs[name]]
        descriptions.append([preset, f"{rules.num_players} players", *changes])
    nearest = min(descriptions, key=len)
    return ", ".join(nearest)
