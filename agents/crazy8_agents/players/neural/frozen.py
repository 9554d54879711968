"""The built-in network's weights of one moment, run by compiled code. PyTorch's cost for each call is then gone."""

from typing import Any

import numpy as np
import torch

from crazy8_agents.players.neural.features.blocks import MAX_MOVES, Features
from crazy8_agents.players.neural.features.encode import encode, plan_of
from crazy8_agents.players.neural.forward import SPANS, Workspace, forward, workspace_for
from crazy8_agents.players.neural.network import Evaluator
from crazy8_agents.players.neural.operations import Layer
from crazy8_agents.players.neural.tiles import LANES, groups_for, in_tiles
from crazy8_agents.players.neural.wiring import Layers
from crazy8_env.engine.jit.threads import run_parts, split

NEIGHBOURS, KINDS = 3, 5  # the next player, the one after and the previous one; the four suits and the wilds
_AT_ONCE, _LEAST_FOR_A_THREAD = 2048, 48  # positions
_NO_TABLE, _NO_VALUES = np.empty((0, 0), np.float32), np.empty(0, np.float32)


class FrozenNetwork(Evaluator):
    def __init__(self, layers: Layers, features: Features) -> None:
        self._row_width, self._plan = features.row_width, plan_of(features)
        hidden_width = layers.hidden.weight.shape[1]
        spans = features.position.stop, features.hidden.start, hidden_width, features.moves.start, features.move_width
        self._spans = np.array([spans], SPANS)
        self._layers = Layers(tuple(map(_tiled, layers.trunk)), *map(_tiled, layers[1:]))
        self._idle: list[Workspace] = []  # a call takes one out, so no two threads ever share it

    def policy(self, games: np.ndarray, rows: np.ndarray, legal: np.ndarray, history: Any = None) -> np.ndarray:
        log_probs = np.empty((len(rows), MAX_MOVES), np.float32)
        self._run(games, rows, legal, None, log_probs, _NO_VALUES, _NO_TABLE)
        return log_probs

    def judge(
        self, games: np.ndarray, rows: np.ndarray, legal: np.ndarray, history: Any = None, out: Any = None
    ) -> tuple[np.ndarray, np.ndarray]:
        log_probs, values = np.empty((len(rows), MAX_MOVES), np.float32), np.empty(len(rows), np.float32)
        self._run(games, rows, legal, None if out is None else out.numpy(), log_probs, values, _NO_TABLE)
        return log_probs, values

    def values(self, games: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """What the critic, which may see every hand, makes of each game for the player to act."""
        values = np.empty(len(rows), np.float32)
        self._run(games, rows, np.zeros(len(rows), np.int64), None, _NO_TABLE, values, _NO_TABLE)
        return values

    def beliefs(self, games: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """``[B, NEIGHBOURS, KINDS]``: the log of how much likelier than by chance each is to hold each kind of card."""
        tilts = np.empty((len(rows), NEIGHBOURS * KINDS), np.float32)
        self._run(games, rows, np.zeros(len(rows), np.int64), None, _NO_TABLE, _NO_VALUES, tilts)
        return tilts.reshape(len(rows), NEIGHBOURS, KINDS)

    def _run(self, games: np.ndarray, rows: np.ndarray, legal: np.ndarray, kept: Any, *outputs: np.ndarray) -> None:
        """``outputs`` are those of `forward`. The features are written to ``kept``, unless that is None."""
        for start in range(0, len(rows), _AT_ONCE):
            some = slice(start, start + _AT_ONCE)
            size = len(rows[some])
            encoded = np.empty((size, self._row_width), np.int8) if kept is None else kept[some]
            parts = split(size, torch.get_num_threads(), _LEAST_FOR_A_THREAD)
            run_parts(self._run_part, parts, games, rows[some], legal[some], encoded, [each[some] for each in outputs])

    def _run_part(self, first: int, last: int, games: Any, rows: Any, legal: Any, encoded: Any, outputs: Any) -> None:
        try:
            space = self._idle.pop()
        except IndexError:
            space = workspace_for(self._layers)
        _, values, _ = outputs
        encode(first, last, self._plan, games, rows, legal, len(values) > 0, encoded)
        forward(first, last, space, self._spans, encoded, legal, *outputs)
        self._idle.append(space)


def _tiled(layer: Layer) -> Layer:
    outputs = len(layer.weight)
    bias = np.zeros((groups_for(outputs), LANES), np.float32)
    if layer.bias is not None:
        bias.flat[:outputs] = layer.bias.detach().numpy()
    return Layer(in_tiles(layer.weight.detach().numpy().T), bias)
