"""Stopping a run cleanly on Ctrl-C or SIGTERM."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

_HEARD = b"\nStopping at the next checkpoint. Press Ctrl-C again to leave at once.\n"


class _Skip(KeyboardInterrupt):
    """Leaves work that the checkpoint does not need."""


class Interrupts:
    """The first signal is acknowledged and sets `asked`. A second raises KeyboardInterrupt."""

    def __init__(self) -> None:
        self.asked = self._skippable = False

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Only the main thread receives signals."""
        signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        earlier = {number: signal.signal(number, self._hear) for number in signals}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    @contextmanager
    def skippable(self) -> Iterator[None]:
        """A block that the first signal already ends."""
        with suppress(_Skip):
            self._skippable = True
            try:
                yield
            finally:
                self._skippable = False

    def _hear(self, *_: Any) -> None:
        if self.asked:
            raise KeyboardInterrupt
        self.asked = True
        os.write(2, _HEARD)  # the signal may have come in the middle of a buffered write
        if self._skippable:
            raise _Skip
