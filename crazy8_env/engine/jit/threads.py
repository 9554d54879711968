"""Helper threads for kernels that release the GIL.

Waking a thread takes as long as a thousand moves. So after a job a helper watches for the next one for a moment, and
gives way to any other thread meanwhile. Then it sleeps, and takes no core from PyTorch. Jobs and answers go through
queues; what is watched is only a hint of when to look there.
"""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import numpy as np
from numba import types

from crazy8_env.engine.jit.compiler import kernel
from crazy8_env.support.cores import usable_cores

_give_way = types.ExternalFunction("SwitchToThread" if os.name == "nt" else "sched_yield", types.int32())
_PATIENCE = 200  # times that a thread gives way before it sleeps: about a tenth of a millisecond
_HEAD_START = 4  # and after it has seen a job, while the sender lets go of the GIL
_NOBODY = np.zeros(1, np.int64)


class _Job(NamedTuple):
    function: Callable[..., Any]
    part: tuple[int, int]
    arguments: tuple
    answers: SimpleQueue
    done: np.ndarray  # one count for all parts of a call


class _Helpers:
    """A ThreadPoolExecutor's futures would cost as much as stepping several hundred games."""

    def __init__(self) -> None:
        self.jobs: SimpleQueue[_Job] = SimpleQueue()
        self.calls = np.zeros(1, np.int64)
        _count_and_watch(_NOBODY, self.calls, 0, 0)  # loaded now, or a helper might hold Numba's lock at a fork
        for _ in range(max(usable_cores() - 1, 1)):
            threading.Thread(target=self._serve, name="crazy8", daemon=True).start()

    def _serve(self) -> None:
        while True:
            job = self.jobs.get()
            calls, done = self.calls.item(), job.done
            _run(job)
            del job  # or its arrays could not be used again
            _count_and_watch(done, self.calls, calls + self.jobs.empty(), _HEAD_START)


@cache
def _helpers(process: int) -> _Helpers:
    """A forked child inherits none of its parent's threads."""
    return _Helpers()


def _run(job: _Job) -> None:
    try:
        job.answers.put((job.part, job.function(*job.part, *job.arguments)))
    except BaseException as error:
        job.answers.put((job.part, error))


@kernel
def _count_and_watch(done: np.ndarray, watched: np.ndarray, goal: int, delay: int) -> None:
    """Count a part as done, now that the GIL is free. Return once ``watched`` reaches the goal, or patience ends."""
    done[0] += 1
    for _ in range(_PATIENCE):
        if watched[0] >= goal:
            break
        _give_way()
    for _ in range(delay):
        _give_way()


def split(size: int, threads: int, least: int = 1024) -> list[tuple[int, int]]:
    """Even ranges that cover ``size`` items: one a thread, or fewer if each is to have ``least``.

    The default is as many moves as repay the handing over.
    """
    if (parts := min(threads, size // least)) <= 1:
        return [(0, size)]
    return [(size * part // parts, size * (part + 1) // parts) for part in range(parts)]


def run_parts(function: Callable[..., Any], parts: Sequence[tuple[int, int]], *arguments: Any) -> list[Any]:
    """``function(first, last, *arguments)`` for each range, side by side."""
    if len(parts) == 1:
        return [function(*parts[0], *arguments)]
    helpers, done = _helpers(os.getpid()), np.zeros(1, np.int64)
    answers: SimpleQueue = SimpleQueue()
    own, *others = (_Job(function, part, arguments, answers, done) for part in parts)
    for job in others:
        helpers.jobs.put(job)
    helpers.calls[0] += 1
    _run(own)
    with suppress(Empty):  # on a busy machine a helper may not get a core for milliseconds
        while not helpers.jobs.empty():
            _run(job := helpers.jobs.get_nowait())
            job.done[0] += 1
    _count_and_watch(_NOBODY, done, len(others), 0)
    results = dict(answers.get() for _ in parts)
    for result in results.values():
        if isinstance(result, BaseException):
            raise result
    return [results[part] for part in parts]
