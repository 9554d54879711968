"""Random numbers (SplitMix64), from the ``rng`` field of whichever record is passed."""

from typing import Any

import numpy as np

from crazy8_env.engine.jit.compiler import inlined

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@inlined
def _mix(z: Any) -> Any:
    z = (z ^ z >> np.uint64(30)) * _FIRST
    z = (z ^ z >> np.uint64(27)) * _SECOND
    return z ^ z >> np.uint64(31)


@inlined
def branch(seed: Any, index: int) -> Any:
    """A seed that has nothing in common with ``seed`` or its other branches."""
    return _mix(_mix(np.uint64(seed) + _GOLDEN) ^ np.uint64(index) * _GOLDEN)


@inlined
def random_bits(rng: Any) -> Any:
    """Sixty-four random bits."""
    rng.rng += _GOLDEN
    return _mix(rng.rng)


@inlined
def below(rng: Any, limit: int) -> Any:
    """A whole number from 0 to ``limit - 1``, uniform to within 2**-48 for limits up to 2**16."""
    return np.int64((random_bits(rng) >> np.uint64(16)) * np.uint64(limit) >> np.uint64(48))


@inlined
def uniform(rng: Any) -> float:
    """A number from 0 up to 1."""
    return (random_bits(rng) >> np.uint64(11)) / 2.0**53


@inlined
def shuffle(rng: Any, items: Any, size: int) -> None:
    for last in range(size - 1, 0, -1):
        other = below(rng, last + 1)
        items[last], items[other] = items[other], items[last]
