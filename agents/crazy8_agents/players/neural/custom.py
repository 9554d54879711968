"""A researcher's own ``torch.nn.Module`` as a `Network`. It reads observations, and so nothing hidden."""

import inspect
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from crazy8_agents.players.neural.network import NEVER, Evaluator, Network, TorchEvaluator, slots_of
from crazy8_agents.players.player import Turns, masks_of
from crazy8_agents.players.user_code import check_signature, user_code
from crazy8_env.batch import batch_env
from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.history import MAX_HISTORY
from crazy8_env.layout import Layout
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number

_MASK_BYTES = 60  # the mask and one more, so that each row's floats are aligned


class CustomNetwork(Network):
    """``kind(rules)`` is the user's module, and ``spec`` how a command would name its class."""

    def __init__(self, kind: Any, rules: Rules, spec: str | None = None) -> None:
        super().__init__()
        _require_module(kind)
        self.name, self.spec = kind.__name__, spec or spec_of(kind)
        check_signature(kind, self.name, "rules")
        with user_code(self.name):
            self.module = kind(rules)
        if not any(weights.requires_grad for weights in self.module.parameters()):
            raise ValueError(f"{self.name} has no parameters to train")
        check_signature(self.module.forward, f"{self.name}.forward", "observation")
        self.history = whole_number(f"{self.name}.history", getattr(self.module, "history", None) or 0, 0, MAX_HISTORY)
        self.observation_size = Layout(rules).size
        self._widths = [4 * self.observation_size, _MASK_BYTES, 4 * self.history]  # the bytes of a row's three parts
        self.row_width = sum(self._widths)
        self._rehearse(rules)

    def description(self) -> dict[str, Any]:
        return {"network": self.spec}

    def evaluator(self) -> Evaluator:
        return _DirectEvaluator(self) if self.device.type == "cpu" else super().evaluator()

    def encode(
        self, games: np.ndarray, rows: np.ndarray, legal: np.ndarray, history: Any, hidden: bool, out: np.ndarray
    ) -> None:
        seen = Turns(games, legal, history).observations(self.observation_size, rows)
        vectors, masks, events = np.split(out, np.cumsum(self._widths[:-1]), 1)
        vectors[:], masks[:, :NUM_ACTIONS] = seen["observation"].view(np.int8), seen["action_mask"]
        if self.history:
            events[:] = history.reshape(events.shape)

    def forward(self, rows: Tensor, slots: Tensor) -> tuple[Tensor, Tensor]:
        vectors, masks, events = rows.split(self._widths, 1)
        masks = masks[:, :NUM_ACTIONS]
        seen = {"observation": vectors.view(torch.float32).clone(), "action_mask": masks.clone()}
        if self.history:
            seen["history"] = events.unflatten(1, (self.history, 4)).clone()
        logits, values = self.ask_module(seen)
        scores = logits.new_full(slots.shape, NEVER).masked_scatter(slots, logits[masks.bool()])
        return scores.log_softmax(1), values

    def ask_module(self, seen: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        size = len(seen["observation"])
        with user_code(self.name):
            answer = self.module(seen)
        parts = answer if isinstance(answer, tuple | list) else [answer]
        shapes = [list(part.shape) if isinstance(part, Tensor) else type(part).__name__ for part in parts]
        if shapes != [[size, NUM_ACTIONS], [size]]:
            raise ValueError(
                f"{self.name}.forward must return (logits, value), as tensors of shapes [B, {NUM_ACTIONS}] and [B]; "
                f"for B={size} it returned {' and '.join(map(str, shapes)):.100}"
            )
        logits, values = parts
        return logits.float(), values.float()

    def _rehearse(self, rules: Rules) -> None:
        """Try it on one observation and on several, so that a wrong answer is found before any work is begun."""
        self.eval()
        for size in (3, 1):
            step = batch_env(size, rules, history=self.history).reset(seed=0)
            seen = {"observation": step.observation, "action_mask": step.action_mask, "history": step.history}
            tensors = {name: torch.tensor(part) for name, part in seen.items() if part is not None}
            with torch.enable_grad():
                logits, values = self.ask_module(tensors)
            if not (logits.requires_grad or values.requires_grad):
                raise ValueError(f"{self.name}.forward must return tensors through which a gradient can flow")
            if not (logits[torch.from_numpy(step.action_mask > 0)].isfinite().all() and values.isfinite().all()):
                raise ValueError(f"{self.name}.forward must return finite numbers, and at a first move it does not")


class _DirectEvaluator(TorchEvaluator):
    """A move that nobody learns from needs no row, and packing one takes longer than a small module does."""

    _network: CustomNetwork

    def policy(self, games: np.ndarray, rows: np.ndarray, legal: np.ndarray, history: Any = None) -> np.ndarray:
        seen = Turns(games, legal, history).observations(self._network.observation_size, rows)
        with torch.no_grad():
            logits, _ = self._network.ask_module({name: torch.from_numpy(part) for name, part in seen.items()})
        slots = slots_of(legal)
        scores = np.full(slots.shape, NEVER, np.float32)
        scores[slots] = logits.numpy(force=True)[masks_of(legal)]  # not the mask in seen, which the module may change
        return torch.from_numpy(scores).log_softmax(1).numpy()


def spec_of(kind: type) -> str:
    """How a command would name this class. One from a notebook has no file, and gets a name to fill in."""
    _require_module(kind)
    module = inspect.getmodule(kind)
    if module is not None and "." in module.__name__:
        return f"{module.__name__}:{kind.__name__}"
    file = Path(getattr(module, "__file__", None) or "FILE.py").absolute()
    return f"{file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file}:{kind.__name__}"


def _require_module(kind: Any) -> None:
    if not (inspect.isclass(kind) and issubclass(kind, nn.Module)):
        given = f"the class {kind.__name__}" if inspect.isclass(kind) else f"a {type(kind).__name__} object"
        raise ValueError(f"network must be a subclass of torch.nn.Module that is built from the rules, not {given}")
