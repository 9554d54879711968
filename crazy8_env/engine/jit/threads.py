"""Helper threads for kernels that release the GIL. They sleep when idle, so they take no core from PyTorch."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from queue import SimpleQueue
from typing import Any

from crazy8_env.support.cores import usable_cores


@cache
def _helpers(process: int) -> SimpleQueue:
    """The queue that this process's helpers serve: a forked child inherits none of its parent's threads.

    A ThreadPoolExecutor's futures would cost as much as stepping several hundred games.
    """
    orders: SimpleQueue = SimpleQueue()

    def serve() -> None:
        while True:
            _run(*orders.get())

    for _ in range(max(usable_cores() - 1, 1)):
        threading.Thread(target=serve, name="crazy8", daemon=True).start()
    return orders


def _run(kernel: Callable[..., Any], part: tuple[int, int], arguments: tuple, answers: SimpleQueue) -> None:
    try:
        answers.put((part, kernel(*part, *arguments)))
    except BaseException as error:
        answers.put((part, error))


def split(size: int, threads: int, least: int = 4096) -> list[tuple[int, int]]:
    """Even ranges that cover ``size`` items: one a thread, or fewer if each is to have ``least``.

    The default is as many moves as repay the time that a thread takes to wake.
    """
    if (parts := min(threads, size // least)) <= 1:
        return [(0, size)]
    return [(size * part // parts, size * (part + 1) // parts) for part in range(parts)]


def run_parts(kernel: Callable[..., Any], parts: Sequence[tuple[int, int]], *arguments: Any) -> list[Any]:
    """``kernel(first, last, *arguments)`` for each range, side by side."""
    if len(parts) == 1:
        return [kernel(*parts[0], *arguments)]
    answers: SimpleQueue = SimpleQueue()
    for part in parts[1:]:
        _helpers(os.getpid()).put((kernel, part, arguments, answers))
    _run(kernel, parts[0], arguments, answers)
    results = dict(answers.get() for _ in parts)
    for result in results.values():
        if isinstance(result, BaseException):
            raise result
    return [results[part] for part in parts]
