"""Cards and actions: their ids, names and points.

A card's id is ``4 * rank + suit``. Action ids below 52 play that card.
"""

import operator
import re
from typing import SupportsIndex

RANKS = "23456789TJQKA"
SUITS = "CDHS"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
SUIT_SYMBOLS = "♣♦♥♠"
RANK_POINTS = (2, 3, 4, 5, 6, 7, 50, 9, 10, 10, 10, 10, 1)
EIGHT = RANKS.index("8")
ACE = RANKS.index("A")

NUM_CARDS = 52
DRAW = 52
PASS = 53
CALL = 54  # plus the suit
ANNOUNCE = 58
NUM_ACTIONS = 59
FORFEIT = NUM_ACTIONS
"""Stands among a game's recorded actions for an illegal one that forfeited."""
ON_ILLEGAL = ("raise", "forfeit")

CARD_NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)
ACTION_NAMES = (*CARD_NAMES, "draw", "pass", *(f"call {suit}" for suit in SUIT_NAMES), "last card")


def _spellings() -> dict[str, int]:
    """Every accepted way to type an action, in lower case and without spaces."""
    table = {"draw": DRAW, "pass": PASS, "lastcard": ANNOUNCE, "last": ANNOUNCE, "announce": ANNOUNCE}
    for suit, name in enumerate(SUIT_NAMES):
        for mark in (name[0], SUIT_SYMBOLS[suit], "♧♢♡♤"[suit], name, name[:-1]):
            table[f"call{mark}"] = CALL + suit
            if mark != name[0]:  # a bare "d" could as well mean "draw"
                table[mark] = CALL + suit
            for rank, letter in [*enumerate(RANKS.lower()), (RANKS.index("T"), "10")]:
                table[letter + mark] = table[f"play{letter}{mark}"] = 4 * rank + suit
    return table


_SPELLINGS = _spellings()


def action_name(action: SupportsIndex) -> str:
    """The name of an action or card id: ``"TH"``, ``"draw"``, ``"call hearts"``."""
    return ACTION_NAMES[checked_action(action)]


def action_id(name: str) -> int:
    """The id of a named action or card. Case and spaces are free, and ``10h``, ``TH`` and ``t♥`` are one card."""
    action = _SPELLINGS.get(re.sub(r"[\s_\ufe0e\ufe0f]", "", name).lower())
    if action is None:
        raise ValueError(f"{name[:40]!r} names no card or action; write like 4H, TS, draw, pass, call hearts")
    return action


def checked_action(action: object) -> int:
    """``action`` as a plain int, if it is a whole number that stands for an action."""
    try:
        index = operator.index(action)  # type: ignore[arg-type]
    except TypeError:
        index = -1
    if isinstance(action, bool) or not 0 <= index < NUM_ACTIONS:
        raise ValueError(f"an action is a whole number from 0 to {NUM_ACTIONS - 1}, not {action!r:.60}")
    return index


def members(bits: int) -> list[int]:
    """The ids in a bit set of cards, actions or seats, lowest first."""
    bits, found = int(bits), []
    while bits > 0:
        found.append((bits & -bits).bit_length() - 1)
        bits &= bits - 1
    return found


def illegal_action(who: str, action: int, legal: int) -> ValueError:
    """The error for an action outside the bit set ``legal``."""
    choices = ", ".join(f"{ACTION_NAMES[choice]} ({choice})" for choice in members(legal))
    return ValueError(f"illegal action {ACTION_NAMES[action]} ({action}) for {who}; legal: {choices or 'none'}")
