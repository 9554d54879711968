"""A researcher's own module in the trainer."""

import runpy
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import crazy8_agents
from crazy8_agents.players.neural.custom import CustomNetwork
from crazy8_agents.players.neural.player import NetworkPlayer
from crazy8_agents.training.ppo.trainer import Trainer
from crazy8_env import Game, Layout, Rules
from helpers import ROOT, SMALL, TINY, crazy8, weights_of

NET = """
import torch
from torch import nn
from crazy8_env import Layout

class Net(nn.Module):
    history = 8

    def __init__(self, rules: Rules):  # a hint need not be imported
        super().__init__()
        self.body = nn.Sequential(nn.Linear(Layout(rules).size + 32, 16), nn.BatchNorm1d(16), nn.Dropout(0.2))
        self.head, self.unused = nn.Linear(16, 60), nn.Linear(2, 2)
        self.tied = self.head

    def forward(self, seen):
        outputs = self.head(self.body(torch.cat([seen["observation"], seen["history"].flatten(1) / 50], 1)))
        return outputs[:, :59], outputs[:, 59]
"""


class Linear(nn.Module):
    def __init__(self, rules):
        super().__init__()
        self.layer = nn.Linear(Layout(rules).size, 60)

    def forward(self, observation):
        outputs = self.layer(observation["observation"])
        return outputs[:, :59], outputs[:, 59]


def test_it_plays_by_the_chances_that_the_trainer_works_out():
    Path("net.py").write_text(NET)
    player = NetworkPlayer(CustomNetwork(runpy.run_path("net.py")["Net"], Rules()), Rules())
    played = crazy8_agents.collect("random", games=3, seed=0, history=8)
    turns = player.decode({"observation": played.observation, "history": played.history}, batched=True)
    rows = np.arange(len(turns.legal))[::-2].copy()
    question = turns.games, rows, turns.legal[rows], turns.history[rows]
    expected, _ = player.evaluator.judge(*question)
    np.testing.assert_allclose(player.evaluator.policy(*question), expected, atol=1e-5)


def test_a_network_with_dropout_and_history_resumes_exactly_and_loads_only_when_named(monkeypatch):
    Path("net.py").write_text(NET)
    arguments = ["train", "--steps", 4000, "network=net.py:Net", *TINY]
    crazy8(*arguments, "--out", "whole")
    update = Trainer.train
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "train", lambda trainer: update(trainer) or signal.raise_signal(signal.SIGINT))
        crazy8(*arguments, "--out", "broken", code=130)
    crazy8("train", "--resume", "--out", "broken")
    assert weights_of("broken") == weights_of("whole")

    with pytest.raises(ValueError, match=r"load it as whole@network=net\.py:Net"):
        crazy8_agents.load("whole")
    agent, game = crazy8_agents.load("whole@network=net.py:Net"), Game(seed=0)
    seen = game.observe(0, history=20)
    logits, _ = agent.network.module(
        {"observation": torch.tensor(seen["observation"])[None], "history": torch.tensor(seen["history"])[None, -8:]}
    )
    assert agent.act(seen) == max(game.legal_actions(), key=lambda action: logits[0, action])
    with pytest.raises(ValueError, match="history=8"):
        agent.act(game.observe(0))
    with pytest.raises(ValueError, match="another network"):
        crazy8_agents.load("whole", network=Linear)


def test_a_live_class_is_trained_and_leaves_the_callers_random_numbers_alone():
    before = torch.get_rng_state()
    run = crazy8_agents.train(SMALL, network=Linear, steps=2000, progress=False)
    assert isinstance(run.agent().network.module, Linear) and torch.equal(before, torch.get_rng_state())
    assert run.config.network.endswith("test_own_network.py:Linear")


def with_forward(forward):
    return type("Faulty", (Linear,), {"forward": forward})


@pytest.mark.parametrize(
    ("network", "words"),
    [
        (with_forward(lambda self, seen: self.layer(seen["observation"])), r"\[B, 59\] and \[B\].*returned \[3, 60\]"),
        (with_forward(lambda self, seen: self.layer(seen["observation"]).split(59, 1)), r"\[3, 59\] and \[3, 1\]"),
        (with_forward(lambda self, seen: [each / 0 for each in Linear.forward(self, seen)]), "finite"),
        (with_forward(lambda self, seen: [each.detach() for each in Linear.forward(self, seen)]), "gradient"),
        (with_forward(lambda self, seen, mask: None), r"Faulty.forward must take \(observation\)"),
        (type("Faulty", (Linear,), {"__init__": lambda self: None}), r"Faulty must take \(rules\)"),
        (type("Faulty", (Linear,), {"history": 2000}), r"Faulty.history must be a whole number from 0 to 1,024"),
        (nn.Linear(2, 2), "not a Linear object"),
        (dict, "not the class dict"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_network_is_named_before_any_folder_is_made(network, words):
    with pytest.raises(ValueError, match=words):
        crazy8_agents.train(SMALL, network=network)
    assert not list(Path().iterdir())


def test_the_attention_example_trains(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["attention_network.py", "3e4"])
    runpy.run_path(path := str(ROOT / "examples/attention_network.py"), run_name="__main__")
    assert "% against long_suit" in capsys.readouterr().out and len(Path(path).read_text().splitlines()) < 80
    assert crazy8_agents.load(f"runs/attention@network={path}:AttentionNet").history == 16
