"""Making users' code repeat itself: it often draws from the global generators, and networks add in thread order."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from crazy8_agents.players.player import Player, Turns


def seed_globals(seed: int) -> None:
    """Python's, NumPy's and, if it has been imported, PyTorch's."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


@contextmanager
def globals_kept() -> Iterator[None]:
    """Put the global generators back as the caller had them."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
        yield


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Networks then add their numbers in the same order on any number of cores."""
    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        yield


class SeededPlayer(Player):
    """Seeds the global generators from the game's own luck before each answer, so that no other agent disturbs them."""

    def __init__(self, player: Player) -> None:
        super().__init__(player.rules)
        self.player = player
        self.strategy, self.history, self.stateful = player.strategy, player.history, player.stateful

    @property
    def first_error(self) -> str | None:
        return getattr(self.player, "first_error", None)

    def choose(self, turns: Turns) -> np.ndarray:
        seed_globals(int(turns.games["rng"][0]) % 2**63)
        return self.player.choose(turns)
