"""The networks that come with the package."""

import pytest
from hypothesis import given, settings

import crazy8_agents
from crazy8_agents.arena.score import score
from crazy8_agents.players.neural.card import Card
from crazy8_agents.players.neural.shipped import WEIGHTS
from crazy8_agents.training.config import find_config, read_config
from crazy8_env import Rules
from crazy8_env.rules import FULL_DECK_PRESETS
from helpers import any_rules, mid_game, seeds


def played(agent, field, rules, deals):
    return score(crazy8_agents.load(agent, rules), crazy8_agents.load(field, rules), rules, deals, seed=5, threads=1)


@settings(max_examples=30)
@given(any_rules.filter(lambda rules: rules.full_deck), seeds)
def test_ppo_and_champion_were_trained_for_all_rules_on_the_full_deck(rules, seed):
    game = mid_game(rules, seed)
    for spec in ("ppo", "champion@budget=20000"):
        agent = crazy8_agents.load(spec, rules)
        assert agent.act(game.observe(game.player)) in game.legal_actions() and not agent.transferred


@pytest.mark.parametrize("name", ["ppo", "champion"])
def test_for_a_small_deck_they_say_how_to_train_a_network(name):
    with pytest.raises(ValueError, match=r"crazy8 train --config tiny\.yaml"):
        crazy8_agents.load(name, "mini")


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("preset", FULL_DECK_PRESETS)
def test_ppo_beats_long_suit_and_its_games_end_in_self_play_too(preset, players):
    rules, deals = Rules.of(preset, num_players=players), 150 if preset == "countdown" else 1500
    result = played("ppo", "long_suit", rules, deals)
    assert result.win_rate_low > 1 / players
    assert result.truncated == played("ppo", "ppo", rules, deals // 10).truncated == 0


def test_ppo_plays_for_the_reward_and_the_match_in_force():
    assert played("ppo", "long_suit", Rules(), 1000).win_rate > 0.85
    assert played("ppo", "rulebook", Rules(reward="points"), 1000).mean_points > 11
    assert played("ppo", "rulebook", Rules(target_score=100), 200).win_rate > 0.85


@pytest.mark.parametrize("name", ["two_players", "two_reshuffling", "many_players"])
def test_each_network_is_the_end_of_its_configs_run(name):
    card, config = Card.read(WEIGHTS / name), read_config(find_config(f"shipped_{name}.yaml"), {})
    assert card.shape == config.shape and card.rule_sets == [family.options for family in config.families]
    assert card.command == f"crazy8 train --config shipped_{name}.yaml --out runs/{name}"
    assert config.steps <= card.steps < config.steps + 2 * config.games * config.rollout
