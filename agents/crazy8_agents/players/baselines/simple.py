"""Players with one idea each. All of them add every card that they can, and announce."""

from typing import Any

from crazy8_env.cards import ANNOUNCE, CALL, RANK_POINTS
from crazy8_env.engine.jit.bits import ALL_CARDS, count, has, lowest, of_rank, of_suit, rank_of, suit_of
from crazy8_env.engine.jit.compiler import also_compiled, inlined
from crazy8_env.engine.legal import wild_rank
from crazy8_env.engine.public import Public
from crazy8_env.engine.state import CALLING, Hand, Seat


@inlined
def held(hand: Hand, cards: int) -> int:
    """How many of these cards a hand holds, counting both copies."""
    return count(hand.once & cards) + count(hand.twice & cards)


@inlined
def wilds_of(seat: Seat) -> int:
    return of_rank(wild_rank(seat))


@inlined
def suit_length(hand: Hand, wilds: int, suit: int) -> int:
    """Wild cards belong to no suit."""
    return held(hand, of_suit(suit) & ~wilds)


@inlined
def ranked(merit: int, action: int) -> int:
    """A number to maximise: by merit first, then by the lowest id. `unranked` gives the action back."""
    return merit * 64 + 63 - action


@inlined
def unranked(best: int) -> int:
    return 63 - (best & 63)


@inlined
def without_a_card(game: Public, hand: Hand, legal: int) -> int:
    """Call the longest suit, announce, draw or pass."""
    if game.phase != CALLING:
        return ANNOUNCE if has(legal, ANNOUNCE) else lowest(legal)
    wilds, best = wilds_of(game.seats[game.player]), 0
    for suit in range(4):
        if has(legal, CALL + suit):
            best = max(best, ranked(suit_length(hand, wilds, suit), CALL + suit))
    return unranked(best)


@also_compiled
def cards_if_any(legal: Any) -> Any:
    """A set of actions less those that play no card, if any does. From Python it may be an array of sets."""
    return legal - (legal & ~ALL_CARDS) * (legal & ALL_CARDS != 0)


@inlined
def random_play(legal: int) -> int:
    return legal & (ALL_CARDS | 1 << ANNOUNCE) or legal


@inlined
def greedy(game: Public, hand: Hand, legal: int) -> int:
    cards, best = legal & ALL_CARDS, 0
    if not cards:
        return without_a_card(game, hand, legal)
    while cards:
        card = lowest(cards)
        best = max(best, ranked(RANK_POINTS[rank_of(card)], card))
        cards &= cards - 1
    return unranked(best)


@inlined
def long_suit(game: Public, hand: Hand, legal: int) -> int:
    wilds, cards, best = wilds_of(game.seats[game.player]), legal & ALL_CARDS, 0
    if not cards:
        return without_a_card(game, hand, legal)
    cards = cards & ~wilds or cards
    while cards:
        card = lowest(cards)
        best = max(best, ranked(64 * suit_length(hand, wilds, suit_of(card)) + RANK_POINTS[rank_of(card)], card))
        cards &= cards - 1
    return unranked(best)
