import copy
import itertools
import pickle
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from hypothesis import given, settings
from stable_baselines3.common import env_checker

import crazy8_env
from helpers import any_rules, history_rows, same, seeds

ID = "crazy8_agents:CrazyEights-v0"
pytestmark = pytest.mark.filterwarnings("ignore:an illegal action")


@pytest.mark.parametrize(
    "options", [{}, {"history": 8}, {"rules": "house", "num_players": 4, "opponents": ["random", "ppo", "greedy"]}]
)
@pytest.mark.filterwarnings("ignore:Your observation history has an unconventional shape")
def test_both_checkers_accept_it(options):
    check_env(gymnasium.make(ID, **options).unwrapped)
    env_checker.check_env(gymnasium.make(ID, **options))


def test_the_learner_gets_every_seat_and_its_own_reward():
    env, seats = gymnasium.make(ID, opponents="random", num_players=3).unwrapped, set()
    for seed in range(30):
        env.reset(seed=seed)
        *_, game = env.replay().positions()
        seat, done = game.player, False
        while not done:
            observation, reward, done, _, info = env.step(env.action_masks().argmax())
        *_, game = env.replay().positions()
        assert reward == pytest.approx(game.rewards[seat]) and not info["illegal_action"]
        assert np.array_equal(observation, game.observe(seat)["observation"])
        seats.add(seat)
    assert seats == {0, 1, 2}


def test_each_opponent_sits_equally_often_at_each_distance():
    envs = gymnasium.make_vec(ID, 6000, opponents=["random", "greedy", "long_suit"], num_players=3)
    envs.reset(seed=0)
    games = envs._games
    round_the_table = (games.seats[:, None] + np.arange(3)) % 3
    occupants = np.take_along_axis(games.runner.episodes["occupants"], round_the_table, 1)
    lineups, counts = np.unique(occupants, axis=0, return_counts=True)
    assert lineups.tolist() == [[0, *pair] for pair in itertools.permutations((1, 2, 3), 2)]
    assert counts == pytest.approx(1000, abs=120) and np.bincount(games.seats) == pytest.approx(2000, abs=150)


def test_a_game_that_ended_or_whose_opponent_raised_needs_a_reset():
    class Faulty:
        broken = False

        def act(self, observation):
            if self.broken:
                raise KeyError("no move")
            return observation["action_mask"].argmax()

    env = gymnasium.make(ID, opponents=(opponent := Faulty())).unwrapped
    env.reset(seed=0)
    env.step(58)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(52)
    env.reset(seed=0)
    opponent.broken = True
    with pytest.raises(KeyError):
        while True:
            env.step(env.action_masks().argmax())
    with pytest.raises(RuntimeError, match="reset"):
        env.step(52)


def test_an_illegal_action_forfeits_is_flagged_and_warns_once():
    env = gymnasium.make(ID)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for seed in range(3):
            env.reset(seed=seed)
            _, reward, terminated, _, info = env.step(58)
            assert (reward, terminated, info["illegal_action"]) == (-1, True, True)
    assert sum("illegal" in str(warning.message) for warning in caught) == 1


def test_a_seed_gives_the_episodes_that_it_gave_in_the_first_release():
    env, lengths = gymnasium.make(ID, opponents="random_play").unwrapped, []
    for seed in (5, None, None, None):
        env.reset(seed=seed)
        while not env.step(env.action_masks().argmax())[2]:
            pass
        lengths.append(len(env.replay().actions))
    assert lengths == [90, 95, 21, 42]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_alike_and_apart(clone):
    env = gymnasium.make(ID, history=4).unwrapped
    env.reset(seed=0)
    twin = clone(env)
    steps = [[each.step(each.action_masks().argmax()) for _ in range(3)] for each in (env, twin)]
    assert data_equivalence(*steps, exact=True)


@settings(max_examples=25)
@given(any_rules, seeds)
def test_the_history_is_the_games_own(rules, seed):
    rules = crazy8_env.Rules.of(rules, max_steps=max(min(rules.max_steps, 80), 60), num_hands=rules.num_hands and 2)
    env = gymnasium.make(ID, opponents="random_play", rules=rules, history=12).unwrapped
    observation, _ = env.reset(seed=seed)
    *_, game = env.replay().positions()
    seat = game.player
    for _ in range(12):
        assert same(game.observe(seat, 12), observation) and observation in env.observation_space
        assert np.array_equal(observation["history"], history_rows(game, seat, 12))
        if game.over:
            break
        observation, *_ = env.step(env.action_masks().argmax())
        *_, game = env.replay().positions()


def test_an_opponent_gets_its_history_and_a_state_for_each_seat_of_each_episode():
    class Counter:
        history, calls = 200, 0

        def initial_state(self):
            return 0

        def act(self, observation, moves):
            assert (observation["history"][:, 0] == 0).sum() == moves
            self.calls += 1
            return observation["action_mask"].argmax(), moves + 1

    envs = gymnasium.make_vec(ID, 3, opponents=(opponent := Counter()), num_players=3, max_steps=30)
    envs.reset(seed=0)
    endings = sum(np.sum(envs.step(envs.action_masks().argmax(1))[2:4]) for _ in range(40))
    assert endings > 5 and opponent.calls > 100


def test_async_games_run_after_the_parent_has_used_pytorchs_threads():
    program = f"""
import gymnasium, torch
torch.set_num_threads(2)
torch.ones(600, 600) @ torch.ones(600, 600) + torch.ones(600, 600)
envs = gymnasium.make_vec("{ID}", 2, vectorization_mode="async", opponents="ppo")
try:
    envs.reset_async(seed=0)
    _, info = envs.reset_wait(timeout=200)
    for _ in range(5):
        envs.step_async(info["action_mask"].argmax(1))
        *_, info = envs.step_wait(timeout=200)
finally:
    envs.close(terminate=True)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
