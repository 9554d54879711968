"""What holds in every game, for soak tests and for games read from a file."""

import numpy as np

from crazy8_env.cards import NUM_CARDS
from crazy8_env.engine.clues import keeps_to_clues
from crazy8_env.engine.jit.bits import ALL_CARDS, count, has
from crazy8_env.engine.jit.compiler import compiled, kernel
from crazy8_env.engine.legal import legal_actions
from crazy8_env.engine.state import OVER, State
from crazy8_env.rules import FIRST_LEVEL

_FAULTS = (
    "a count is out of range",
    "cards are not conserved",
    "a hand contradicts its size or its clues",
    "the player to act has no legal action",
)
_RANGE, _CARDS, _HAND, _STUCK, _SOUND = range(5)


def check_games(games: np.ndarray) -> None:
    """Raise a ValueError for the first game that breaks an invariant. Only the games' rules are taken on trust."""
    index, fault = _first_fault(games, np.empty(NUM_CARDS, np.int64))
    if fault != _SOUND:
        raise ValueError(f"in game {index}, {_FAULTS[fault]}")


@kernel
def _first_fault(games: np.ndarray, copies: np.ndarray) -> tuple[int, int]:
    for index in range(len(games)):
        game = games[index]
        if not _in_range(game):
            return index, _RANGE
        if not _conserved(game, copies):
            return index, _CARDS
        if not _hands_agree(game):
            return index, _HAND
        if game.phase != OVER and not legal_actions(game):
            return index, _STUCK
    return 0, _SOUND


@compiled
def _in_range(game: State) -> bool:
    pack, players = NUM_CARDS * game.rules.decks, game.rules.num_players
    return (
        0 <= game.player < players
        and 0 <= game.dealer < players
        and 0 <= game.phase <= OVER
        and 0 <= game.suit < game.rules.suits
        and abs(game.direction) == 1
        and 0 <= game.stock_size <= pack
        and 1 <= game.discard_size <= pack
        and 0 <= game.steps <= game.rules.max_steps
        and min(game.reshuffles, game.penalty, game.draws, game.played, game.passes) >= 0
    )


@compiled
def _conserved(game: State, copies: np.ndarray) -> bool:
    for card in range(NUM_CARDS):
        copies[card] = 0
    for pile, size in ((game.discards, game.discard_size), (game.stock, game.stock_size)):
        for place in range(size):
            if not 0 <= pile[place] < NUM_CARDS:
                return False
    for place in range(game.discard_size):
        copies[game.discards[place]] += 1
    for card in range(NUM_CARDS):
        if (copies[card] > 0) != has(game.discarded.once, card) or (copies[card] > 1) != has(
            game.discarded.twice, card
        ):
            return False
    for place in range(game.stock_size):
        copies[game.stock[place]] += 1
    for card in range(NUM_CARDS):
        for index in range(game.rules.num_players):
            copies[card] += has(game.seats[index].hand.once, card) + has(game.seats[index].hand.twice, card)
        if copies[card] != game.rules.decks * has(game.rules.deck, card):
            return False
    return game.top == game.discards[game.discard_size - 1]


@compiled
def _hands_agree(game: State) -> bool:
    for index in range(game.rules.num_players):
        seat = game.seats[index]
        once, twice = seat.hand.once, seat.hand.twice
        if once & ~ALL_CARDS or twice & ~once or seat.size != count(once) + count(twice):
            return False
        if not 0 <= seat.level <= FIRST_LEVEL or not keeps_to_clues(seat):
            return False
    return True
