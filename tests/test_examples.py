"""The examples against the real libraries: `make test-examples`."""

import re
import subprocess

import pytest

from helpers import ROOT

pytestmark = pytest.mark.slow
PYTHON = ROOT / ".venv-examples/bin/python"

ADAPTERS = """
import crazy8_env
from ray.rllib.env import PettingZooEnv as RLlibEnv
from tianshou.env import PettingZooEnv as TianshouEnv
from torchrl.envs import PettingZooWrapper

env = PettingZooWrapper(crazy8_env.env(), use_mask=True, categorical_actions=True, seed=0)
assert env.rollout(1000)["next", "done"][-1]

env, done = TianshouEnv(crazy8_env.env()), False
observation, _ = env.reset(seed=0)
while not done:
    observation, rewards, done, _, _ = env.step(list(observation["mask"]).index(True))
assert sorted(rewards) == [-1, 1]

env, done = RLlibEnv(crazy8_env.env()), {"__all__": False}
observations, _ = env.reset(seed=0)
while not done["__all__"]:
    actions = {name: seen["action_mask"].argmax() for name, seen in observations.items()}
    observations, rewards, done, _, _ = env.step(actions)
assert sorted(rewards.values()) == [-1, 1]
"""


@pytest.mark.parametrize("library", ["sb3", "torchrl", "tianshou", "rllib"])
def test_an_example_trains_with_no_illegal_move_and_ends_well_above_random(library):
    run = subprocess.run([PYTHON, ROOT / f"examples/with_{library}.py"], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    rates = {name: float(rate) for rate, name in re.findall(r"([\d.]+)% against (\w+)", run.stdout)}
    print(library, rates)
    assert rates["random"] > 60 and rates["long_suit"] > 22  # random itself wins 50% and 15%


def test_their_pettingzoo_adapters_play_whole_games():
    run = subprocess.run([PYTHON, "-c", ADAPTERS], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
