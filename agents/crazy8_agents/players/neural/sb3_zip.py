"""A user's Stable-Baselines3 ``MlpPolicy``, read from its ``.zip`` without unpickling any object in it."""

import hashlib
import io
import json
import pickle
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from crazy8_agents.players.neural.network import NEVER, slots_of
from crazy8_agents.players.neural.player import ScoringPlayer
from crazy8_agents.players.player import Turns
from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.rules import Rules

_MAX_MEMBER_BYTES = 2**30
_ACTIVATIONS = ("Tanh", "ReLU", "LeakyReLU", "ELU", "SELU", "GELU", "SiLU", "Mish", "Sigmoid", "Softplus")


class ZipPlayer(ScoringPlayer):
    """Makes the policy's likeliest legal move or, with ``sample``, draws one from it."""

    def __init__(self, path: Path, rules: Rules, seed: int | None = None, sample: bool = False) -> None:
        super().__init__(rules, seed, sample)
        try:
            with zipfile.ZipFile(path) as archive:
                data, content = json.loads(_member(archive, "data")), _member(archive, "policy.pth")
            weights = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
            self.network = _actor(weights, data)
            self.network(torch.zeros(next(self.network.parameters()).shape[1]))  # fails unless the layers fit together
        except pickle.UnpicklingError:
            raise ValueError(f"{path} holds more than weights in policy.pth, so it is not loaded") from None
        except (zipfile.BadZipFile, KeyError, ValueError, RuntimeError, EOFError, AttributeError, TypeError) as error:
            raise ValueError(f"{path} is no readable Stable-Baselines3 MlpPolicy: {error}") from None
        inputs, outputs = self.network[0].in_features, self.network[-1].out_features
        if (inputs, outputs) != (self.observation_size, NUM_ACTIONS):
            raise ValueError(
                f"{path} was trained for another game: it maps {inputs} inputs to {outputs} actions, "
                f"and ({rules}) needs {self.observation_size} to {NUM_ACTIONS}"
            )
        self._digest = hashlib.sha256(content + repr(self.network).encode()).hexdigest()

    @property
    def fingerprint(self) -> str:
        return f"{self._digest} {self.sample} {super().fingerprint}"

    def log_probs(self, turns: Turns) -> np.ndarray:
        seen, slots = turns.observations(self.observation_size), slots_of(turns.legal)
        with torch.inference_mode():
            scores = self.network(torch.from_numpy(seen["observation"])).numpy()
        by_slot = np.full(slots.shape, NEVER, np.float32)
        by_slot[slots] = scores[seen["action_mask"] > 0]
        return torch.from_numpy(by_slot).log_softmax(1).numpy()


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > _MAX_MEMBER_BYTES:
        raise ValueError(f"{name} is larger than the limit of 1 GB")
    return archive.read(name)


def _actor(weights: dict[str, torch.Tensor], data: dict[str, Any]) -> nn.Sequential:
    """The layers follow from the weights' shapes. The activation is named in the plain text that SB3 writes."""
    options = data.get("policy_kwargs", {})
    if "features_extractor_class" in options or any("features_extractor" in name for name in weights):
        raise ValueError("it has a features extractor of its own; enter it as a class instead")
    activation = re.findall(r"\w+", options.get("activation_fn", "Tanh"))[-1]
    if activation not in _ACTIVATIONS:
        raise ValueError(f"its activation {activation} is not one of {', '.join(_ACTIVATIONS)}")
    hidden = [
        name.removesuffix(".weight")
        for name in weights
        if re.fullmatch(r"mlp_extractor\.policy_net\.\d+\.weight", name)
    ]
    layers: list[nn.Module] = []
    for name in [*hidden, "action_net"]:
        outputs, inputs = weights[f"{name}.weight"].shape
        layer = nn.Linear(inputs, outputs, device="meta")
        layer.load_state_dict({key: weights[f"{name}.{key}"].float() for key in ("weight", "bias")}, assign=True)
        layers += [layer, getattr(nn, activation)()]
    return nn.Sequential(*layers[:-1])
