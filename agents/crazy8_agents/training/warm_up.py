"""Putting a second core to work on a cold cache."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from crazy8_agents.players.neural.features.blocks import Features
from crazy8_agents.players.neural.features.encode import encode, plan_of
from crazy8_env.engine.jit.compiler import is_on_disk
from crazy8_env.engine.state import GAME
from crazy8_env.support.cores import usable_cores

_COMPILE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import compile_features; compile_features()"


def compile_features() -> None:
    nothing = np.empty(0, np.int64)
    encode(0, 0, plan_of(Features()), np.empty(0, GAME), nothing, nothing, False, np.empty((0, 0), np.int8))


@contextmanager
def features_compiled_meanwhile() -> Iterator[None]:
    """Another process compiles the features into the cache, while this one imports PyTorch and compiles the games.

    Nothing waits for it: if it is late, this process compiles them too.
    """
    if is_on_disk(encode) or usable_cores() == 1:
        yield
        return
    command = [sys.executable, "-c", _COMPILE, *sys.path]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as helper:
        try:
            yield
        finally:
            helper.terminate()
