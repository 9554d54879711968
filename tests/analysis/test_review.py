"""Chances of winning, and the moves that a review marks."""

from itertools import permutations

import numpy as np
import pytest

from crazy8_agents import load
from crazy8_agents.analysis.review import review
from crazy8_agents.players.external import as_player
from crazy8_agents.runner.outlook import Outlook
from crazy8_env import Game, Replay, Rules, action_id
from helpers import dealt, play, played_out, position


def chances(games, agent="greedy", playouts=4000):
    return Outlook(games[0].rules, load(agent, games[0].rules)).win_shares(games, playouts).mean(1)


def first_seats_share(game):
    winners = game.table().winners
    return (0 in winners) / len(winners)


def test_a_chance_is_the_mean_over_all_orders_of_the_stock():
    orders = [
        position(["2S", "3H 4H"], "9D", stock=" ".join(order)) for order in permutations(["9S", "9H", "3D", "6D"])
    ]
    exact = np.mean([first_seats_share(played_out(game.copy(), "greedy", "greedy")) for game in orders])
    assert 0.1 < exact < 0.9
    assert chances([orders[0], orders[-1]])[:, 0] == pytest.approx([exact, exact], abs=0.03)


@pytest.mark.parametrize("length", [{"target_score": 100}, {"num_hands": 3}])
def test_a_chance_in_a_match_is_that_of_matches_played_to_their_end(length):
    game = Game(Rules.of(**length), seed=4)
    agent = load("greedy", game.rules)
    while not game.table().hands_played:
        game.step(agent.act(game.observe(game.player)))
    outcomes = []
    for seed in range(300):
        twin = game.copy()
        twin._box["seed"] = seed
        np.random.default_rng(seed).shuffle(twin._box["stock"][0, : len(game.table().stock)])
        outcomes.append(first_seats_share(played_out(twin, agent, agent)))
    assert abs(np.mean(outcomes) - 0.5) > 0.1
    assert chances([game])[0, 0] == pytest.approx(np.mean(outcomes), abs=0.07)


def test_playouts_carry_on_the_history_of_a_turn_that_is_still_adding():
    class Historian:
        history = 4
        seen = ()

        def act(self, observation):
            self.seen += (observation["history"].tolist(),)
            return int(observation["action_mask"].argmax())

    game = play(dealt(["5C 5D 9S", "3C 4C KD"], "KC", "house"), "5C")
    agent = Historian()
    outlook = Outlook(game.rules, as_player(agent, game.rules))
    agent.seen = ()
    outlook.win_shares([game], 1, [action_id("pass")])
    assert agent.seen[0] == play(game, "pass").observe(1, history=4)["history"].tolist()


def test_a_blunder_is_marked_with_the_move_that_would_have_won():
    game = play(dealt(["8D 2H", "3D 4C"], "9D", voluntary_draw=False, draw_limit=1), "8D,call diamonds,3D")
    analysis = review(Replay.of(game), load("greedy", game.rules), "greedy", effort=0.05)
    worst = analysis["costly"][0]
    assert (worst["number"], worst["seat"], worst["better"]) == (2, 0, action_id("call hearts"))
    assert worst["cost"] == pytest.approx(analysis["win_chances"][1][0] - analysis["win_chances"][2][0], abs=0.07)
    assert analysis["move_chances"][1][action_id("call hearts")] == 1


@pytest.mark.parametrize("call", ["call clubs", "call diamonds"])
def test_noise_is_not_marked(call):
    """The two suits are alike in this deal, so the few playouts must favour one call by chance alone."""
    game = play(Game("tiny", deck=["6C", "7C", "6D", "7D", "8C", "8D"]), call)
    for effort in (1e-5, 1e-4, 1e-3):
        assert review(Replay.of(game), load("random", game.rules), "random", effort=effort)["costly"] == []


@pytest.mark.parametrize(
    ("rules", "analyst"),
    [
        (Rules.of("countdown"), "search@budget=100"),
        (Rules.of("house", num_players=3, max_steps=9), "champion@budget=100"),
    ],
)
def test_a_review_covers_every_position_and_ends_on_the_result(rules, analyst):
    game = played_out(Game(rules, 0), *["greedy"] * rules.num_players)
    analysis = review(Replay.of(game), load(analyst, rules), analyst, effort=0.01)
    assert np.sum(analysis["win_chances"], 1) == pytest.approx([1] * (len(game.actions) + 1), abs=0.01)
    assert np.nonzero(analysis["win_chances"][-1])[0].tolist() == game.table().winners
    assert [sum(row.values()) for row in analysis["move_chances"]] == pytest.approx([1] * len(game.actions), abs=0.01)
