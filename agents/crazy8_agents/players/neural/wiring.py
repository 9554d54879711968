"""The built-in network's arithmetic, written once. PyTorch runs it to learn, and compiled code to play.

A trunk reads the position. Each legal move is then scored from its own features, as the trunk weighs them. The critic
adds a layer on the trunk. Only that layer is given hidden cards, so they cannot reach a move.
"""

from typing import Any, NamedTuple

from crazy8_agents.players.neural.operations import Layer, dot_rows, plus, plus_rows, relu, through
from crazy8_env.engine.jit.compiler import also_compiled


class Layers(NamedTuple):
    trunk: tuple[Layer, ...]
    move: Layer
    shift: Layer
    weigh: Layer
    critic: Layer
    hidden: Layer  # the critic's part for the hidden cards
    value: Layer
    belief: Layer


@also_compiled
def read_positions(layers: Layers, features: Any) -> Any:
    positions = relu(through(layers.trunk[0], features))  # [B, width]
    for depth in range(1, len(layers.trunk)):
        positions = plus(positions, relu(through(layers.trunk[depth], positions)))
    return positions


@also_compiled
def score_moves(layers: Layers, positions: Any, features: Any, rows: Any) -> Any:
    """``[M]``, for M moves with these ``features``, each to be made in its one of ``positions[rows]``."""
    moves = relu(plus_rows(through(layers.move, features), through(layers.shift, positions), rows))  # [M, move_width]
    return dot_rows(moves, through(layers.weigh, positions), rows)


@also_compiled
def judge(layers: Layers, positions: Any, hidden: Any) -> Any:
    """``[B, 1]``: the value of each position to the player to act."""
    return through(layers.value, relu(plus(through(layers.critic, positions), through(layers.hidden, hidden))))


@also_compiled
def believe(layers: Layers, positions: Any) -> Any:
    """``[B, neighbours * kinds]``: what it expects of the other hands."""
    return through(layers.belief, positions)
