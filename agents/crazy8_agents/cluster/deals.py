"""A tournament's jobs as Ray tasks. They are the jobs that threads would run, so the results are the same."""

import sys
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import ray

from crazy8_agents.arena.workers import Job, Outcome, in_order, one_torch_thread
from crazy8_agents.players.player import Player


@ray.remote(max_retries=10)
def _run(job: Job, *agents: Any) -> Outcome:
    with one_torch_thread():
        return replace(job, agents=agents).run()


class RayWorkers:
    """Each agent is sent once, a user's class together with its code."""

    def __init__(self, agents: Sequence[Any]) -> None:
        for agent in agents:
            if not isinstance(agent, Player):
                ray.cloudpickle.register_pickle_by_value(sys.modules[type(agent).__module__])
        try:
            self._sent = {id(agent): ray.put(agent) for agent in agents}
        except TypeError as error:
            raise ValueError(f"an agent cannot be sent to the cluster: {str(error).splitlines()[0]}") from None

    def run(self, jobs: Iterable[Job]) -> Generator[Outcome, None, None]:
        def start(job: Job) -> Callable[[], Outcome]:
            return partial(ray.get, _run.remote(replace(job, agents=()), *(self._sent[id(a)] for a in job.agents)))

        yield from in_order(jobs, start, 4 * int(ray.cluster_resources().get("CPU", 1)))
