"""Dealing the unseen cards as a network believes them to lie."""

from typing import Any

import numpy as np

from crazy8_agents.players.neural.features.counting import count_cards
from crazy8_env.cards import NUM_CARDS
from crazy8_env.engine.clues import keeps_to_clues
from crazy8_env.engine.determinize import determinize
from crazy8_env.engine.jit.bits import has, suit_of
from crazy8_env.engine.jit.compiler import compiled, inlined, kernel
from crazy8_env.engine.jit.rng import below, uniform
from crazy8_env.engine.piles import add, lay_out, remove
from crazy8_env.engine.state import GAME, State
from crazy8_env.engine.turns import beside
from crazy8_env.rules import MAX_CARDS, MAX_PLAYERS

_STOCK = MAX_PLAYERS  # as an owner of cards
_WILD = 4  # the kind that follows the four suits
_SWAPS_A_CARD = 6


def likely_worlds(box: np.ndarray, beliefs: np.ndarray, deals: int, copies: int) -> np.ndarray:
    """Whole games that agree with the one in ``box``, drawn by a network's ``beliefs``. Each comes in ``copies``."""
    worlds = np.empty(deals * copies, GAME)
    scratch = np.empty((_STOCK + 1, NUM_CARDS)), np.empty(MAX_CARDS, np.int8), np.empty(MAX_CARDS, np.int8)
    _deal_all(box, beliefs, copies, worlds, *scratch)
    return worlds


@kernel
def _deal_all(
    box: np.ndarray,
    beliefs: np.ndarray,
    copies: int,
    worlds: np.ndarray,
    leanings: np.ndarray,
    cards: np.ndarray,
    owners: np.ndarray,
) -> None:
    game = box[0]
    _write_leanings(game, beliefs, leanings)
    for first in range(0, len(worlds), copies):
        worlds[first] = game
        determinize(worlds[first], game.player, game)
        _lean(worlds[first], leanings, cards, owners, game)
        for copy in range(first + 1, first + copies):
            worlds[copy] = worlds[first]


@compiled
def _write_leanings(game: State, beliefs: np.ndarray, leanings: np.ndarray) -> None:
    """``leanings[owner, card]``: the log-odds that a card gains from lying with that owner."""
    for owner in range(len(leanings)):
        for card in range(NUM_CARDS):
            leanings[owner, card] = 0
    known, offsets = count_cards(game), (1, 2, -1)
    for neighbour in range(min(len(offsets), game.rules.num_players - 1)):
        owner = beside(game, game.player, offsets[neighbour] * game.direction)
        # A belief is about shares of a hand. The more of the unseen cards the hand holds, the harder those are to move.
        strength = min(known.pool / max(known.pool - game.seats[owner].size, 1), 4)
        for card in range(NUM_CARDS):
            kind = _WILD
            for place in range(4):
                if known.suits[place] == suit_of(card) and not has(known.wilds, card):
                    kind = place
            leanings[owner, card] = strength * beliefs[neighbour, kind]


@compiled
def _lean(world: State, leanings: np.ndarray, cards: np.ndarray, owners: np.ndarray, rng: Any) -> None:
    """Swap hidden cards at random by Metropolis's rule, and never against what a seat has proved."""
    hidden: Any = np.int64(world.stock_size)
    for place in range(hidden):
        cards[place], owners[place] = world.stock[place], _STOCK
    for seat in range(world.rules.num_players):
        if seat != world.player:
            hand, first = world.seats[seat].hand, hidden
            hidden = lay_out(hand.twice, cards, lay_out(hand.once, cards, first))
            for place in range(first, hidden):
                owners[place] = seat
    in_hands = hidden - world.stock_size
    for _ in range(_SWAPS_A_CARD * in_hands):
        here, there = world.stock_size + below(rng, in_hands), below(rng, hidden)
        one, other, given, taken = owners[here], owners[there], cards[here], cards[there]
        gain = leanings[one, taken] + leanings[other, given] - leanings[one, given] - leanings[other, taken]
        if one == other or (gain < 0 and uniform(rng) > np.exp(gain)):
            continue
        fits = _exchange(world, one, given, taken) & _exchange(world, other, taken, given)
        if fits:
            cards[here], cards[there] = taken, given
        else:
            _exchange(world, one, taken, given)
            _exchange(world, other, given, taken)
    for place in range(world.stock_size):
        world.stock[place] = cards[place]


@inlined
def _exchange(world: State, owner: int, given: int, taken: int) -> bool:
    """Returns whether the owner may hold what it then has."""
    if owner == _STOCK:
        return True
    seat = world.seats[owner]
    remove(seat.hand, given)
    add(seat.hand, taken)
    return keeps_to_clues(seat)
