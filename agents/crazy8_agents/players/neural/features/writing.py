"""Writing numbers into a row. Each call returns the next free place."""

from typing import Any

import numpy as np

from crazy8_agents.players.neural.features.blocks import ONE
from crazy8_env.engine.jit.compiler import inlined


@inlined
def put(row: np.ndarray, at: int, value: Any) -> int:
    """A flag, or a number near 1."""
    return put_ratio(row, at, value, 1)


@inlined
def put_ratio(row: np.ndarray, at: int, value: Any, unit: int) -> int:
    """``value / unit``, as far as a byte holds it, which is to just under 4."""
    row[np.uint32(at)] = min(max(np.int64(value * ONE) // unit, -127), 127)
    return at + 1


@inlined
def put_count(row: np.ndarray, at: int, number: int) -> int:
    """A count in three resolutions, because the step from none to one matters most."""
    at = put(row, at, number == 0)
    at = put_ratio(row, at, min(number, 3), 2)
    return put_ratio(row, at, number, 8)


@inlined
def put_margin(row: np.ndarray, at: int, margin: int, wide: int) -> int:
    """A difference as -1 to 1, where anything beyond ``wide`` is as good as that."""
    return put_ratio(row, at, min(max(margin, -wide), wide), wide)
