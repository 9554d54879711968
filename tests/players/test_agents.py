from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numba
import numpy as np
import pytest
from hypothesis import given, settings

import crazy8_agents
from crazy8_agents.players.baselines import BASELINES
from crazy8_agents.players.neural.builtin import FeatureNetwork
from crazy8_agents.players.neural.player import NetworkPlayer
from crazy8_agents.players.neural.shape import Shape
from crazy8_agents.players.player import Turns
from crazy8_agents.players.search.champion import Champion
from crazy8_env import Game, Rules, action_name, batch_env
from crazy8_env.engine.public import public
from crazy8_env.engine.state import new_rng
from helpers import any_rules, mid_game, play, position, seeds, with_other_hidden_cards


def choice(name, game):
    return action_name(crazy8_agents.load(name, game.rules, seed=0).act(game.observe(game.player)))


@cache
def untrained():
    return FeatureNetwork(Shape(width=16))


def turns_in(game, seed):
    return Turns.of(game._box, np.arange(1), new_rng(seed, ""))


def every_kind(rules):
    yield from (crazy8_agents.load(name, rules, seed=0) for name in (*BASELINES, "search@budget=500"))
    yield NetworkPlayer(untrained(), rules, seed=0, sample=True)
    yield Champion(untrained(), rules, seed=0, budget=8000)


@pytest.mark.parametrize(
    ("name", "hands", "expected"),
    [
        ("greedy", ["3H KH 8C", "2C"], "8C"),
        ("greedy", ["3H KH QS", "2C"], "QS"),
        ("long_suit", ["KH 8S QC 2C 3C", "2D"], "QC"),
        ("long_suit", ["3H 9H 8C 8D QC", "2D"], "9H"),
        ("long_suit", ["KH TH", "2D"], "TH"),
        ("long_suit", ["8C 8S 2S", "2D"], "8S"),
        ("long_suit", ["2S 3S", "2D"], "draw"),
        ("rulebook", ["3H 8C 4S", "2D 3D 4D"], "3H"),
        ("rulebook", ["3H 8C 4S", "2D 3D"], "8C"),
        ("rulebook", ["3S 8C 4S", "2D 3D 4D"], "draw"),
        ("rulebook", ["KH QS", "2D 3D 4D"], "QS"),
        ("rulebook", ["3H KH", "2D 3D 4D"], "KH"),
    ],
)
def test_baselines_follow_their_descriptions(name, hands, expected):
    assert choice(name, position(hands, "QH")) == expected


def test_long_suit_calls_its_longest_suit_and_the_lowest_on_a_tie():
    assert choice("long_suit", play(position(["8C 2S 3S 4D", "2D"], "QH"), "8C")) == "call spades"
    assert choice("long_suit", play(position(["8C 8S 2S 4D", "2D"], "QH"), "8C")) == "call diamonds"


@pytest.mark.parametrize("name", BASELINES[1:])
def test_baselines_add_cards_and_announce(name):
    game = play(position(["5H 5S 9D", "2D 3D 4D"], "QH", rules="house"), "5H")
    assert choice(name, game) == "5S"
    assert choice(name, play(game, "5S")) == "last card"


def test_rulebook_steers_by_what_others_drew_on_and_called():
    drew = play(position(["3S 8C 2C 3D", "4H 5H 6H"], "4S", stock="7D", draw_ends_turn=True), "3S,draw,8C")
    assert choice("rulebook", drew) == "call clubs"
    drew = play(position(["3S 8C 2C 9S", "4H 5H 6H"], "4S", stock="7D", draw_ends_turn=True), "3S,draw,8C")
    assert choice("rulebook", drew) == "call spades"
    called = play(position(["3S 8C 2C 3D", "8H 5C 6C"], "4S"), "3S,8H,call clubs,8C")
    assert choice("rulebook", called) == "call diamonds"


def test_random_players_choose_evenly():
    game = position(["3H 4H 9C", "2D"], "QH")
    batch = np.tile(game.observe(0)["observation"], (3000, 1))
    for name, actions in (("random", [6, 10, 52]), ("random_play", [6, 10])):
        chosen, counts = np.unique(crazy8_agents.load(name, game.rules, seed=0).act_batch(batch), return_counts=True)
        assert chosen.tolist() == actions and np.abs(counts - counts.mean()).max() < 120


@settings(max_examples=60)
@given(any_rules, seeds)
def test_agents_move_legally_and_are_handed_nothing_hidden(rules, seed):
    game = mid_game(rules, seed, moves=120)
    twin = with_other_hidden_cards(game, game.player, seed)
    for agent in every_kind(rules):
        assert agent.act(game.observe(game.player)) in game.legal_actions()
        assert agent.choose(turns_in(game, seed))[0] in game.legal_actions()
    assert np.array_equal(turns_in(game, seed).games, turns_in(twin, seed).games)


@given(any_rules, seeds)
def test_a_network_reads_the_same_from_an_observation_as_from_a_game(rules, seed):
    game, player = mid_game(rules, seed), NetworkPlayer(untrained(), rules)
    sampled = Game.sample(game.observe(game.player), rules, seat=0, seed=seed)
    first, second = (player.log_probs(turns_in(each, seed)) for each in (game, sampled))
    assert np.array_equal(first, second)


def test_a_baseline_that_reads_a_hidden_card_does_not_compile():
    def peek(games):
        return public(games[0]).seats[1].hand.once

    with pytest.raises((numba.TypingError, KeyError), match="hand"):
        numba.njit(peek)(Game(seed=0)._box)


@settings(max_examples=25)
@given(any_rules, seeds)
def test_probabilities_are_those_of_act(rules, seed):
    seen = (game := mid_game(rules, seed)).observe(game.player)
    batch = {key: np.tile(part, (500, 1)) for key, part in seen.items()}
    for agent in [*every_kind(rules), NetworkPlayer(untrained(), rules)]:
        if type(agent).__name__ in ("SearchPlayer", "Champion"):
            assert not hasattr(agent, "probabilities")
            continue
        chances, made = agent.probabilities(seen), np.bincount(agent.act_batch(batch), minlength=59) / 500
        assert chances.sum() == pytest.approx(1, abs=1e-12) and not chances[seen["action_mask"] == 0].any()
        assert np.abs(made - chances).max() < 0.1 and np.allclose(agent.probabilities(batch), chances, atol=1e-6)


@settings(max_examples=40)
@given(any_rules, seeds)
def test_no_agent_leaves_a_mask_that_has_been_narrowed(rules, seed):
    seen = (game := mid_game(rules, seed)).observe(game.player)
    legal, rng = game.legal_actions(), np.random.default_rng(seed)
    seen["action_mask"][rng.permutation(legal)[: rng.integers(len(legal))]] = 0
    for agent in every_kind(rules):
        assert seen["action_mask"][agent.act(seen)]


def observations_of(rules):
    batch = batch_env(300, rules)
    batch.reset(seed=0)
    *_, step = (batch.step(batch.sample_actions()) for _ in range(9))
    return [
        {"observation": row, "action_mask": mask} for row, mask in zip(step.observation, step.action_mask, strict=True)
    ]


def test_ppo_keeps_to_the_masks_of_must_play():
    agent = crazy8_agents.load("ppo")
    assert all(seen["action_mask"][agent.act(seen)] for seen in observations_of(Rules(voluntary_draw=False)))


@pytest.mark.parametrize("name", ["ppo", "rulebook"])
def test_one_agent_serves_four_threads(name):
    agent, observations = crazy8_agents.load(name), observations_of(Rules())
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(agent.act, observations)) == list(map(agent.act, observations))


def test_a_live_baseline_sits_at_any_table():
    data = crazy8_agents.collect([crazy8_agents.load("greedy")], "house", games=3, seed=0, num_players=3)
    assert np.array_equal(data.action, crazy8_agents.collect("greedy", "house", games=3, seed=0, num_players=3).action)


def test_an_observation_of_another_game_or_turn_is_refused():
    agent = crazy8_agents.load("long_suit")
    with pytest.raises(ValueError, match="199 numbers"):
        agent.act(Game(Rules.of(num_players=3), 0).observe(0))
    for observation in (Game(seed=0).observe(1), np.zeros(199), Game(Rules.of(decks=2), 0).observe(0)):
        with pytest.raises(ValueError, match="not an observation of the player to act"):
            agent.act(observation)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("longsuit", "did you mean 'long_suit'"),
        ("runs/none", "does not exist"),
        ("none.py:Bot", "cannot load none.py:Bot"),
        ("json:Bot", "Bot"),
        ("builtins:str", "no act"),
        ("search@depth=3", "unknown option"),
        ("search@budget=0", "budget"),
    ],
)
def test_a_bad_spec_names_the_cause(spec, words):
    with pytest.raises(ValueError, match=words):
        crazy8_agents.load(spec)
