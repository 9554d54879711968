from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings

import crazy8_agents
from crazy8_agents.arena.leaderboard import against_each
from crazy8_agents.players.baselines import BASELINES
from crazy8_agents.players.neural.network import Network
from crazy8_agents.players.neural.player import NetworkPlayer
from crazy8_agents.players.search import endgame
from crazy8_agents.players.search.champion import Champion
from crazy8_agents.training.config import Shape
from crazy8_env import PRESETS, Game, Rules, action_name
from crazy8_env.cards import members
from crazy8_env.engine.state import new_rng
from helpers import any_rules, mid_game, play, position, seeds, some_move, with_other_hidden_cards


def choice(name, game):
    return action_name(crazy8_agents.load(name, game.rules, seed=0).act(game.observe(game.player)))


@cache
def untrained():
    return Network(Shape(width=16))


def every_kind(rules):
    yield from (crazy8_agents.load(name, rules, seed=0) for name in (*BASELINES, "search@budget=500"))
    yield NetworkPlayer(untrained(), rules, seed=0, sample=True)
    yield Champion(untrained(), rules, seed=0, budget=300)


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
def test_agents_move_legally_and_hidden_cards_never_sway_them(rules, seed):
    game = mid_game(rules, seed, moves=120)
    twin = with_other_hidden_cards(game, game.player, seed)
    for agent in every_kind(rules):
        assert agent.act(game.observe(game.player)) in game.legal_actions()
        direct = [agent.choose(each._box, np.arange(1), new_rng(seed, ""))[0] for each in (game, twin)]
        assert direct[0] == direct[1]


@given(any_rules, seeds)
def test_a_network_reads_the_same_from_an_observation_as_from_a_game(rules, seed):
    game, player = mid_game(rules, seed), NetworkPlayer(untrained(), rules)
    sampled = Game.sample(game.observe(game.player), rules, seat=0, seed=seed)
    first, second = (player.policy(each._box, np.arange(1))[0] for each in (game, sampled))
    assert np.array_equal(first, second)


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
        ("json:Bot", "no attribute 'Bot'"),
        ("builtins:str", "no act"),
        ("search@depth=3", "unknown option"),
        ("search@budget=0", "budget"),
    ],
)
def test_a_bad_spec_names_the_cause(spec, words):
    with pytest.raises(ValueError, match=words):
        crazy8_agents.load(spec)


def minimax(game, me, exact):
    if game.over:
        points = game.rewards[me]
        return points if exact else np.sign(points)
    values = []
    for action in game.legal_actions():
        (child := game.copy()).step(action)
        values.append(minimax(child, me, exact))
    return max(values) if game.player == me else min(values)


@settings(max_examples=40)
@given(seeds)
def test_the_endgame_search_agrees_with_plain_minimax(seed):
    rng = np.random.default_rng(seed)
    decks, exact = int(rng.integers(1, 3)), bool(rng.integers(2))
    pack = [action_name(card) for card in rng.permutation([*range(8), *range(20, 28), *range(40, 44)] * decks)]
    powers = {"skip_rank": "Q", "draw_two_rank": "2", "multi_play": True, "last_card": True} if rng.integers(2) else {}
    hands, reward = [" ".join(pack[:4]), " ".join(pack[5:9])], "points" if exact else "win"
    game = position(hands, pack[9], stock="", decks=decks, reward=reward, **powers)
    while not game.over:
        for action in members(endgame.candidates(game._box, np.arange(1), 10**5)[0]):
            (child := game.copy()).step(action)
            assert minimax(child, game.player, exact) == minimax(game, game.player, exact)
        game.step(some_move(game, rng))


@pytest.mark.parametrize("name", ["search", "champion"])
def test_look_ahead_finds_the_only_win(name):
    game = position(["2H 3H 3C", "2S"], "QH", stock="")
    assert choice(name, game) == "3H"


@pytest.mark.parametrize("preset", PRESETS)
def test_a_network_ships_for_every_preset_at_two_to_five_seats(preset):
    for players in range(2, 6):
        game = Game(Rules.of(preset, num_players=players), 1)
        assert crazy8_agents.load("ppo", game.rules).act(game.observe(game.player)) in game.legal_actions()


@pytest.mark.parametrize(
    ("preset", "players", "floor"),
    [
        ("bicycle", 2, 0.83),
        ("bicycle", 3, 0.38),
        ("bicycle", 4, 0.285),
        ("pagat", 2, 0.62),
        ("house", 2, 0.78),
        ("countdown", 2, 0.7),
    ],
)
def test_each_shipped_network_still_understands_its_features(preset, players, floor):
    deals = 100 if preset == "countdown" else 1000
    assert against_each("ppo", ["long_suit"], Rules.of(preset, num_players=players), deals)["long_suit"][0] > floor


def test_for_other_rules_ppo_says_how_to_train_one():
    with pytest.raises(ValueError, match=r"crazy8 train --config house\.yaml env.rules=house env.num_players=6"):
        crazy8_agents.load("ppo", Rules.of("house", num_players=6))
