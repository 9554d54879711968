"""Moving cards between the stock, the hands and the discards."""

from typing import Any

from crazy8_env.engine.jit.bits import count, lowest, suit_of
from crazy8_env.engine.jit.compiler import compiled, inlined
from crazy8_env.engine.jit.rng import shuffle
from crazy8_env.engine.state import RESHUFFLED, Seat, State


@inlined
def add(cards: Any, card: int) -> None:
    cards.twice |= cards.once & 1 << card
    cards.once |= 1 << card


@inlined
def remove(cards: Any, card: int) -> None:
    cards.once &= ~(1 << card) | cards.twice
    cards.twice &= ~(1 << card)


@inlined
def clear(cards: Any) -> None:
    cards.once = cards.twice = 0


@compiled
def lay_out(cards: int, row: Any, at: int) -> int:
    """Write a set of cards into a row from a place on, lowest first. Returns the next free place."""
    while cards:
        row[at] = lowest(cards)
        cards &= cards - 1
        at += 1
    return at


@inlined
def pack_size(game: State) -> int:
    return count(game.rules.deck) * game.rules.decks


@inlined
def can_draw(game: State) -> bool:
    return (game.stock_size > 0) | (game.rules.reshuffle & (game.discard_size > 1))


@inlined
def turn_up(game: State) -> int:
    """Lift the top card off the stock."""
    game.stock_size -= 1
    return game.stock[game.stock_size]


@inlined
def discard(game: State, card: int) -> None:
    game.discards[game.discard_size] = card
    game.discard_size += 1
    add(game.discarded, card)
    game.top = card
    game.suit = suit_of(card)


@inlined
def take(game: State, seat: Seat, cards: int) -> None:
    """Move that many cards from the stock to a hand, or as many as there are."""
    for _ in range(cards):
        if not can_draw(game):
            break
        if game.stock_size == 0:
            _reshuffle(game)
        add(seat.hand, turn_up(game))
        seat.size += 1
        seat.lacks_except += seat.lacks_ranks != 0


@compiled
def _reshuffle(game: State) -> None:
    """All discards but the top one become the stock."""
    game.stock_size = game.discard_size - 1
    for index in range(game.stock_size):
        game.stock[index] = game.discards[index]
    shuffle(game, game.stock, game.stock_size)
    game.discards[0] = game.top
    game.discard_size = 1
    clear(game.discarded)
    add(game.discarded, game.top)
    game.reshuffles += 1
    game.events |= RESHUFFLED
