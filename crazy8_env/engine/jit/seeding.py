"""Stirring a user's seed, to the bit as NumPy's ``SeedSequence`` does, which takes longer than dealing a game."""

from typing import Any

import numpy as np

from crazy8_env.engine.jit.compiler import brief_kernel, inlined

_POOL_SIZE = 4
_WORD = 0xFFFFFFFF


def stirred(seed: int, spawn_key: bytes) -> int:
    """The first 64 bits that the sequence generates, for a seed below 2**64."""
    return _first_state(seed & _WORD, seed >> 32, spawn_key, np.empty(_POOL_SIZE, np.int64))


@brief_kernel
def _first_state(low: int, high: int, spawn_key: bytes, pool: np.ndarray) -> Any:
    factor = 0x43B0D7E5
    for place, entropy in enumerate((low, high, 0, 0)):
        pool[place], factor = _hash(entropy, factor, 0x931E8875)
    for source in range(_POOL_SIZE + len(spawn_key)):
        word: Any = pool[source] if source < _POOL_SIZE else np.int64(spawn_key[source - _POOL_SIZE])
        for place in range(_POOL_SIZE):
            if place != source:
                hashed, factor = _hash(word, factor, 0x931E8875)
                pool[place] = _folded((0xCA01F9DD * pool[place] & _WORD) - (0x4973F715 * hashed & _WORD))
    low, factor = _hash(pool[0], 0x8B51F9DD, 0x58F38DED)
    high, factor = _hash(pool[1], factor, 0x58F38DED)
    return np.uint64(high << 32 | low)


@inlined
def _hash(word: int, factor: int, growth: int) -> tuple[int, int]:
    """The hashed word, and the factor for the next."""
    following = factor * growth & _WORD
    return _folded((word ^ factor) * following), following


@inlined
def _folded(product: int) -> int:
    word = product & _WORD
    return word ^ word >> 16
