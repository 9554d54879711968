"""Exact endgames, beliefs and look-ahead."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings

import crazy8_agents
from crazy8_agents.players.neural.builtin import FeatureNetwork
from crazy8_agents.players.neural.network import slots_of
from crazy8_agents.players.neural.shape import Shape
from crazy8_agents.players.player import Turns, masks_of
from crazy8_agents.players.search import endgame, tree
from crazy8_agents.players.search.beliefs import likely_worlds
from crazy8_agents.players.search.champion import Champion
from crazy8_agents.players.search.lookahead import _LINE, _begin_lines, move_values
from crazy8_env import Game, action_name
from crazy8_env.batch import look
from crazy8_env.cards import members
from crazy8_env.engine.kernels.audit import check_games
from crazy8_env.engine.state import new_rng
from helpers import any_rules, dealt, ids, mid_game, play, position, seeds, some_move


def turns_in(game):
    return Turns.of(game._box, np.arange(1), new_rng(0, ""))


def minimax(game, me, exact):
    if game.over:
        points = game.rewards[me]
        return points if exact else np.sign(points)
    values = []
    for action in game.legal_actions():
        (child := game.copy()).step(action)
        values.append(minimax(child, me, exact))
    return max(values) if game.player == me else min(values)


def small_endgame(seed, cards, rewards=("win",)):
    rng = np.random.default_rng(seed)
    decks, reward = int(rng.integers(1, 3)), str(rng.choice(rewards))
    pack = [action_name(card) for card in rng.permutation([*range(8), *range(20, 28), *range(40, 44)] * decks)]
    powers = {"skip_rank": "Q", "draw_two_rank": "2", "multi_play": True, "last_card": True} if rng.integers(2) else {}
    hands = [" ".join(pack[:cards]), " ".join(pack[5 : 5 + cards])]
    return position(hands, pack[9], stock="", decks=decks, reward=reward, **powers), rng


@settings(max_examples=40)
@given(seeds)
def test_the_endgame_search_agrees_with_plain_minimax(seed):
    game, rng = small_endgame(seed, cards=4, rewards=("win", "points"))
    exact = game.rules.reward == "points"
    while not game.over:
        for action in members(endgame.candidates(turns_in(game), 10**5)[0]):
            (child := game.copy()).step(action)
            assert minimax(child, game.player, exact) == minimax(game, game.player, exact)
        game.step(some_move(game, rng))


@pytest.mark.parametrize("name", ["search", "champion"])
def test_look_ahead_finds_the_only_win(name):
    game = position(["2H 3H 3C", "2S"], "QH", stock="")
    assert action_name(crazy8_agents.load(name).act(game.observe(0))) == "3H"


@given(any_rules, seeds)
def test_worlds_agree_with_the_observation_whatever_is_believed(rules, seed):
    game, beliefs = mid_game(rules, seed, 150), np.random.default_rng(seed).normal(0, 3, (3, 5)).astype(np.float32)
    worlds = likely_worlds(turns_in(game).games, beliefs, 4, 2)
    check_games(worlds)
    seen, _ = look(worlds, np.arange(8), worlds["player"], game.layout.size)
    assert (seen == game.observe(game.player)["observation"]).all() and np.array_equal(worlds[::2], worlds[1::2])


def test_the_network_believes_that_who_drew_on_a_suit_lacks_it():
    hands = ["3H 4C 5C 9S", "2C 6C 7C TC", "4H 2S 3S 4S", "5H 5D 6D 7D"]
    game = play(position(hands, "QH", rules="pagat"), "3H,draw,4H,5H")
    network, turns = crazy8_agents.load("ppo", game.rules).network.frozen(), turns_in(game)
    (beliefs,) = network.beliefs(turns.games, np.arange(1))

    def hearts_of_the_next_player(beliefs):
        hands = likely_worlds(turns.games, beliefs, 500, 1)["seats"]["hand"]["once"][:, 1]
        return np.bitwise_count(hands & sum(1 << card for card in range(2, 52, 4))).mean()

    assert hearts_of_the_next_player(beliefs) < 0.7 * hearts_of_the_next_player(0 * beliefs)


@pytest.mark.parametrize("players", [2, 3])
def test_a_move_is_valued_for_the_player_who_makes_it(players):
    game = position(["3H 3C", "4C", "5S 6S"][:players], "3D", stock="")
    network = crazy8_agents.load("ppo", game.rules).network.frozen()
    values, _ = move_values(network, np.repeat(game._box, 2), np.array(ids("3H 3C")), depth=4)
    assert values == pytest.approx(np.array([1, -1 / (players - 1)]) * np.sqrt(players - 1))


class Hopeful:
    """A network that plays at random, finds every position worth a half, and counts what it is asked."""

    questions = 0

    def policy(self, games, rows, legal):
        self.questions += len(rows)
        return np.log(slots_of(legal) / np.bitwise_count(legal)[:, None] + 1e-30).astype(np.float32)

    def values(self, games, rows):
        self.questions += len(rows)
        return np.full(len(rows), 0.5, np.float32)

    def beliefs(self, games, rows):
        return np.zeros((len(rows), 3, 5), np.float32)


@pytest.mark.parametrize(
    ("hand", "options", "worth"),
    [
        ("3H 4C 5C", {}, 0.5),
        ("3H 4C 5C", {"reshuffle": True}, 0.99 * 0.5),
        ("3H", {"target_score": 500}, 0.92 * 0.5),
        ("3H", {"target_score": 500, "reward": "points"}, (4 + 5) / 60),
    ],
)
def test_looking_ahead_discounts_as_training_does(hand, options, worth):
    game = position([hand, "4H 5H"], "QH", **options)
    values, _ = move_values(Hopeful(), game._box.copy(), np.array(ids("3H")), depth=1)
    assert abs(values[0]) == pytest.approx(worth)


@given(any_rules, seeds)
def test_a_race_asks_about_as_many_questions_as_its_budget_pays_for(rules, seed):
    turns, champion = turns_in(mid_game(rules, seed, 20)), Champion(FeatureNetwork(Shape(width=16)), rules)
    champion._frozen = network = Hopeful()
    assert turns.legal[0] >> champion._race(turns.games, masks_of(turns.legal)[0] / 59) & 1
    assert network.questions < 1.15 * champion.budget / 100


@pytest.mark.parametrize(("hand", "plain"), [("2C 6C 7S", True), ("2H 6C 7S", False), ("8C 6C 7S", False)])
def test_an_opponent_counts_as_plain_unless_it_drew_with_a_card_to_play(hand, plain):
    game = play(position(["3H 4C 5C", hand], "QH", stock="9H"), "3H,draw,9H")
    _begin_lines(game._box, lines := np.zeros(1, _LINE))
    assert lines["plain"] == plain << 1


def test_of_equally_good_endings_the_search_takes_the_favourite():
    turns = turns_in(position(["2H 3H", "5S 6S"], "QH", stock=""))
    for favourite in ids("2H 3H"):
        assert members(endgame.candidates(turns, 1000, np.array([favourite]))[0]) == [favourite]


def test_an_opponent_who_has_not_moved_does_not_count_as_plain():
    _begin_lines(dealt(["3H 4C 5C", "2C 6C 7S"], "QH")._box, lines := np.zeros(1, _LINE))
    assert lines["plain"] == 0


@settings(max_examples=40)
@given(seeds)
def test_the_tree_search_finds_what_plain_minimax_does_with_an_untrained_network(seed):
    game, rng = small_endgame(seed, cards=3)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = FeatureNetwork(Shape(width=16)).frozen()
    while not game.over:
        turns = turns_in(game)
        (child := game.copy()).step(tree.best_move(network, turns.games, turns.legal[0], 3000))
        assert minimax(child, game.player, False) == minimax(game, game.player, False)
        game.step(some_move(game, rng))


@settings(max_examples=20)
@given(seeds)
def test_the_tree_search_plays_a_matchs_endgame_as_it_does_one_for_points(seed):
    game, _ = small_endgame(seed, cards=4, rewards=("points",))
    network, turns = crazy8_agents.load("ppo").network.frozen(), turns_in(game)
    turns.games["rules"]["num_hands"], turns.games["rules"]["target_score"] = 9, 100
    for_points = tree.best_move(network, turns.games.copy(), turns.legal[0], 40)
    turns.games["rules"]["point_rewards"] = False
    assert tree.best_move(network, turns.games, turns.legal[0], 40) == for_points


@pytest.mark.parametrize("options", [{}, {"reward": "points"}, {"target_score": 100}, {"num_hands": 2}])
def test_the_tree_search_plays_for_what_is_at_stake_and_keeps_to_its_candidates(options):
    game = position(["2H 3H 3C", "KS 2S"], "QH", stock="", **options)
    network, box = crazy8_agents.load("ppo", game.rules).network.frozen(), turns_in(game).games
    losing, winning = ids("2H 3H")
    assert tree.best_move(network, box, 1 << losing | 1 << winning, 300) == winning
    assert tree.best_move(network, box, 1 << losing, 300) == losing


def test_with_no_budget_champion_makes_its_networks_moves():
    game, (champion, ppo) = Game(seed=3), map(crazy8_agents.load, ("champion@budget=1", "ppo"))
    while not game.over:
        seen = game.observe(game.player)
        assert champion.act(seen) == ppo.act(seen)
        game.step(ppo.act(seen))
    assert not game.table().stock
