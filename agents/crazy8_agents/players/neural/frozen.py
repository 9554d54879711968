"""The built-in network's weights of one moment, run by compiled code. PyTorch's cost for each call is then gone."""

from typing import Any, NamedTuple

import numpy as np
import torch

from crazy8_agents.players.neural.features.blocks import MAX_MOVES, ONE, Features
from crazy8_agents.players.neural.features.encode import encode, plan_of
from crazy8_agents.players.neural.network import NEVER, Evaluator
from crazy8_agents.players.neural.operations import Batch, Layer
from crazy8_agents.players.neural.tiles import LANES, groups_for, in_tiles, on_cache_lines
from crazy8_agents.players.neural.wiring import Layers, believe, judge, read_positions, score_moves
from crazy8_env.engine.jit.bits import count
from crazy8_env.engine.jit.compiler import compiled, kernel
from crazy8_env.engine.jit.threads import run_parts, split
from crazy8_env.engine.state import record

NEIGHBOURS, KINDS = 3, 5  # the next player, the one after and the previous one; the four suits and the wilds
_BLOCK = 32  # positions that go through each layer together
_LEAST_FOR_A_THREAD = 48
_SPANS = record(position="i8", hidden="i8", hidden_width="i8", moves="i8", move_width="i8")
_NO_TABLE, _NO_VALUES = np.empty((0, 0), np.float32), np.empty(0, np.float32)


class _Workspace(NamedTuple):
    """What one thread needs for a block of positions."""

    layers: Layers  # each with room for its outputs
    positions: np.ndarray  # the three kinds of features, as floats
    hidden: np.ndarray
    moves: np.ndarray
    rows: np.ndarray  # for each move, its position


class FrozenNetwork(Evaluator):
    def __init__(self, layers: Layers, features: Features) -> None:
        self._features, self._plan = features, plan_of(features)
        hidden_width = layers.hidden.weight.shape[1]
        spans = features.position.stop, features.hidden.start, hidden_width, features.moves.start, features.move_width
        self._spans = np.array([spans], _SPANS)
        self._layers = Layers(tuple(map(_tiled, layers.trunk)), *map(_tiled, layers[1:]))
        self._idle: list[_Workspace] = []  # a call takes one out, so no two threads ever share it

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

    def _run(self, games: np.ndarray, rows: np.ndarray, legal: np.ndarray, encoded: Any, *outputs: np.ndarray) -> None:
        if encoded is None:
            encoded = np.empty((len(rows), self._features.row_width), np.int8)
        parts = split(len(rows), torch.get_num_threads(), _LEAST_FOR_A_THREAD)
        run_parts(self._run_part, parts, games, rows, legal, encoded, *outputs)

    def _run_part(
        self,
        first: int,
        last: int,
        games: Any,
        rows: Any,
        legal: Any,
        encoded: Any,
        log_probs: Any,
        values: Any,
        tilts: Any,
    ) -> None:
        try:
            space = self._idle.pop()
        except IndexError:
            space = self._new_workspace()
        encode(first, last, self._plan, games, rows, legal, len(values) > 0, encoded)
        _evaluate(first, last, space, self._spans, encoded, legal, log_probs, values, tilts)
        self._idle.append(space)

    def _new_workspace(self) -> _Workspace:
        def with_room(layer: Layer, size: int = _BLOCK) -> Layer:
            return layer._replace(outputs=on_cache_lines((size, *layer.bias.shape)))

        def inputs_of(layer: Layer, size: int = _BLOCK) -> np.ndarray:
            return np.zeros((size, len(layer.weight), LANES), np.float32)

        trunk, move, *others = self._layers
        moves = _BLOCK * MAX_MOVES
        layers = Layers(tuple(map(with_room, trunk)), with_room(move, moves), *map(with_room, others))
        return _Workspace(
            layers, inputs_of(trunk[0]), inputs_of(layers.hidden), inputs_of(move, moves), np.empty(moves, np.int64)
        )


def _tiled(layer: Layer) -> Layer:
    outputs = len(layer.weight)
    bias = np.zeros((groups_for(outputs), LANES), np.float32)
    if layer.bias is not None:
        bias.flat[:outputs] = layer.bias.detach().numpy()
    return Layer(in_tiles(layer.weight.detach().numpy().T), bias)


@kernel
def _evaluate(
    first: int,
    last: int,
    space: _Workspace,
    all_spans: np.ndarray,
    encoded: np.ndarray,
    legal: np.ndarray,
    log_probs: np.ndarray,
    values: np.ndarray,
    tilts: np.ndarray,
) -> None:
    """Fill a range of each of the three outputs that is not empty."""
    spans, layers = all_spans[0], space.layers
    for start in range(first, last, _BLOCK):
        size, moves = min(_BLOCK, last - start), 0
        for row in range(size):
            features = encoded[start + row]
            _as_floats(features[: spans.position], space.positions[row])
            if len(values):
                _as_floats(features[spans.hidden : spans.hidden + spans.hidden_width], space.hidden[row])
            for slot in range(count(legal[start + row])):
                at = spans.moves + slot * spans.move_width
                _as_floats(features[at : at + spans.move_width], space.moves[moves])
                space.rows[moves] = row
                moves += 1
        positions = read_positions(layers, Batch(space.positions, size))
        if len(log_probs):
            scores = score_moves(layers, positions, Batch(space.moves, moves), space.rows).numbers[:, 0, 0]
            for row in range(start, start + size):
                _log_softmax(scores[: count(legal[row])], log_probs[row])
                scores = scores[count(legal[row]) :]
        if len(values):
            judged = judge(layers, positions, Batch(space.hidden, size)).numbers
            for row in range(size):
                values[start + row] = judged[row, 0, 0]
        if len(tilts):
            believed = believe(layers, positions).numbers
            for row in range(size):
                for place in range(tilts.shape[1]):
                    tilts[start + row, place] = believed[row, 0, place]


@compiled
def _as_floats(features: np.ndarray, out: np.ndarray) -> None:
    numbers = out.flat
    for place in range(len(features)):
        numbers[place] = np.float32(features[place]) * np.float32(1 / ONE)


@compiled
def _log_softmax(scores: np.ndarray, out: np.ndarray) -> None:
    highest, total = np.float32(NEVER), np.float32(0)
    for slot in range(len(scores)):
        highest = max(highest, scores[slot])
    for slot in range(len(scores)):
        total += np.exp(scores[slot] - highest)
    offset = highest + np.log(total)
    for slot in range(len(out)):
        out[slot] = scores[slot] - offset if slot < len(scores) else NEVER
