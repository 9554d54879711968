"""What the trainer examples share."""

import warnings

import gymnasium
import numpy as np

import crazy8_agents
import crazy8_env

ENV_ID = "crazy8_agents:CrazyEights-v0"
warnings.filterwarnings("error", "an illegal action")  # stop if a mask is ever ignored


class WithMask(gymnasium.ObservationWrapper):
    """Most trainers look for the mask in the observation, each under keys of its own."""

    def __init__(self, observation_key, mask_key):
        super().__init__(gymnasium.make(ENV_ID, opponents="random_play"))
        self.keys = observation_key, mask_key
        parts = self.env.observation_space, gymnasium.spaces.Box(0, 1, (59,), np.float32)
        self.observation_space = gymnasium.spaces.Dict(dict(zip(self.keys, parts, strict=True)))

    def observation(self, observation):
        return dict(zip(self.keys, (observation, self.unwrapped.action_masks().astype(np.float32)), strict=True))


def report(act, games=1000):
    """Print how ``act(observations, masks)`` does, taking each seat in turn."""
    for name in ("random", "long_suit"):
        batch, opponent = crazy8_env.batch_env(games), crazy8_agents.load(name, seed=0)
        step, seats, results = batch.reset(seed=0), np.arange(games) % 2, np.full(games, np.nan)
        while np.isnan(results).any():
            mine = np.asarray(act(step.observation, step.action_mask.astype(bool)))
            step = batch.step(np.where(step.player == seats, mine, opponent.act_batch(step.observation)))
            first = step.finished[np.isnan(results[step.finished])]
            results[first] = (step.rewards[first, seats[first]] + 1) / 2
        print(f"{results.mean():.1%} against {name}")
