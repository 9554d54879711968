"""Players with one idea each. All but `any_action` add every card that they can, and announce."""

from typing import Any

from crazy8_env.cards import ANNOUNCE, CALL, RANK_POINTS
from crazy8_env.engine.jit.bits import ALL_CARDS, count, has, lowest, nth, of_rank, of_suit, rank_of, suit_of
from crazy8_env.engine.jit.compiler import inlined
from crazy8_env.engine.jit.rng import below
from crazy8_env.engine.legal import wild_rank
from crazy8_env.engine.state import CALLING, Seat, State


@inlined
def held(seat: Seat, cards: int) -> int:
    """How many of these cards the seat holds, counting both copies."""
    return count(seat.hand.once & cards) + count(seat.hand.twice & cards)


@inlined
def suit_length(seat: Seat, suit: int) -> int:
    """Wild cards belong to no suit."""
    return held(seat, of_suit(suit) & ~of_rank(wild_rank(seat)))


@inlined
def ranked(merit: int, action: int) -> int:
    """A number to maximise: by merit first, then by the lowest id. `unranked` gives the action back."""
    return merit * 64 + 63 - action


@inlined
def unranked(best: int) -> int:
    return 63 - (best & 63)


@inlined
def without_a_card(game: State, legal: int) -> int:
    """Call the longest suit, announce, draw or pass."""
    if game.phase != CALLING:
        return ANNOUNCE if has(legal, ANNOUNCE) else lowest(legal)
    best = 0
    for suit in range(4):
        best = max(best, ranked(suit_length(game.seats[game.player], suit), CALL + suit))
    return unranked(best)


@inlined
def any_action(legal: int, dice: Any) -> int:
    return nth(legal, below(dice, count(legal)))


@inlined
def random_play(legal: int, dice: Any) -> int:
    return any_action(legal & (ALL_CARDS | 1 << ANNOUNCE) or legal, dice)


@inlined
def greedy(game: State, legal: int) -> int:
    cards, best = legal & ALL_CARDS, 0
    if not cards:
        return without_a_card(game, legal)
    while cards:
        card = lowest(cards)
        best = max(best, ranked(RANK_POINTS[rank_of(card)], card))
        cards &= cards - 1
    return unranked(best)


@inlined
def long_suit(game: State, legal: int) -> int:
    seat = game.seats[game.player]
    cards, best = legal & ALL_CARDS, 0
    if not cards:
        return without_a_card(game, legal)
    cards = cards & ~of_rank(wild_rank(seat)) or cards
    while cards:
        card = lowest(cards)
        best = max(best, ranked(64 * suit_length(seat, suit_of(card)) + RANK_POINTS[rank_of(card)], card))
        cards &= cards - 1
    return unranked(best)
