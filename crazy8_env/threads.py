"""Helper threads for kernels that release the GIL. They sleep when idle, so they take no core from PyTorch."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process id: a forked child inherits its parent's pool but none of the threads."""
    return ThreadPoolExecutor(usable_cores(), "crazy8")


def split(size: int, threads: int, least: int) -> list[tuple[int, int]]:
    """Even ranges that cover ``size`` items: one a thread, or fewer if each is to have ``least``."""
    parts = max(1, min(threads, size // least))
    return [(size * part // parts, size * (part + 1) // parts) for part in range(parts)]


def run_parts(kernel: Callable[..., Any], parts: Sequence[tuple[int, int]], *arguments: Any) -> list[Any]:
    """``kernel(first, last, *arguments)`` for each range, side by side."""
    if len(parts) == 1:
        return [kernel(*parts[0], *arguments)]
    others = [_pool(os.getpid()).submit(kernel, *part, *arguments) for part in parts[1:]]
    try:
        mine = kernel(*parts[0], *arguments)
    finally:
        theirs = [other.result() for other in others]
    return [mine, *theirs]
