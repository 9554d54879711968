"""The compiled forward pass: from rows of features to what the built-in network makes of them."""

from typing import NamedTuple

import numpy as np

from crazy8_agents.players.neural.features.blocks import MAX_MOVES, ONE
from crazy8_agents.players.neural.network import NEVER
from crazy8_agents.players.neural.operations import Batch, Layer
from crazy8_agents.players.neural.tiles import LANES, on_cache_lines
from crazy8_agents.players.neural.wiring import Layers, believe, judge, read_positions, score_moves
from crazy8_env.engine.jit.bits import count
from crazy8_env.engine.jit.compiler import compiled, kernel
from crazy8_env.engine.state import record

SPANS = record(position="i8", hidden="i8", hidden_width="i8", moves="i8", move_width="i8")
"""Where a row's parts lie: the position's end, the hidden part's start and width, and the same for the slots."""

_BLOCK = 32  # positions that go through each layer together


class Workspace(NamedTuple):
    """What one thread needs for a block of positions."""

    layers: Layers  # each with room for its outputs
    positions: np.ndarray  # the three kinds of features, as floats
    hidden: np.ndarray
    moves: np.ndarray
    rows: np.ndarray  # for each move, its position


def workspace_for(tiled: Layers) -> Workspace:
    def with_room(layer: Layer, size: int = _BLOCK) -> Layer:
        return layer._replace(outputs=on_cache_lines((size, *layer.bias.shape)))

    def inputs_of(layer: Layer, size: int = _BLOCK) -> np.ndarray:
        return np.zeros((size, len(layer.weight), LANES), np.float32)

    (trunk, move, *others), most_moves = tiled, _BLOCK * MAX_MOVES
    return Workspace(
        layers=Layers(tuple(map(with_room, trunk)), with_room(move, most_moves), *map(with_room, others)),
        positions=inputs_of(trunk[0]),
        hidden=inputs_of(tiled.hidden),
        moves=inputs_of(move, most_moves),
        rows=np.empty(most_moves, np.int64),
    )


@kernel
def forward(
    first: int,
    last: int,
    space: Workspace,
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
