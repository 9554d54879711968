"""A Stable-Baselines3 ``.zip`` makes its model's own moves, or is refused with the cause."""

import io
import pickle
import zipfile
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import NormalizeObservation, TransformObservation
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import A2C, DQN
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import crazy8_agents
import crazy8_env
from crazy8_agents.sb3 import CrazyEightsVecEnv

pytestmark = pytest.mark.filterwarnings("ignore:an illegal action")


def single():
    return gymnasium.make("crazy8_agents:CrazyEights-v0")


def ppo(env, policy="MlpPolicy", **policy_kwargs):
    return MaskablePPO(policy, env, n_steps=8, batch_size=8, n_epochs=1, policy_kwargs=policy_kwargs, seed=0).learn(8)


def without_last_observations(model):
    """As after ``load(path, env)``."""
    model._last_obs = None
    return model


def own_scores(model, observations):
    observations = torch.from_numpy(observations)
    with torch.no_grad():
        if isinstance(model, DQN):
            return model.q_net(observations).numpy()
        return model.policy.get_distribution(observations).distribution.logits.numpy()


@pytest.mark.parametrize(
    "train",
    [
        lambda: ppo(single()),
        lambda: ppo(VecMonitor(CrazyEightsVecEnv(4)), activation_fn=torch.nn.ReLU, net_arch=[32, 16, 8]),
        lambda: ppo(VecNormalize(CrazyEightsVecEnv(4), norm_obs=False), net_arch=[]),
        lambda: without_last_observations(ppo(single())),
        lambda: A2C("MlpPolicy", single(), seed=0).learn(10),
        lambda: DQN("MlpPolicy", single(), buffer_size=100, learning_starts=4, seed=0).learn(16),
    ],
)
def test_it_makes_the_models_own_moves(train):
    (model := train()).save("model.zip")
    data = crazy8_agents.collect("random_play", games=8, seed=0)
    expected = np.where(data.action_mask, own_scores(model, data.observation), -np.inf).argmax(1)
    assert np.array_equal(crazy8_agents.load("model.zip").act_batch(data.observation), expected)
    with pytest.raises(ValueError, match="another game"):
        crazy8_agents.load("model.zip", crazy8_env.Rules(num_players=3))


class OwnPolicy(MaskableActorCriticPolicy):
    pass


class ReLU(torch.nn.Tanh):
    pass


@pytest.mark.parametrize(
    ("train", "words"),
    [
        (lambda: ppo(VecNormalize(CrazyEightsVecEnv(4))), "VecNormalize had changed"),
        (lambda: without_last_observations(ppo(VecNormalize(CrazyEightsVecEnv(4)))), "VecNormalize had changed"),
        (lambda: ppo(NormalizeObservation(single())), "a wrapper had changed"),
        (lambda: without_last_observations(ppo(NormalizeObservation(single()))), "a wrapper had changed"),
        (lambda: ppo(TransformObservation(single(), lambda seen: 2 * seen, None)), "a wrapper had changed"),
        (lambda: ppo(single(), activation_fn=partial(torch.nn.LeakyReLU, 0.3)), "activation"),
        (lambda: ppo(single(), activation_fn=ReLU), "activation"),
        (lambda: ppo(single(), OwnPolicy), "policy class of its own"),
        (lambda: ppo(CrazyEightsVecEnv(2, history=4), "MultiInputPolicy"), "dict of observations"),
        (lambda: RecurrentPPO("MlpLstmPolicy", single(), policy_kwargs={"lstm_hidden_size": 4}), "RecurrentPPO"),
        (lambda: QRDQN("MlpPolicy", single(), buffer_size=10, policy_kwargs={"n_quantiles": 2}), "QR-DQN"),
    ],
)
def test_what_the_file_does_not_pin_down_is_refused(train, words):
    train().save("model.zip")
    with pytest.raises(ValueError, match=f"model.zip .*{words}.*enter it as a class"):
        crazy8_agents.load("model.zip")


def test_a_dqn_has_no_chances_to_sample():
    DQN("MlpPolicy", single(), buffer_size=10).save("model.zip")
    with pytest.raises(ValueError, match="DQN"):
        crazy8_agents.load("model.zip@sample=true")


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
    model = ppo(single())
    model._last_obs = Trap()
    model.save("model.zip")
    with pytest.raises(ValueError, match=r"model\.zip"):
        crazy8_agents.load("model.zip")
    assert not Path("sprung").exists()
