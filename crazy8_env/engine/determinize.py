"""The cards that one player cannot see: erasing them, and dealing them in a way that agrees with all the rest."""

from typing import Any

from crazy8_env.engine.clues import lacked_cards
from crazy8_env.engine.jit.bits import ALL_CARDS, has, of_rank, rank_of
from crazy8_env.engine.jit.compiler import compiled, inlined
from crazy8_env.engine.jit.rng import below, random_bits, shuffle
from crazy8_env.engine.piles import add, clear, lay_out, turn_up
from crazy8_env.engine.state import ADDING, State
from crazy8_env.rules import MAX_CARDS

_MOST_SWAPS = 100_000


@inlined
def unseen(game: State, observer: int) -> tuple[int, int]:
    """The cards in the stock or the other hands, and those of which both copies are."""
    hand, pile = game.seats[observer].hand, game.discarded
    none_seen = game.rules.deck & ~(hand.once | pile.once)
    if game.rules.decks == 1:
        return none_seen, 0
    return game.rules.deck & ~(hand.twice | pile.twice | hand.once & pile.once), none_seen


@inlined
def conceal(game: State, observer: int) -> None:
    """Erase all that the observer's observation does not hold. The piles keep their sizes, and the hands theirs."""
    game.seed = game.rng = game.steps = game.reshuffles = game.events = 0
    for place in range(MAX_CARDS):
        game.stock[place] = game.discards[place] = 0
    for index in range(game.rules.num_players):
        game.seats[index].net_points = 0
        if index != observer:
            clear(game.seats[index].hand)


@compiled
def determinize(game: State, observer: int, rng: Any) -> bool:
    """Replace all that the observer cannot know, future shuffles included, without reading any of it.

    Returns False if no deal fits the clues, which cannot happen in a game that was really played.
    """
    game.seed, game.rng = random_bits(rng), random_bits(rng)
    game.steps = game.reshuffles = 0
    once, twice = unseen(game, observer)
    game.stock_size = lay_out(twice, game.stock, lay_out(once, game.stock, 0))
    shuffle(rng, game.stock, game.stock_size)
    fits = _respect_clues(game, observer, rng)
    for index in range(game.rules.num_players):
        if index != observer:
            seat = game.seats[index]
            clear(seat.hand)
            for _ in range(seat.size):
                add(seat.hand, turn_up(game))

    # The order of the covered discards is not observed, and matters to no rule.
    pile, top = game.discarded, 1 << game.top
    covered = lay_out(pile.twice & ~top, game.discards, lay_out(pile.once & (~top | pile.twice), game.discards, 0))
    game.discards[covered] = game.top
    return fits


@compiled
def _respect_clues(game: State, observer: int, rng: Any) -> bool:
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
                    other = below(rng, game.stock_size)
                    cards[place], cards[other] = cards[other], cards[place]
                    settled, swaps = False, swaps + 1
                    if swaps > _MOST_SWAPS:
                        return False
    return True
