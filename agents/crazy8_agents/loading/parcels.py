"""Sending users' objects to another process of theirs, with the code of their classes. No parcel is ever stored."""

import pickle
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cloudpickle


def pack(content: Any, classes: Iterable[type | None]) -> bytes:
    """The files of those ``classes`` that are not installed go along. What they import must be found there."""
    installed = [sysconfig.get_path("purelib"), sysconfig.get_path("stdlib"), Path(__file__).parents[1]]
    modules = {sys.modules[kind.__module__] for kind in classes if kind and kind.__module__ in sys.modules}
    modules = {m for m in modules if not any(map(Path(getattr(m, "__file__", "") or "").is_relative_to, installed))}
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(content)
    except (TypeError, pickle.PicklingError) as error:
        raise ValueError(f"a live object cannot be sent to another process: {error}") from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def unpack(parcel: bytes) -> Any:
    return pickle.loads(parcel)
