"""Checkpoints: a folder of safetensors and JSON, so that loading one never runs code."""

import hashlib
import json
import shutil
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from pydantic import BaseModel

from crazy8_agents.players.neural.network import Network
from crazy8_agents.training.config import Shape
from crazy8_agents.training.run_folder import checkpoint_folder, newest
from crazy8_env.rules import ENV_VERSION, Rules
from crazy8_env.support.files import read_limited, read_versioned, write_whole

FORMAT, VERSION = "crazy8-checkpoint", 1
CARD, WEIGHTS, TRAINER = "model.json", "model.safetensors", "trainer.safetensors"
_MAX_CARD_BYTES, _MAX_TENSOR_BYTES = 4 * 2**20, 4 * 2**30


class Card(BaseModel):
    """What ``model.json`` says of the tensors beside it."""

    format: str = FORMAT
    version: int = VERSION
    env_version: int = ENV_VERSION
    steps: int
    shape: Shape
    rule_sets: list[dict[str, Any]]
    command: str
    curve: list[tuple[int, float]]  # steps, and the win rate against long_suit there
    sha256: dict[str, str] = {}


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    card: Card

    @classmethod
    def open(cls, path: Path) -> "Checkpoint":
        """From its folder, a file in it, or a run folder, whose newest checkpoint is meant."""
        if path.is_file() and path.name not in (CARD, WEIGHTS, TRAINER):
            raise ValueError(f"{path} is no part of a checkpoint; name a run folder or the folder that holds {CARD}")
        folder = path.parent if path.is_file() else newest(path) or path
        if not (folder / CARD).is_file():
            raise ValueError(f"{path} holds no checkpoint ({CARD} is missing)")
        return cls(folder, read_versioned(folder / CARD, Card, _MAX_CARD_BYTES))

    def serves(self, rules: Rules) -> bool:
        """Whether it was trained for this game. The kind of reward and the step limit make no other game."""
        return any(
            replace(trained, max_steps=rules.max_steps, reward="win") == replace(rules, reward="win")
            for trained in self.rule_sets()
        )

    def rule_sets(self) -> list[Rules]:
        return [Rules.of(Rules(), **options) for options in self.card.rule_sets]

    def require(self, rules: Rules) -> None:
        if not self.serves(rules):
            trained = " or ".join(f"({rules})" for rules in self.rule_sets()[:4])
            raise ValueError(f"{self.folder} was trained under other rules: {trained}, not ({rules})")

    def network(self) -> Network:
        weights = {name: torch.tensor(array, dtype=torch.float32) for name, array in self.tensors(WEIGHTS).items()}
        with torch.device("meta"):
            network = Network(self.card.shape)
        if {name: w.shape for name, w in weights.items()} != {name: w.shape for name, w in network.named_parameters()}:
            raise ValueError(f"{self.folder / WEIGHTS} does not hold the network that {CARD} describes")
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise ValueError(f"{self.folder / WEIGHTS} holds weights that are not finite")
        network.load_state_dict(weights, assign=True)
        return network

    def tensors(self, name: str) -> dict[str, np.ndarray]:
        path = self.folder / name
        if not path.is_file():
            raise ValueError(f"{path} is missing")
        content = read_limited(path, _MAX_TENSOR_BYTES)
        if hashlib.sha256(content).hexdigest() != self.card.sha256.get(name):
            raise ValueError(f"{path} is truncated, corrupt or from another checkpoint: its checksum does not match")
        try:
            return safetensors.numpy.load(content)
        except safetensors.SafetensorError as error:
            raise ValueError(f"{path} is no safetensors file: {error}") from None


def save(
    run: Path,
    network: Network,
    trainer: dict[str, np.ndarray],
    steps: int,
    rule_sets: list[Rules],
    **facts: Any,
) -> Path:
    """Add a checkpoint to a run. Its folder gets its name only once it is whole."""
    weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    files = {WEIGHTS: safetensors.numpy.save(weights), TRAINER: safetensors.numpy.save(trainer)}
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    card = Card(steps=steps, shape=network.shape, rule_sets=list(map(asdict, rule_sets)), sha256=digests, **facts)
    files[CARD] = json.dumps(card.model_dump(), indent=1).encode() + b"\n"

    folder = checkpoint_folder(run, steps)
    partial = folder.with_name(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    for name, content in files.items():
        write_whole(partial / name, content)
    return partial.rename(folder)
