"""Large output arrays that are used again, but only once the caller has let go of them."""

import weakref

import numpy as np

_SMALL = 1 << 16  # bytes; below this the allocator is the quicker
_KEPT = 3


class _Loan:
    array: weakref.ref  # the one that was last handed out over this memory

    def __init__(self, memory: memoryview) -> None:
        self.memory = memory


class Recycler:
    """Hands out arrays of one shape. Fresh memory costs a page fault every 4 KB, which is more than filling it does."""

    def __init__(self, shape: tuple[int, ...], dtype: type) -> None:
        self._shape, self._dtype = shape, np.dtype(dtype)
        self._small = np.prod(shape) * self._dtype.itemsize < _SMALL
        self._loans: list[_Loan] = []

    def __reduce__(self) -> tuple[type, tuple]:
        return Recycler, (self._shape, self._dtype)

    def take(self) -> np.ndarray:
        if self._small:
            return np.empty(self._shape, self._dtype)
        for loan in self._loans:
            if loan.array() is None:
                break
        else:
            loan = _Loan(np.empty(self._shape, self._dtype).data)
            self._loans = [*self._loans[1 - _KEPT :], loan]
        # NumPy traces a view's base no further than a memoryview, so every view of `array` keeps `array` alive.
        array = np.asarray(loan.memory)
        loan.array = weakref.ref(array)
        return array
