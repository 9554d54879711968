"""Short errors for mistyped arguments."""

import difflib
from collections.abc import Collection
from numbers import Integral
from typing import Any


def unknown(kind: str, name: object, known: Collection[str]) -> ValueError:
    """The error for a name that is not among ``known``, with the nearest one if any is near."""
    near = difflib.get_close_matches(str(name)[:60].lower(), known, n=1)
    hint = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(known)}"
    return ValueError(f"unknown {kind} {name!r:.60}; {hint}")


def one_of(kind: str, name: object, known: Collection[str]) -> str:
    """``name`` in lower case, if it is among ``known``."""
    if not isinstance(name, str) or name.strip().lower() not in known:
        raise unknown(kind, name, known)
    return name.strip().lower()


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """``value`` as a plain int, if it is a whole number from ``low`` to ``high``."""
    if type(value) is not int and isinstance(value, Integral) and not isinstance(value, bool):
        value = int(value)
    if type(value) is not int or not low <= value <= high:
        given = f"{'the text ' * isinstance(value, str)}{value!r:.60}"
        raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, not {given}")
    return value


def as_whole(value: Any) -> Any:
    """A plain int for a number that people write as 1e4, which is a float. Anything else is left for `whole_number`."""
    is_whole = value.is_integer() if isinstance(value, float) else isinstance(value, Integral)
    return int(value) if is_whole and not isinstance(value, bool) else value
