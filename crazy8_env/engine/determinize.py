"""Dealing the cards that one player cannot see in a way that agrees with all they can."""

from typing import Any

from crazy8_env.engine.clues import lacked_cards
from crazy8_env.engine.jit.bits import ALL_CARDS, has, lowest, of_rank, rank_of
from crazy8_env.engine.jit.compiler import compiled, inlined
from crazy8_env.engine.jit.rng import below, roll, shuffle
from crazy8_env.engine.piles import add, clear, turn_up
from crazy8_env.engine.state import ADDING, State

_MOST_SWAPS = 100_000


@inlined
def unseen(game: State, observer: int) -> tuple[int, int]:
    """The cards in the stock or the other hands, and those of which both copies are."""
    hand, pile = game.seats[observer].hand, game.discarded
    none_seen = ALL_CARDS & ~(hand.once | pile.once)
    if game.rules.decks == 1:
        return none_seen, 0
    return ALL_CARDS & ~(hand.twice | pile.twice | hand.once & pile.once), none_seen


@compiled
def imagine(game: State, observer: int, dice: Any) -> bool:
    """Replace all that the observer cannot know, future shuffles included, without reading any of it.

    Returns False if no deal fits the clues, which cannot happen in a game that was really played.
    """
    game.seed, game.rng, game.steps = roll(dice), roll(dice), 0
    once, twice = unseen(game, observer)
    game.stock_size = _lay_out(twice, game.stock, _lay_out(once, game.stock, 0))
    shuffle(dice, game.stock, game.stock_size)
    fits = _respect_clues(game, observer, dice)
    for index in range(game.rules.num_players):
        if index != observer:
            seat = game.seats[index]
            clear(seat.hand)
            for _ in range(seat.size):
                add(seat.hand, turn_up(game))

    # The order of the covered discards is not observed, and matters to no rule.
    pile, top = game.discarded, 1 << game.top
    covered = _lay_out(pile.twice & ~top, game.discards, _lay_out(pile.once & (~top | pile.twice), game.discards, 0))
    game.discards[covered] = game.top
    return fits


@compiled
def _lay_out(cards: int, row: Any, at: int) -> int:
    while cards:
        row[at] = lowest(cards)
        cards &= cards - 1
        at += 1
    return at


@compiled
def _respect_clues(game: State, observer: int, dice: Any) -> bool:
    """Swap cards within the stock until those about to be dealt to each seat are ones that it may hold."""
    cards, swaps, settled = game.stock, 0, False
    while not settled:
        settled, place = True, game.stock_size
        for index in range(game.rules.num_players):
            if index == observer:
                continue
            seat = game.seats[index]
            lacked, old = lacked_cards(seat), seat.size - seat.lacks_except
            adding = game.phase == ADDING and index == game.player
            for nth in range(seat.size):
                place -= 1
                allowed = ~lacked if nth < old else ALL_CARDS
                if adding and nth == seat.size - 1:
                    allowed &= of_rank(rank_of(game.top))
                while not has(allowed, cards[place]):
                    other = below(dice, game.stock_size)
                    cards[place], cards[other] = cards[other], cards[place]
                    settled, swaps = False, swaps + 1
                    if swaps > _MOST_SWAPS:
                        return False
    return True
