"""Our trainer beside stock MaskablePPO. As a script: how much sooner we reach what it reaches in five minutes."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger

import crazy8_agents
from crazy8_agents.arena.score import score
from crazy8_agents.players.neural.builtin import FeatureNetwork
from crazy8_agents.players.neural.features.observed import OBSERVABLE
from crazy8_agents.players.neural.player import NetworkPlayer
from crazy8_agents.sb3 import CrazyEightsVecEnv
from crazy8_agents.training import setup
from crazy8_agents.training.config import Config
from crazy8_agents.training.order import Order
from crazy8_agents.training.ppo.optimizer import Muon
from crazy8_env import Rules
from timing import number, rates, table, whole_command

# A stock learner sees observations only, so neither critic is shown hidden cards.
CONFIG = Config(
    opponents={"long_suit": 1}, critic_sees_hands=False, features=list(OBSERVABLE), gae_lambda=0.3, device="cpu"
)
ENTRIES = {
    "tuned": ["opponents={long_suit: 1}", "games=512", "minibatches=8", "gae_lambda=0.7", "width=64"],
    "default self-play": [],
}


class SameNetwork(MaskableActorCriticPolicy):
    """Our features, network and optimiser behind the stock policy's interface."""

    def _build(self, lr_schedule):
        self.network = FeatureNetwork(CONFIG.shape)
        self.optimizer = Muon(self.network.parameters(), lr_schedule(1), CONFIG.weight_decay, torch.float32)
        self.reader = NetworkPlayer(self.network, Rules())

    def read(self, observations):
        turns = self.reader.decode(observations.numpy(), batched=True)
        return self.network.read(turns.games, np.arange(len(turns.legal)), turns.legal)

    def judge(self, observations, masks):
        (rows, slots), masks = self.read(observations), torch.as_tensor(masks, dtype=torch.bool)
        log_probs, values = self.network(rows, slots)
        distribution = self.action_dist.proba_distribution(
            torch.zeros(masks.shape).masked_scatter(masks, log_probs[slots])
        )
        distribution.apply_masking(masks)
        return distribution, values

    def forward(self, obs, deterministic=False, action_masks=None):
        distribution, values = self.judge(obs, action_masks)
        actions = distribution.get_actions()
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(self, obs, actions, action_masks=None):
        distribution, values = self.judge(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def predict_values(self, obs):
        _, values = self.network(*self.read(obs))
        return values


def stock_ppo(policy, **settings):
    batch = CONFIG.games * CONFIG.rollout // CONFIG.minibatches
    shared = {"n_steps": CONFIG.rollout, "batch_size": batch, "n_epochs": CONFIG.epochs, "gamma": 1.0}
    return MaskablePPO(policy, CrazyEightsVecEnv(CONFIG.games, "long_suit"), seed=0, device="cpu", **shared | settings)


def compare_throughput():
    """Both count the learner's decisions that offer a choice, over the same stretch of training."""
    rows = []
    for threads in (1, 2):
        torch.set_num_threads(threads)
        same = {"gae_lambda": CONFIG.gae_lambda, "ent_coef": CONFIG.entropy, "vf_coef": CONFIG.value_weight}
        theirs, ours = stock_ppo(SameNetwork, learning_rate=CONFIG.lr, **same), setup.prepare(Order(CONFIG))
        ours.set_logger(Logger(None, []))

        def their_round(theirs=theirs):
            theirs.learn(1, reset_num_timesteps=False)
            return int((theirs.rollout_buffer.action_masks.sum(-1) > 1).sum())

        def our_round(ours=ours):
            ours.lr_schedule = lambda progress: CONFIG.lr
            return ours.learn(1, reset_num_timesteps=False).buffer.size

        slow, fast = rates({"stock": their_round, "ours": our_round}, rounds=9, seconds=0.01).values()
        rows.append((threads, number(slow), number(fast), f"{fast / slow:.2f}x"))
    table("Training, decisions/s with one network", ["threads", "stock MaskablePPO", "crazy8", "ratio"], rows)


def seconds_to_train(out, steps, settings):
    return whole_command("train", "--out", out, "--steps", steps, "checkpoints=1", "report_deals=2", *settings)[0]


def race(seconds):
    """Each of our entries trains afresh for ever more steps, until it matches what the stock run reached."""

    def win_rate(spec):
        return score(crazy8_agents.load(spec), crazy8_agents.load("long_suit"), Rules(), 10_000).win_rate

    def left():
        return max(1 - (time.perf_counter() - started) / seconds, 0)

    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        network = {"net_arch": [128, 128], "activation_fn": torch.nn.ReLU}
        tuned = {"n_epochs": 2, "gae_lambda": 0.8, "ent_coef": 0.05, "policy_kwargs": network}
        theirs = stock_ppo("MlpPolicy", learning_rate=lambda _: 4e-3 * left(), **tuned)
        theirs.learn(10**9, ConvertCallback(lambda *_: left() > 0))
        theirs.save(saved := Path(folder, "stock.zip"), exclude=["learning_rate", "lr_schedule"])
        goal = win_rate(saved)
        rows = [("stock MaskablePPO", f"{theirs.num_timesteps:,}", f"{seconds:.0f}", f"{goal:.1%}", "")]
        seconds_to_train(Path(folder, "compiled"), 1, [])
        for name, settings in ENTRIES.items():
            for steps in range(200_000, 4_000_000, 200_000):
                taken = seconds_to_train(out := Path(folder, f"{name} {steps}"), steps, settings)
                if (reached := win_rate(out)) >= goal:
                    break
            sooner = f"{seconds / taken:.1f}x" if reached >= goal else "not reached"
            rows.append((f"crazy8, {name}", f"{steps:,}", f"{taken:.1f}", f"{reached:.1%}", sooner))
    table("Time to a win rate against long_suit", ["", "steps", "seconds", "wins", "sooner"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    race(parser.parse_args().seconds)
