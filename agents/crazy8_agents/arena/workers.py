"""Spreading deals over cores. Jobs are cut the same way on any machine, so results never depend on who plays them."""

import random
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from crazy8_agents.arena.match import Match
from crazy8_agents.players.external import ExternalPlayer, as_player
from crazy8_agents.players.player import Player
from crazy8_env.engine.state import seed_from
from crazy8_env.game import Opening
from crazy8_env.replay import MAX_ACTIONS, Replay
from crazy8_env.rules import Rules
from crazy8_env.support.checks import whole_number
from crazy8_env.support.threads import usable_cores

_LOG_BYTES = 2**27


class Outcome(NamedTuple):
    wins: np.ndarray  # [deals, agents]
    totals: np.ndarray  # [agents]
    errors: list[str | None]


@dataclass(frozen=True)
class Job:
    """Some deals at one table. ``lineup`` indexes ``agents``."""

    rules: Rules
    agents: Sequence[Any]
    lineup: Sequence[int]
    seed: int
    deals: range

    @property
    def has_guests(self) -> bool:
        return not all(isinstance(agent, Player) for agent in self.agents)

    @contextmanager
    def match(self) -> Iterator[Match]:
        players = [as_player(agent, self.rules, forfeits=True) for agent in self.agents]
        with _seeded_globals(self):
            yield Match(self.rules, players, self.lineup, seed_from(self.seed, "evaluate"))

    def run(self) -> Outcome:
        with self.match() as match:
            wins, totals = match.play(self.deals)
        return Outcome(wins, totals, [p.first_error if isinstance(p, ExternalPlayer) else None for p in match.players])

    def replays(self, names: Sequence[str], wanted: range) -> Iterator[tuple[int, int, Replay]]:
        """The deal, rotation and replay of each game among the ``wanted`` deals."""
        with one_torch_thread(), self.match() as match:
            tables = match.run(self.deals, min(_LOG_BYTES // len(self.deals) // len(self.lineup), MAX_ACTIONS))
        for row, (game, table) in enumerate(zip(tables.games, tables.episodes, strict=True)):
            deal, rotation = divmod(row, seats := self.rules.num_players)
            if self.deals[deal] in wanted:
                if table["moves"] > tables.log.shape[1]:
                    raise ValueError(f"deal {self.deals[deal]} is too long to save: {table['moves']:,} actions")
                players = [names[occupant] for occupant in table["occupants"][:seats]]
                actions = tables.log[row, : table["moves"]].tobytes()
                opening = Opening(int(game["seed"]), seats - 1)
                yield self.deals[deal], rotation, Replay.recorded(self.rules, opening, actions, players)


def jobs(rules: Rules, agents: Sequence[Any], lineup: Sequence[int], seed: int, deals: int) -> Iterator[Job]:
    games = min(agent.games_per_job if isinstance(agent, Player) else ExternalPlayer.games_per_job for agent in agents)
    size = max(games // rules.num_players, 1)
    return (Job(rules, agents, lineup, seed, range(at, min(at + size, deals))) for at in range(0, deals, size))


class Workers(Protocol):
    def run(self, jobs: Iterable[Job]) -> Generator[Outcome, None, None]:
        """Each job's outcome, in order. Only a few jobs are started ahead of the one awaited."""


class Threads:
    """Built-in players run on ``threads`` threads. Users' agents need not be thread-safe: they run on the caller's."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = usable_cores() if threads is None else whole_number("threads", threads, 1, 1024)

    def run(self, jobs: Iterable[Job]) -> Generator[Outcome, None, None]:
        pool = ThreadPoolExecutor(self.threads)

        def start(job: Job) -> Callable[[], Outcome]:
            return job.run if job.has_guests or self.threads == 1 else pool.submit(job.run).result

        try:
            with one_torch_thread():
                yield from in_order(jobs, start, 2 * self.threads)
        finally:
            pool.shutdown(cancel_futures=True)


def in_order(jobs: Iterable[Job], start: Callable[[Job], Callable[[], Outcome]], ahead: int) -> Iterator[Outcome]:
    """``start`` sets a job going and returns a function that waits for it."""
    running: deque[Callable[[], Outcome]] = deque()
    for job in jobs:
        running.append(start(job))
        if len(running) > ahead:
            yield running.popleft()()
    while running:
        yield running.popleft()()


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Networks then add their numbers in the same order on any number of cores."""
    torch = sys.modules.get("torch")
    earlier = torch.get_num_threads() if torch else 1
    try:
        if torch:
            torch.set_num_threads(1)
        yield
    finally:
        if torch:
            torch.set_num_threads(earlier)


@contextmanager
def _seeded_globals(job: Job) -> Iterator[None]:
    """Users' agents often draw from the global generators. Seed those for the job, and put them back after it."""
    if not job.has_guests:
        yield
        return
    generators: list[Any] = [(random.seed, random.getstate, random.setstate)]
    generators.append((np.random.seed, np.random.get_state, np.random.set_state))
    if torch := sys.modules.get("torch"):
        generators.append((torch.default_generator.manual_seed, torch.get_rng_state, torch.set_rng_state))
    states = [get() for _, get, _ in generators]
    for seed, _, _ in generators:
        seed(int(seed_from(job.seed, f"globals {job.deals.start}")) >> 32)
    try:
        yield
    finally:
        for (_, _, put), state in zip(generators, states, strict=True):
            put(state)
