import io
import itertools
import pickle
import warnings
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common import env_checker
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor

import crazy8_agents
import crazy8_env
from crazy8_agents.runner.single_seat import SoloGames
from crazy8_agents.sb3 import CrazyEightsVecEnv

ID = "crazy8_agents:CrazyEights-v0"
pytestmark = pytest.mark.filterwarnings("ignore:an illegal action")


@pytest.mark.parametrize(
    "options", [{}, {"rules": "house", "num_players": 4, "opponents": ["random", "ppo", "greedy"]}]
)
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
    games = SoloGames(6000, ["random", "greedy", "long_suit"], crazy8_env.Rules(num_players=3))
    games.deal(games.rows, np.random.default_rng(0))
    round_the_table = (games.seats[:, None] + np.arange(3)) % 3
    lineups, counts = np.unique(
        np.take_along_axis(games.tables.tables["occupants"], round_the_table, 1), axis=0, return_counts=True
    )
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


def test_the_vector_form_matches_the_single_one_and_keeps_final_observations():
    envs, env = gymnasium.make_vec(ID, 1, max_steps=25), gymnasium.make(ID, max_steps=25)
    assert type(envs).__name__ == "SoloVectorEnv"
    assert np.array_equal(envs.reset(seed=1)[0][0], env.reset(seed=1)[0])
    endings = set()
    for _ in range(400):
        actions = envs.action_masks().argmax(1)
        observations, *outcome, info = envs.step(actions)
        observation, *expected, _ = env.step(actions[0])
        assert [column[0] for column in outcome] == expected and observations in envs.observation_space
        if any(expected[1:]):
            assert np.array_equal(info["final_obs"][0], observation)
            endings.add(tuple(expected[1:]))
            observation, _ = env.reset()
        assert np.array_equal(observations[0], observation)
    assert len(endings) == 2


def rollout(envs):
    envs.seed(0)
    seen = [envs.reset()]
    for _ in range(80):
        observations, rewards, dones, infos = envs.step(get_action_masks(envs).argmax(1))
        last = [infos[row]["terminal_observation"] for row in dones.nonzero()[0]]
        seen += [observations, rewards, dones, *last, [infos[row]["TimeLimit.truncated"] for row in dones.nonzero()[0]]]
    envs.close()
    return np.concatenate([np.ravel(part) for part in seen])


def test_sb3s_vec_envs_and_ours_give_the_same_rollouts():
    def make():
        return gymnasium.make(ID, max_steps=25)

    assert np.array_equal(rollout(DummyVecEnv([make] * 2)), rollout(SubprocVecEnv([make] * 2, "fork")))
    assert np.array_equal(rollout(DummyVecEnv([make])), rollout(CrazyEightsVecEnv(1, max_steps=25)))


@pytest.mark.filterwarnings("error:an illegal action")
@pytest.mark.parametrize(
    ("make", "policy"),
    [
        (lambda: gymnasium.make(ID), {}),
        (lambda: VecMonitor(CrazyEightsVecEnv(4)), {"activation_fn": torch.nn.ReLU, "net_arch": [32, 16, 8]}),
    ],
)
def test_a_plain_maskable_ppo_trains_and_its_zip_plays_as_it_does(make, policy):
    model = MaskablePPO("MlpPolicy", make(), n_steps=64, n_epochs=1, policy_kwargs=policy, seed=0).learn(128)
    model.save("model.zip")
    batch = crazy8_env.batch_env(200)
    batch.reset(seed=0)
    step = batch.step(batch.sample_actions())
    expected, _ = model.predict(step.observation, action_masks=step.action_mask, deterministic=True)
    assert np.array_equal(crazy8_agents.load("model.zip").act_batch(step.observation), expected)
    with pytest.raises(ValueError, match="another game"):
        crazy8_agents.load("model.zip", crazy8_env.Rules(num_players=3))


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


def test_a_zip_never_runs_code():
    torch.save(Trap(), saved := io.BytesIO())
    for content in (saved.getvalue(), pickle.dumps(Trap(), 2), b""):
        with zipfile.ZipFile("model.zip", "w") as archive:
            archive.writestr("data", "{}")
            archive.writestr("policy.pth", content)
        with pytest.raises(ValueError, match=r"model\.zip"):
            crazy8_agents.load("model.zip")
    assert not Path("sprung").exists()
