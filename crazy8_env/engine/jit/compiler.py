"""How Python becomes machine code here: `compiled` for functions that compiled code calls, `kernel` for entry points.

Numba's disk cache notices a change only in a function's own file. A kernel's file is named by a digest of every file
of this project that its module imports, however indirectly, so that stale machine code never runs.
"""

import gc
import hashlib
import logging
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.registry import CPUDispatcher

from crazy8_env.engine.jit.parts import Part, lower_as

# Without Numba's runtime (_nrt) nothing can allocate, and no array pays for reference counts.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_IMPORT = re.compile(r"^(?:from|import) (crazy8_[\w.]+)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


def compiled[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only compiled code calls."""
    return cast(F, Part(function, **_OPTIONS))


def inlined[F: Callable[..., Any]](function: F) -> F:
    """As `compiled`, and always merged into its caller."""
    return cast(F, Part(function, forceinline=True, **_OPTIONS))


def also_compiled[F: Callable[..., Any]](function: F) -> F:
    """Leave a function as it is for Python, and let compiled code call it too."""
    compiled_form_of(function)(function)
    return function


def compiled_form_of[F: Callable[..., Any]](original: Callable[..., Any]) -> Callable[[F], F]:
    """Where compiled code calls ``original``, have it run the decorated function. Its sums may be made in any order."""

    def register(function: F) -> F:
        lower_as(original, Part(function, fastmath={"reassoc", "nsz"}, **_OPTIONS))
        return function

    return register


def kernel[F: Callable[..., Any]](function: F, nogil: bool = True) -> F:
    """Compile a function that Python calls, and keep its machine code on disk. Other threads run meanwhile."""
    dispatcher = _Kernel(function, targetoptions={"nopython": True, "nogil": nogil, **_OPTIONS})
    try:
        dispatcher._cache = _ProjectCache(function)
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        _announce()
    return cast(F, dispatcher)


def brief_kernel[F: Callable[..., Any]](function: F) -> F:
    """A `kernel` that returns sooner than another thread could make use of the time."""
    return kernel(function, nogil=False)


def entry_point[F: Callable[..., Any]](function: F, *examples: Any) -> F:
    """A kernel's machine code for arguments typed like ``examples``. Calls to it skip Numba's type checks."""
    return cast(F, cast(Any, function).compile(tuple(numba.typeof(example) for example in examples)))


def is_on_disk(function: Callable[..., Any]) -> bool:
    """Whether this kernel's present source has been compiled and kept, for any arguments."""
    kept = cast(Any, function)._cache
    return isinstance(kept, _ProjectCache) and kept.holds_any()


def source_digest(module: str) -> str:
    """A hash of a loaded module's source and that of all it imports from this project."""
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            waiting += _imports(name)
    return hashlib.sha256("".join(_source(name) for name in sorted(found)).encode()).hexdigest()


@cache
def _source(module: str) -> str:
    return Path(sys.modules[module].__file__ or "").read_text(encoding="utf-8")


@cache
def _imports(module: str) -> list[str]:
    names = []
    for package, members in _IMPORT.findall(_source(module)):
        names += [package, *(f"{package}.{member}" for member in re.findall(r"\w+", members))]
    return [name for name in names if name in sys.modules]


@cache
def _announce() -> None:
    logging.getLogger("crazy8").warning("crazy8: compiling for this machine, which takes some seconds the first time")


class _Kernel(CPUDispatcher):
    def compile(self, sig: Any) -> Any:
        """Python's collector would spend a tenth of the time on the compiler's millions of objects."""
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(sig)
        finally:
            if collecting:
                gc.enable()


class _CodeFiles(IndexDataCacheFile):
    """One file for each compiled signature, named by all that it depends on.

    Numba's own index is written apart from the code that it points to. A failed write, or two processes that
    compile at once, can leave it pointing at the wrong code.
    """

    def __init__(self, folder: str, function_name: str, digest: str) -> None:
        super().__init__(folder, function_name, digest)
        self._folder, self._function_name, self._stem = Path(folder), function_name, f"{function_name}-{digest[:16]}"

    def load(self, key: Any) -> Any:
        with suppress(OSError, EOFError, UnpicklingError):
            return self._load_data(self._name_for(key))

    def save(self, key: Any, data: Any) -> None:
        self._save_data(self._name_for(key), data)
        for path in self._folder.glob(f"{self._function_name}-*.nb[ci]"):
            if not path.name.startswith(self._stem):
                path.unlink()

    def holds_any(self) -> bool:
        return any(self._folder.glob(f"{self._stem}-*.nbc"))

    def _name_for(self, key: Any) -> str:
        build = key, sys.version, numba.__version__, numba.config.BOUNDSCHECK
        return f"{self._stem}-{hashlib.sha256(repr(build).encode()).hexdigest()[:16]}.nbc"


class _ProjectCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = self._impl.filename_base.partition("-")[0]
        self._cache_file = _CodeFiles(self._cache_path, name, source_digest(function.__module__))

    def holds_any(self) -> bool:
        return self._cache_file.holds_any()

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk only costs the next process a compile
            super().save_overload(sig, data)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first load all of its compiler's tables. Code without its runtime needs none of them to run.
        if (loaded := self._load_overload(sig, target_context)) is not None:
            return loaded
        _announce()
        target_context.refresh()
        return None
