"""Our random games, replayed in OpenSpiel. Each allowance below is a difference that docs/rules.md explains."""

import numpy as np
import pyspiel
import pytest

from crazy8_env import Game, Rules
from crazy8_env.cards import DRAW, PASS
from helpers import some_move


def twin_of(game, special):
    rules, table = game.rules, game.table()
    options = {"max_draw_cards": rules.draw_limit or 200, "max_turns": 1000, "use_special_cards": special}
    state = pyspiel.load_game("crazy_eights", {"players": rules.num_players, **options}).new_initial_state()
    for action in [52 + table.dealer, *(card for round_ in zip(*table.hands, strict=True) for card in round_)]:
        state.apply_action(action)
    state.apply_action(table.discards[0])
    return state


def compare(rules, seed, special):
    """Returns how many decisions were compared."""
    game, rng = Game(rules, seed), np.random.default_rng(seed)
    state, decisions = twin_of(game, special), 0
    while not game.over:
        table, ours = game.table(), set(game.legal_actions())
        if table.penalty and not table.stock:  # there the two was a plain card
            return decisions
        assert state.current_player() == game.player
        theirs = set(state.legal_actions())
        assert theirs == ours or (not table.stock and theirs == ours | {PASS})
        action = some_move(game, rng)
        game.step(action)
        state.apply_action(action)
        for card in table.stock[: max(table.penalty, 1)] if action == DRAW else []:
            state.apply_action(card)
        decisions += 1
    if game.blocked and not state.is_terminal():
        state.apply_action(PASS)
    assert state.is_terminal()
    return decisions


@pytest.mark.parametrize("players", [2, 3, 5, 6, 10])
@pytest.mark.parametrize("draw_limit", [None, 3])
@pytest.mark.parametrize("special", [False, True])
def test_legal_actions_and_turn_order_match(players, draw_limit, special):
    powers = {"skip_rank": "Q", "reverse_rank": "A", "draw_two_rank": "2"} if special else {}
    deal = {"hand_size": 7 if players == 2 else 5, "decks": 1 + (players > 5)}
    rules = Rules(num_players=players, draw_limit=draw_limit, **deal, **powers)
    assert sum(compare(rules, seed, special) for seed in range(40)) > 1000
