"""A user's Stable-Baselines3 ``MlpPolicy``, read from its ``.zip`` without unpickling any object in it.

The file holds no code and no wrappers. Wherever it shows that the moves depend on either, it is refused.
"""

import base64
import hashlib
import io
import json
import pickle
import pickletools
import re
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from crazy8_agents.players.neural.network import NEVER, slots_of
from crazy8_agents.players.neural.player import ScoringPlayer
from crazy8_agents.players.player import Turns
from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.layout import FIELDS, Layout
from crazy8_env.rules import Rules

_MAX_MEMBER_BYTES = 2**30
_ACTIVATIONS = ("Tanh", "ReLU", "LeakyReLU", "ELU", "SELU", "GELU", "SiLU", "Mish", "Sigmoid", "Softplus")
_DAMAGE = (zipfile.BadZipFile, LookupError, ValueError, RuntimeError, EOFError, AttributeError, TypeError)


class _Kind(NamedTuple):
    layers: str  # matches the names of those that lead to the actions' scores
    activation: str  # unless the file names another
    has_chances: bool


_ACTOR_CRITIC = _Kind(r"mlp_extractor\.policy_net\.\d+|action_net", "Tanh", True)
_KINDS = {  # by the module of the policy's class
    "stable_baselines3.common.policies": _ACTOR_CRITIC,
    "sb3_contrib.common.maskable.policies": _ACTOR_CRITIC,
    "stable_baselines3.dqn.policies": _Kind(r"q_net\.q_net\.\d+", "ReLU", False),
}
_OTHER_ALGORITHMS = {"sb3_contrib.common.recurrent.policies": "RecurrentPPO", "sb3_contrib.qrdqn.policies": "QR-DQN"}


class _NotInTheFileError(Exception):
    """The model's moves depend on something that its weights do not give."""


class ZipPlayer(ScoringPlayer):
    """Makes the policy's likeliest legal move or, with ``sample``, draws one from it."""

    def __init__(self, path: Path, rules: Rules, seed: int | None = None, sample: bool = False) -> None:
        super().__init__(rules, seed, sample)
        try:
            with zipfile.ZipFile(path) as archive:
                data, content = json.loads(_member(archive, "data")), _member(archive, "policy.pth")
            weights = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
            kind = _kind_of(data)
            self.network = _actor(kind, weights, data)
            inputs, outputs = next(self.network.parameters()).shape[1], self.network[-1].out_features
            self.network(torch.zeros(inputs))  # fails unless the layers fit together
            if fits := (inputs, outputs) == (self.observation_size, NUM_ACTIONS):
                _check_observations(data, Layout(rules))
        except pickle.UnpicklingError:
            raise ValueError(f"{path} holds more than weights in policy.pth, so it is not loaded") from None
        except _NotInTheFileError as error:
            raise ValueError(f"{path} {error}; enter it as a class that loads the model and calls predict") from None
        except _DAMAGE as error:
            raise ValueError(f"{path} is no readable Stable-Baselines3 MlpPolicy: {error}") from None
        if not fits:
            raise ValueError(
                f"{path} was trained for another game: it maps {inputs} inputs to {outputs} actions, "
                f"and ({rules}) needs {self.observation_size} to {NUM_ACTIONS}"
            )
        if sample and not kind.has_chances:
            raise ValueError(f"{path} is a DQN, whose values are no chances to sample from")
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


def _kind_of(data: dict[str, Any]) -> _Kind:
    module = data["policy_class"]["__module__"]
    if module in _OTHER_ALGORITHMS:
        raise _NotInTheFileError(f"is a {_OTHER_ALGORITHMS[module]} model, which only its own code can play")
    if module not in _KINDS:
        raise _NotInTheFileError(f"has a policy class of its own, from {module!r:.80}")
    if "Box" not in data["observation_space"][":type:"]:
        raise _NotInTheFileError("reads a dict of observations, and not the bare vector")
    return _KINDS[module]


def _actor(kind: _Kind, weights: dict[str, torch.Tensor], data: dict[str, Any]) -> nn.Sequential:
    """The layers follow from the weights' shapes. The activation is named in the plain text that SB3 writes."""
    options = data.get("policy_kwargs", {})
    if "features_extractor_class" in options or any("features_extractor" in name for name in weights):
        raise _NotInTheFileError("has a features extractor of its own")
    activations = {str(getattr(nn, name)): getattr(nn, name) for name in _ACTIVATIONS}
    activation = options.get("activation_fn", str(getattr(nn, kind.activation)))
    if activation not in activations:
        raise _NotInTheFileError(f"has the activation {activation!r:.100}, not a plain {', '.join(_ACTIVATIONS)}")
    layers: list[nn.Module] = []
    for name in (found[1] for key in weights if (found := re.fullmatch(rf"({kind.layers})\.weight", key))):
        outputs, inputs = weights[f"{name}.weight"].shape
        layer = nn.Linear(inputs, outputs, device="meta")
        layer.load_state_dict({key: weights[f"{name}.{key}"].float() for key in ("weight", "bias")}, assign=True)
        layers += [layer, activations[activation]()]
    return nn.Sequential(*layers[:-1])


def _check_observations(data: dict[str, Any], layout: Layout) -> None:
    """SB3 saves the last observations that the model was given. They show whether a wrapper had changed them."""
    under_vec_normalize = data.get("_last_original_obs") is not None
    if data.get("_last_obs") is None:
        changed = under_vec_normalize or "inf" in data["observation_space"]["low"]
    else:
        changed = not _are_observations(_array_bytes(data["_last_obs"][":serialized:"]), layout)
    if changed:
        wrapper = "VecNormalize" if under_vec_normalize else "a wrapper"
        raise _NotInTheFileError(f"was trained on observations that {wrapper} had changed, and does not say how")


def _array_bytes(serialized: str) -> bytes:
    """The content of a pickled array. The pickle's instructions are listed, and never carried out."""
    arguments = (argument for _, argument, _ in pickletools.genops(base64.b64decode(serialized)))
    return bytes(max((argument for argument in arguments if isinstance(argument, bytes | bytearray)), key=len))


def _are_observations(content: bytes, layout: Layout) -> bool:
    """Whether these are whole counts, with one top card and a hand of the size that they state."""
    numbers = np.frombuffer(content, np.float32)
    if len(numbers) % layout.size or not np.isfinite(numbers).all():
        return False
    vectors = numbers.reshape(-1, layout.size)
    seen = layout.unpack(vectors)
    return bool(
        all((vectors[:, layout[name]] * field.unit % 1 == 0).all() for name, field in FIELDS.items())
        and vectors.min() >= 0
        and (seen["top_rank"].sum(1) == 1).all()
        and (seen["hand"].sum(1) == seen["hand_sizes"][:, 0]).all()
    )
