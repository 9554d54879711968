"""Calling code that users wrote. Its errors keep their tracebacks, where ours are printed as one line."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_NOTE = "This was raised by "


@contextmanager
def user_code(name: str) -> Iterator[None]:
    """Note on any error in this block whose code raised it."""
    try:
        try:
            yield
        except SystemExit as error:
            raise RuntimeError(f"it asked Python to exit with {error.code!r}") from error
    except Exception as error:
        error.add_note(f"{_NOTE}{name}.")
        raise


def is_from_user_code(error: BaseException) -> bool:
    return any(note.startswith(_NOTE) for note in getattr(error, "__notes__", ()))


def check_signature(function: Callable[..., Any], name: str, *parameters: str) -> None:
    """Refuse a function or class that cannot be called with one argument for each of ``parameters``."""
    try:
        signature = inspect.signature(function, annotation_format=Format.STRING)  # a hint may name what is not imported
    except ValueError:  # built in another language
        return
    except TypeError:
        raise ValueError(f"{name} must be callable as {name}({', '.join(parameters)})") from None
    try:
        signature.bind(*parameters)
    except TypeError:
        found = signature.format(quote_annotation_strings=False)
        raise ValueError(f"{name} must take ({', '.join(parameters)}), not {found}") from None
