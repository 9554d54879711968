"""How an episode starts: its seed, its dealer and, if one is given, its deck."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from crazy8_env.cards import CARD_NAMES, NUM_CARDS, action_id
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number


class Opening(NamedTuple):
    """All that fixes an episode before its first action."""

    seed: int
    dealer: int
    deck: tuple[int, ...] = ()


def checked_opening(rules: Rules, seed: int, deck: Iterable[str | int] | None, dealer: int | None) -> Opening:
    last = rules.num_players - 1
    dealer = last if dealer is None else whole_number("dealer", dealer, 0, last)
    return Opening(seed, dealer, () if deck is None else _checked_deck(deck, rules))


def checked_cards(name: str, cards: Any) -> list[int]:
    """A list of cards, each a name or an id, as ids."""
    if not isinstance(cards, list | tuple | range | np.ndarray):
        raise ValueError(f"{name} must be a list of card names or ids, not {type(cards).__name__}")
    ids = (action_id(card) if isinstance(card, str) else card for card in cards)
    return [whole_number(f"a card in {name}", card, 0, NUM_CARDS - 1) for card in ids]


def card_names(cards: Iterable[int]) -> str:
    return " ".join(CARD_NAMES[card] for card in cards)


def _checked_deck(deck: Any, rules: Rules) -> tuple[int, ...]:
    cards = checked_cards("deck", deck)
    held, pack = Counter(cards), Counter(rules.cards * rules.decks)
    if len(cards) != pack.total():
        raise ValueError(f"deck has {len(cards)} cards, but these rules need {pack.total()}")
    if held != pack:
        raise ValueError(f"deck has too many of {card_names(held - pack)} and too few of {card_names(pack - held)}")
    return tuple(cards)
