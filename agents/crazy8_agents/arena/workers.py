"""Spreading jobs over this machine's cores, or over a Ray cluster."""

import atexit
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from typing import Any, Self

from crazy8_agents.arena.entrants import Entrant
from crazy8_agents.arena.jobs import Job, Outcome
from crazy8_agents.arena.processes import Processes
from crazy8_agents.arena.seeding import one_torch_thread
from crazy8_agents.cluster import tasks
from crazy8_agents.loading.parcels import pack, unpack
from crazy8_env.support.checks import whole_number
from crazy8_env.support.cores import usable_cores

Waiting = Callable[[], Outcome]
_SECONDS_TO_JUDGE, _SECONDS_WORTH_SPREADING = 0.3, 3.0


class Threads:
    """Each thread plays a job at a time, and asks users' agents in processes of their own. Close it to end those."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = usable_cores() if threads is None else whole_number("threads", threads, 1, 1024)
        self.processes = Processes(most_idle=max(16, 4 * self.threads))
        self._stopped = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self.processes.close()

    def run(self, jobs: Iterable[Job], deals: int) -> Generator[Outcome]:
        """Each job's outcome, in order. They hold this many ``deals`` in all."""
        pool = ThreadPoolExecutor(self.threads)
        started, played, spread = time.monotonic(), 0, False

        def start(job: Job) -> Waiting | None:
            needs_processes = any(entrant.recipe for entrant in job.entrants)
            if self.threads == 1 or _bound_to_caller(job) or (needs_processes and not spread):
                return None
            return pool.submit(job.run, self.processes, self._stopped).result

        try:
            with one_torch_thread():
                for outcome in self._in_order(jobs, start, 4 * self.threads):
                    yield outcome
                    # More processes take seconds to start, which only a long tournament repays.
                    played, seconds = played + len(outcome.by_deal), time.monotonic() - started
                    left = seconds * (deals - played) / played
                    spread |= seconds > _SECONDS_TO_JUDGE and left > _SECONDS_WORTH_SPREADING
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _in_order(self, jobs: Iterable[Job], start: Callable[[Job], Waiting | None], ahead: int) -> Iterator[Outcome]:
        """``start`` sets a job going and returns a function that waits for it, or None to have it played here."""
        running: deque[Waiting] = deque()
        for job in jobs:
            waiting = start(job)
            while running and (waiting is None or len(running) >= ahead):
                yield running.popleft()()
            if waiting is None:
                yield job.run(self.processes, self._stopped, on_callers_thread=True)
            else:
                running.append(waiting)
        while running:
            yield running.popleft()()


class RayWorkers(Threads):
    """Jobs as tasks on the cluster that has been joined. Each entrant is sent once, a user's with its code."""

    def run(self, jobs: Iterable[Job], deals: int) -> Generator[Outcome]:
        sent: dict[str, Any] = {}

        def start(job: Job) -> Waiting | None:
            for entrant in job.entrants:
                if entrant.identity not in sent:
                    sent[entrant.identity] = self._send(entrant)
            parcels = [sent[entrant.identity] for entrant in job.entrants]
            if any(parcel is None for parcel in parcels):
                return None
            return tasks.start(partial(_play_job, replace(job, entrants=())), *parcels)

        with one_torch_thread():
            yield from self._in_order(jobs, start, 4 * tasks.cores())

    def _send(self, entrant: Entrant) -> Any:
        if entrant.built_in:
            return tasks.share(pack(entrant, []))
        recipe = entrant.recipe
        if recipe and recipe.parcel is None:  # a node need have neither the class's file nor its weights
            with self.processes.borrowed(recipe) as process:
                parcel, import_path = process.ask("parcel")
            recipe = replace(recipe, parcel=parcel, import_path=import_path)
        if recipe is None or recipe.parcel is None:
            logging.getLogger("crazy8").warning(
                "crazy8: %s cannot be pickled, so it plays on this machine", entrant.name
            )
            return None
        return tasks.share(pack(replace(entrant, agent=None, recipe=recipe), []))


def _bound_to_caller(job: Job) -> bool:
    """A user's agent that has no other process need not be safe on any other thread."""
    return any(not entrant.built_in and entrant.recipe is None for entrant in job.entrants)


def _play_job(job: Job, *parcels: bytes) -> Outcome:
    job = replace(job, entrants=[unpack(parcel) for parcel in parcels])
    with one_torch_thread():
        return job.run(_processes_of_this_worker(), threading.Event())


@cache
def _processes_of_this_worker() -> Processes:
    processes = Processes(most_idle=8)
    atexit.register(processes.close)
    return processes
