"""Sending users' objects to another process of theirs, with the code of their classes. No parcel is ever stored."""

import functools
import io
import pickle
import sys
from annotationlib import Format, ForwardRef, get_annotations
from collections.abc import Callable, Iterable
from types import CodeType, FunctionType
from typing import Any

import cloudpickle

from crazy8_agents.loading import neighbours

_CACHED_FUNCTION = type(functools.cache(len))


def pack(content: Any, classes: Iterable[type | None]) -> bytes:
    """The code of those ``classes`` that are not installed goes along, as do the neighbours of files named in specs.

    Whatever else they import must be found where the parcel is unpacked.
    """
    modules = {sys.modules[kind.__module__] for kind in classes if kind and _is_users(kind.__module__)}
    modules.update(neighbours.private_modules())
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        _Pickler(parcel := io.BytesIO()).dump(content)
    except Exception as error:  # an object may refuse with any error that it likes
        raise ValueError(f"a live object cannot be sent to another process: {error}") from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    return parcel.getvalue()


def unpack(parcel: bytes) -> Any:
    """Its arrays are copies, and can be written to."""
    return pickle.loads(parcel)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):  # cloudpickle drops the file's name, which a traceback needs
            return _code, (*self.dispatch_table[CodeType](value), value.co_filename)
        # It also sends a function under `functools.cache` by name, even where its module goes by value.
        if isinstance(value, _CACHED_FUNCTION) and _is_users(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        # Type hints may name what only a type checker imports. Those go as text.
        if isinstance(value, ForwardRef):
            return ForwardRef, (value.__forward_arg__,)
        if isinstance(value, FunctionType) and not _has_defined_hints(value):
            annotate, value.__annotations__ = value.__annotate__, get_annotations(value, format=Format.STRING)
            try:
                return super().reducer_override(value)
            finally:
                value.__annotate__ = annotate
        return super().reducer_override(value)


def _has_defined_hints(function: FunctionType) -> bool:
    try:
        get_annotations(function)
    except Exception:  # a hint is any expression, and Python has not run it until now
        return False
    return True


def _is_users(name: str) -> bool:
    if name not in sys.modules or name in sys.builtin_module_names:  # a class made by exec claims to be a built-in
        return False
    return not neighbours.is_installed(getattr(sys.modules[name], "__file__", None) or "")


def _code(make: Callable[..., CodeType], arguments: tuple, file: str) -> CodeType:
    return make(*arguments).replace(co_filename=file)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
