"""Large output arrays that are used again, but only once the caller has let go of them."""

import weakref

import numpy as np

_SMALL = 1 << 16  # bytes; below this the allocator is the quicker
_KEPT = 3


class Recycler:
    """Hands out arrays of one shape. Fresh memory costs a page fault every 4 KB, which is more than filling it does."""

    def __init__(self, shape: tuple[int, ...], dtype: type) -> None:
        self._shape, self._dtype = shape, np.dtype(dtype)
        self._small = np.prod(shape) * self._dtype.itemsize < _SMALL
        self._loans: list[tuple[np.ndarray, weakref.ref]] = []

    def __reduce__(self) -> tuple[type, tuple]:
        return Recycler, (self._shape, self._dtype)

    def take(self) -> np.ndarray:
        if self._small:
            return np.empty(self._shape, self._dtype)
        for index, (_, loan) in enumerate(self._loans):
            if loan() is None:
                memory, _ = self._loans.pop(index)
                break
        else:
            memory = np.empty(self._shape, self._dtype)
        # NumPy traces a view's base no further than a memoryview, so every view of `array` keeps `array` alive.
        array = np.asarray(memory.data)
        self._loans = [*self._loans[1 - _KEPT :], (memory, weakref.ref(array))]
        return array
