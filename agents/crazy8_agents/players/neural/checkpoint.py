"""Checkpoints: a folder of safetensors and JSON, so that loading one never runs code."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from crazy8_agents.players.neural.builtin import FeatureNetwork
from crazy8_agents.players.neural.card import (
    CARD,
    FIRST_FEATURES,
    TRAINER,
    WEIGHTS,
    Card,
    checkpoint_folder,
    naming_the_one_before,
    newest,
)
from crazy8_agents.players.neural.custom import CustomNetwork
from crazy8_agents.players.neural.features.blocks import Features
from crazy8_agents.players.neural.network import Network
from crazy8_env.rule_family import RuleFamily
from crazy8_env.rules import Rules
from crazy8_env.support.files import read_limited, write_whole

_MAX_TENSOR_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    card: Card

    @classmethod
    def open(cls, path: Path) -> Checkpoint:
        """From its folder, a file in it, or a run folder, whose newest checkpoint is meant."""
        if path.is_file() and path.name not in (CARD, WEIGHTS, TRAINER):
            raise ValueError(f"{path} is no part of a checkpoint; name a run folder or the folder that holds {CARD}")
        folder = path.parent if path.is_file() else newest(path) or path
        with naming_the_one_before(folder):
            if not (folder / CARD).is_file():
                raise ValueError(f"{path} holds no checkpoint ({folder / CARD} is missing)")
            return cls(folder, Card.read(folder))

    def serves(self, rules: Rules) -> bool:
        """Whether it was trained for this game and reward."""
        return any(rules in RuleFamily(options) for options in self.card.rule_sets)

    def trained_for(self) -> str:
        return " or ".join(list(dict.fromkeys(f"({RuleFamily(options)})" for options in self.card.rule_sets))[:4])

    def network(self, rules: Rules, kind: type | None = None) -> Network:
        """``kind`` is the class of a user's own network, which only the user can name."""
        with torch.random.fork_rng(devices=[]):  # leave the user's random numbers as they were
            network = self._build(rules, kind)
        self.load_into(network)
        return network.eval()

    def load_into(self, network: Network) -> None:
        weights = self.tensors(WEIGHTS)
        saved, wanted = ({name: list(w.shape) for name, w in each.items()} for each in (weights, network.state_dict()))
        for name in sorted(saved | wanted):
            if saved.get(name) != wanted.get(name):
                raise ValueError(
                    f"{self.folder / WEIGHTS} is of another network: "
                    f"its {name} is {saved.get(name, 'missing')}, and here it is {wanted.get(name, 'missing')}"
                )
        if not all(weights[name].isfinite().all() for name, _ in network.named_parameters()):
            raise ValueError(f"{self.folder / WEIGHTS} holds weights that are not finite")
        network.load_state_dict(weights, assign=network.device.type == "meta")

    def tensors(self, name: str) -> dict[str, Tensor]:
        path = self.folder / name
        with naming_the_one_before(self.folder):
            if not path.is_file():
                raise ValueError(f"{path} is missing")
            content = read_limited(path, _MAX_TENSOR_BYTES)
            if hashlib.sha256(content).hexdigest() != self.card.sha256.get(name):
                raise ValueError(f"{path} is truncated, corrupt or from another checkpoint: its checksum differs")
        try:
            tensors = safetensors.torch.load(content)
        except safetensors.SafetensorError as error:
            raise ValueError(f"{path} is no safetensors file: {error}") from None
        return dict(_from_first_layout(*each) for each in tensors.items()) if self.card.first_layout else tensors

    def _build(self, rules: Rules, kind: type | None) -> Network:
        if self.card.shape is not None:
            if kind is not None:
                raise ValueError(f"{self.folder} holds the built-in network, so it takes no network=")
            with torch.device("meta"):  # a card may ask for any size, so nothing is allocated until the weights fit
                return FeatureNetwork(self.card.shape)
        if kind is None:
            run = self.folder.parents[1] if self.folder.parent.name == "checkpoints" else self.folder
            named = run if newest(run) == self.folder else self.folder
            raise ValueError(
                f"{named} holds a user's own network, and a checkpoint runs no code by itself. "
                f"If you trust that code, load it as {named}@network={self.card.network}"
            )
        return CustomNetwork(kind, rules)


def save(run: Path, network: Network, trainer: dict[str, Tensor], steps: int, **facts: Any) -> Path:
    """Add a checkpoint to a run. Its folder gets its name only once it is whole."""
    files = {WEIGHTS: _serialised(network.state_dict()), TRAINER: _serialised(trainer)}
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    card = Card(steps=steps, sha256=digests, **network.description(), **facts)
    files[CARD] = json.dumps(card.model_dump(exclude={"first_layout"}), indent=1).encode() + b"\n"

    folder = checkpoint_folder(run, steps)
    partial = folder.with_name(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    for name, content in files.items():
        write_whole(partial / name, content)
    return partial.rename(folder)


def _serialised(tensors: dict[str, Tensor]) -> bytes:
    """Copies, because safetensors refuses tied weights."""
    copies = {name: each.to("cpu", copy=True, memory_format=torch.contiguous_format) for name, each in tensors.items()}
    return safetensors.torch.save(copies)


def _from_first_layout(name: str, tensor: Tensor) -> tuple[str, Tensor]:
    """Version 1 left one input unused before the prospects, and had other names for a runner's records."""
    if name.endswith("entry.weight") and tensor.ndim == 2:
        gap = Features(FIRST_FEATURES)["prospects"].start
        tensor = torch.cat([tensor[:, :gap], tensor[:, gap:].roll(-1, 1)], 1)
    return name.replace("/tables.", "/episodes.").replace("/dice.", "/rngs."), tensor
