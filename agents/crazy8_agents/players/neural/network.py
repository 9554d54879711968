"""What players and the trainer ask of a network, whether it is the built-in one or a researcher's own."""

import os
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from crazy8_agents.players.neural.features.blocks import MAX_MOVES

NEVER = -1e8  # the score of a slot that holds no move

if hasattr(os, "register_at_fork"):  # a forked child would wait for ever for its parent's OpenMP threads
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class Network(nn.Module, ABC):
    """Reads a decision as one row of bytes, and scores its legal actions in slots, lowest id first."""

    row_width: int
    history = 0

    @abstractmethod
    def encode(
        self, games: np.ndarray, rows: np.ndarray, legal: np.ndarray, history: Any, hidden: bool, out: np.ndarray
    ) -> None:
        """Write the int8 rows of ``games[rows]``. With ``hidden``, a critic's part may show the other hands."""

    @abstractmethod
    def forward(self, rows: Tensor, slots: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities ``[B, MAX_MOVES]`` and values ``[B]``. ``slots`` marks those that hold a move."""

    @abstractmethod
    def description(self) -> dict[str, Any]:
        """What a checkpoint must say of it."""

    def evaluator(self) -> Evaluator:
        """What to play with. Make another once the weights have changed."""
        return TorchEvaluator(self)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def read(
        self,
        games: np.ndarray,
        rows: np.ndarray,
        legal: np.ndarray,
        history: np.ndarray | None = None,
        hidden: bool = False,
        out: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """The arguments of `forward` on the network's device, with the rows in ``out`` if that is given."""
        if out is None:
            out = torch.empty((len(rows), self.row_width), dtype=torch.int8, device=self.device)
        written = out if out.is_cpu else torch.empty(out.shape, dtype=torch.int8, pin_memory=True)
        self.encode(games, rows, legal, history, hidden, written.numpy())
        if not out.is_cpu:
            out.copy_(written, non_blocking=True)
        return out, torch.from_numpy(slots_of(legal)).to(out.device)


class Evaluator(ABC):
    """A network's answers about ``games[rows]``, as arrays and with no gradient. Any thread may ask."""

    @abstractmethod
    def policy(self, games: np.ndarray, rows: np.ndarray, legal: np.ndarray, history: Any = None) -> np.ndarray:
        """Log-probabilities ``[B, MAX_MOVES]``."""

    @abstractmethod
    def judge(
        self, games: np.ndarray, rows: np.ndarray, legal: np.ndarray, history: Any = None, out: Tensor | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The same, and the values of a critic that may see every hand. The network's inputs are left in ``out``."""


class TorchEvaluator(Evaluator):
    def __init__(self, network: Network) -> None:
        self._network = network

    def policy(self, games: np.ndarray, rows: np.ndarray, legal: np.ndarray, history: Any = None) -> np.ndarray:
        log_probs, _ = self._answers(*self._network.read(games, rows, legal, history))
        return log_probs

    def judge(
        self, games: np.ndarray, rows: np.ndarray, legal: np.ndarray, history: Any = None, out: Tensor | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        return self._answers(*self._network.read(games, rows, legal, history, hidden=True, out=out))

    @torch.no_grad()
    def _answers(self, rows: Tensor, slots: Tensor) -> tuple[np.ndarray, np.ndarray]:
        log_probs, values = self._network(rows, slots)
        return log_probs.cpu().numpy(), values.cpu().numpy()


def slots_of(legal: np.ndarray) -> np.ndarray:
    """Which slots hold a move, ``[B, MAX_MOVES]``, given sets of legal actions."""
    return _FIRST_SLOTS[np.bitwise_count(legal)]


_FIRST_SLOTS = np.arange(MAX_MOVES) < np.arange(MAX_MOVES + 1)[:, None]
