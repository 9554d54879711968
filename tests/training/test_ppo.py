"""The trainer's rollouts, returns and features."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger

from crazy8_agents.runner.turn_loop import EPISODE
from crazy8_agents.training import setup
from crazy8_agents.training.config import Config
from crazy8_agents.training.order import Order
from crazy8_agents.training.ppo.buffer import SeatBuffer
from crazy8_agents.training.ppo.returns import RETURNS, returns_for
from crazy8_env import Rules
from crazy8_env.engine.kernels.many import legal_sets
from crazy8_env.engine.state import TERMINATED, TRUNCATED, blank_games
from helpers import SMALL, any_rules


def prepared(**changes):
    return setup.prepare(Order.of(SMALL, changes))


def rolled_out(**changes):
    trainer = prepared(**changes)
    trainer.set_logger(Logger(None, []))
    _, callback = trainer._setup_learn(1, ConvertCallback(None))
    trainer.collect_rollouts(None, callback)
    return trainer


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        # Seat 0 decides at values 0.1, 0.2 and 0.4 and wins; seat 1 decides once, at 0.3, and is never asked again.
        (TERMINATED, [0.1 + 0.5 * (0.2 + 0.5 * 0.6), 0.2 + 0.5 * 0.6, -1.3, 0.6]),
        (TRUNCATED, [0.1 + 0.5 * 0.2, 0.2]),
    ],
)
def test_advantages_run_along_each_seats_own_decisions(ending, expected):
    games, episodes, row = blank_games(Rules(), 1), np.zeros(1, EPISODE), np.arange(1)
    buffer = SeatBuffer(torch.empty(8, 1), np.array([(1.0, 0.5, 1.0, 1.0, 1.0)], RETURNS), 1)
    for seat, value in [(0, 0.1), (0, 0.2), (1, 0.3), (0, 0.4)]:
        games["player"] = seat
        buffer.add(games, episodes, row, value=np.array([value]))
    games["events"], episodes["tallies"]["reward"][0, :2] = ending, [1, -1] if ending == TERMINATED else 0
    buffer.close(games, episodes, row)
    buffer.finish()
    assert buffer.returns - buffer.values == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("reward", "expected"), [("win", 0.92), ("points", 0)])
def test_an_overrated_match_is_not_worth_keeping_going(reward, expected):
    games, episodes = blank_games(Rules(target_score=100, reward=reward), 1), np.zeros(1, EPISODE)
    buffer = SeatBuffer(torch.empty(8, 1), returns_for(games, Config()), 1)
    for hand in range(2):
        games["hands_played"] = hand
        buffer.add(games, episodes, np.arange(1), value=np.array([500.0]))
    buffer.finish()
    assert buffer.returns == pytest.approx([expected])


@settings(max_examples=12)
@given(any_rules)
def test_under_any_rules_the_first_ratio_is_one_and_no_move_is_illegal(rules):
    env = vars(rules) | {"max_steps": 400}
    trainer = rolled_out(env=env, rollout=30, opponents={"self": 2, "past": 1, "plain": 1, "rulebook": 1})
    batch = next(trainer.buffer.get())
    _, log_prob, _ = trainer.policy.evaluate_actions(batch.observations, batch.actions, batch.action_masks)
    assert torch.allclose(log_prob, batch.old_log_prob, atol=1e-5)
    assert batch.action_masks.gather(1, batch.actions[:, None]).all() and (batch.action_masks.sum(1) > 1).all()


def test_a_plain_opponent_never_draws_by_choice():
    runner = rolled_out(rollout=30, opponents={"plain": 1}).runner
    tallies, theirs = runner.episodes["tallies"][:, :2], runner.episodes["occupants"][:, :2] != 0
    assert tallies["free_draws"][theirs].sum() > 50 and tallies["chosen_draws"][~theirs].any()
    assert not tallies["chosen_draws"][theirs].any()


def test_a_sample_favours_surprises_and_keeps_each_decisions_mean_weight():
    advantages = np.array([0, 0.01, -0.05, 0.1, -0.1, 0.3, 2, -1.5] * 2, np.float32)
    buffer = SeatBuffer(torch.empty(16, 1), np.zeros(1, RETURNS), 1)
    picks, totals = np.zeros(16), np.zeros(16)
    for seed in range(4000):
        buffer.reset(np.random.default_rng(seed))
        buffer.decisions["advantage"], buffer.trained = advantages, np.arange(16)
        buffer.keep_surprises(4)
        np.add.at(picks, buffer.trained, 1)
        np.add.at(totals, buffer.trained, buffer.decisions["advantage"][buffer.trained] / 4)
    assert picks.sum() == 4 * 4000 and picks[6] > 10 * picks[0] > 0
    assert totals / 4000 == pytest.approx(advantages / 16, rel=0.2)


def test_opponents_get_their_shares_and_the_learner_every_seat():
    runner = prepared(env={"num_players": 4}, opponents={"self": 1, "greedy": 3}).runner
    learner = runner.episodes["occupants"][:, :4] == 0
    assert learner.all(1).sum() == 16 and learner[16:].sum(0).tolist() == [12] * 4


def test_threads_change_neither_the_features_nor_the_moves():
    def played(threads):
        trainer = prepared(games=9000, rollout=4, opponents={"greedy": 1}, threads=threads)
        (runner := trainer.runner).reset()
        rows = runner.waiting_for(0)
        legal_sets(runner.games, rows, legal := np.empty(len(rows), np.int64))
        inputs, _ = trainer.network.read(runner.games, rows, legal, hidden=True)
        runner.play(rows, np.log2(legal & -legal).astype(np.int64))
        return inputs[:, : trainer.network.features.hidden.stop].numpy(), *runner.snapshot().values()

    assert all(map(np.array_equal, played(2), played(1), strict=True))


@pytest.mark.parametrize(
    ("changes", "reluctant"),
    [
        ({}, False),
        ({"draw_reluctance": 4}, True),
        ({"env.rules": "countdown"}, True),
        ({"env.rules": "house"}, False),
    ],
)
def test_a_new_network_seldom_draws_if_asked_or_in_countdown(changes, reluctant):
    tallies = rolled_out(rollout=30, **changes).runner.episodes["tallies"]
    share = tallies["chosen_draws"].sum() / tallies["free_draws"].sum()
    assert share < 0.07 if reluctant else share > 0.2


def test_only_games_with_a_reshuffle_are_discounted_unless_the_config_says():
    mixed = {"also": [{"rules": "house"}]}
    assert prepared(**mixed).buffer._returns["gamma"][:2].tolist() == pytest.approx([1, 0.99])
    assert prepared(gamma=0.5, **mixed).buffer._returns["gamma"][:2].tolist() == [0.5, 0.5]


def test_each_game_draws_its_rules_from_its_family():
    drawn = {"rules": ["pagat", "house"], "num_players": [3, 4], "reward": "points"}
    rules = prepared(games=300, rollout=30, also=[drawn, {"rules": "any"}]).runner.games["rules"]
    assert len(np.unique(rules[0::3])) == 1 and len(np.unique(rules[1::3])) == 4 and len(np.unique(rules[2::3])) > 90
    assert rules[1::3]["point_rewards"].all() and rules[2::3]["num_players"].max() > 10


def test_only_the_critic_reads_hidden_cards():
    trainer = rolled_out()
    batch = next(trainer.buffer.get())
    blinded = batch.observations.clone()
    blinded[:, trainer.network.features.hidden] = 0
    moves, values = trainer.network(batch.observations, batch.action_masks)
    blind_moves, blind_values = trainer.network(blinded, batch.action_masks)
    assert torch.equal(moves, blind_moves) and not torch.equal(values, blind_values)


def test_a_snapshot_with_impossible_games_is_refused():
    trainer = rolled_out()
    snapshot = trainer.snapshot()
    snapshot["worker/0/games.stock_size"][3] = 120
    with pytest.raises(ValueError, match="game 3"):
        trainer.restore(snapshot)
