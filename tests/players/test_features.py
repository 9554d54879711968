import numpy as np
import pytest
from hypothesis import given, strategies

import crazy8_agents
from crazy8_agents.players.neural.features.blocks import BLOCKS, HIDDEN, MOVE, Features
from crazy8_agents.players.neural.features.encode import encode, plan_of
from crazy8_env import Game
from helpers import any_rules, mid_game, seeds, with_other_hidden_cards


def row_of(game, features, hidden=True, plan=None):
    legal, rows = (
        sum(1 << action for action in game.legal_actions()),
        np.full((1, features.row_width + 64), 99, np.int8),
    )
    encode(0, 1, plan_of(features) if plan is None else plan, game._box, np.arange(1), np.array([legal]), hidden, rows)
    return rows[0]


@given(any_rules, seeds, strategies.sets(strategies.sampled_from(list(BLOCKS))))
def test_a_block_is_the_same_whatever_is_chosen_beside_it_and_stays_in_the_row(rules, seed, chosen):
    game, some, every = mid_game(rules, seed), Features(list(chosen)), Features()
    rows = [row_of(game, features) for features in (some, every)]
    assert (rows[0][some.moves.start + len(game.legal_actions()) * some.move_width :] == 99).all()
    for name in chosen:
        first, second = (
            row[features.moves.start if BLOCKS[name].part == MOVE else 0 :][features[name]]
            for row, features in zip(rows, (some, every), strict=True)
        )
        assert np.array_equal(first, second)


@given(any_rules, seeds)
def test_hidden_cards_change_only_the_hidden_part(rules, seed):
    game, features = mid_game(rules, seed), Features()
    twin = with_other_hidden_cards(game, game.player, seed)
    assert np.array_equal(row_of(game, features, hidden=False), row_of(twin, features, hidden=False))
    changed = np.flatnonzero(row_of(game, features) != row_of(twin, features))
    assert all(features.hidden.start <= place < features.hidden.stop for place in changed)


def test_a_block_that_outgrows_its_width_is_caught():
    plan = plan_of(features := Features())
    plan["suits"]["stop"] -= 2
    with pytest.raises(AssertionError, match="width"):
        row_of(Game(seed=0), features, plan=plan)


def test_users_get_the_blocks_by_name_and_the_moves_by_action():
    seen = (game := Game(seed=1)).observe(0)
    blocks = crazy8_agents.features(seen)
    assert set(blocks) == {name for name, block in BLOCKS.items() if block.part != HIDDEN}
    assert blocks["move_kind"][52].tolist() == [0, 1, 0, 0, 0, 0, 0, 0] and blocks["holdings"].shape == (80,)
    assert set(blocks["move_suit"].any(1).nonzero()[0]) <= set(game.legal_actions())
    batch = crazy8_agents.features(np.stack([seen["observation"]] * 2), blocks=["move_suit"])
    assert np.array_equal(batch["move_suit"][1], blocks["move_suit"])
    with pytest.raises(ValueError, match="hidden"):
        crazy8_agents.features(seen, blocks=["next_hand"])
