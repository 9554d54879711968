"""Processes for users' agents. None holds two agents, so they share no module, generator or working folder."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from crazy8_agents.arena.host import FAILURE, HEARTBEAT, NO_STATE, STILL_PLAYING, Recipe, Traits, serve
from crazy8_agents.players.player import UNSTARTED, Player, Turns

DEFAULT_TIME_LIMIT = 600.0
_LEAST_TIME_TO_BUILD = 60.0  # imports alone may take many seconds
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}


class AgentProcess:
    """Our end of a `Host`. Unlike multiprocessing, loky neither forks nor runs the user's script again."""

    traits: Traits

    def __init__(self, recipe: Recipe) -> None:
        from loky.backend import get_context

        self.recipe, context = recipe, get_context("loky")
        self.time_limit = recipe.time_limit or DEFAULT_TIME_LIMIT
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=serve, args=(theirs, recipe), env=_ENVIRONMENT)
        self._process.start()
        theirs.close()

    def prepare(self) -> None:
        self._request(None, "warm_up")
        self.traits = self.ask_patiently("build")
        self.ask("rehearse")

    def ask(self, method: str, *arguments: Any) -> Any:
        return self._request(self.time_limit, method, *arguments)

    def ask_patiently(self, method: str) -> Any:
        """For a request that may build the agent."""
        return self._request(max(self.time_limit, _LEAST_TIME_TO_BUILD), method)

    def dismiss(self) -> None:
        """Have an idle process leave as a program does, closing its files."""
        self._connection.close()

    def end(self, patience: float = 0) -> None:
        self._process.join(patience)
        self._process.terminate()
        self._process.join(5)

    def _request(self, seconds: float | None, method: str, *arguments: Any) -> Any:
        name, kind, content = self.recipe.name, STILL_PLAYING, None
        try:
            self._connection.send((method, arguments))
            while kind == STILL_PLAYING:
                if not self._connection.poll(seconds and seconds + HEARTBEAT):
                    raise ValueError(f"{name} gave no answer in {seconds:g} s; --time-limit allows it longer")
                kind, content = self._connection.recv()
        except EOFError, ConnectionError:
            self._process.join(5)
            raise ValueError(f"{name} ended its process, with exit status {self._process.exitcode}") from None
        if kind == FAILURE:
            raise content  # type: ignore[misc]
        return content


class RemotePlayer(Player):
    """The agent in a process, for one job."""

    def __init__(self, process: AgentProcess) -> None:
        super().__init__(process.recipe.rules)
        traits, self._process = process.traits, process
        self.strategy, self.history, self.stateful = traits.strategy, traits.history, traits.stateful
        self.seconds = 0.0  # of that process's time
        self.first_error: str | None = None
        process.ask_patiently("begin_job")

    def choose(self, turns: Turns) -> np.ndarray:
        states = turns.states
        places = None if states is None else np.array([NO_STATE if each is UNSTARTED else each for each in states])
        answer = self._process.ask("choose", turns.games.tobytes(), turns.legal, turns.history, places)
        actions, places, seconds, self.first_error = answer
        self.seconds += seconds
        if states is not None:
            states[:] = places
        return actions


class Processes:
    """Starts them as they are needed, and keeps the ``most_idle`` that were used last."""

    def __init__(self, most_idle: int) -> None:
        self._most_idle = most_idle
        self._idle: list[AgentProcess] = []
        self._busy: set[AgentProcess] = set()
        self._lock, self._closed = threading.Lock(), False

    @contextmanager
    def borrowed(self, recipe: Recipe) -> Iterator[AgentProcess]:
        with self._lock:
            if self._closed:
                raise InterruptedError("the tournament has stopped")
            ready = next((each for each in self._idle if each.recipe.key == recipe.key), None)
            if ready:
                self._idle.remove(ready)
            self._busy.add(process := ready or AgentProcess(recipe))
        try:
            if not ready:
                process.prepare()
            yield process
        except BaseException:
            process.end()
            raise
        finally:
            with self._lock:
                self._busy.discard(process)
        with self._lock:
            self._idle.append(process)
            surplus = self._take_idle(beyond=0 if self._closed else self._most_idle)
        _retire(surplus)

    def close(self) -> None:
        with self._lock:
            self._closed, busy, idle = True, list(self._busy), self._take_idle(beyond=0)
        for process in busy:
            process.end()
        _retire(idle)

    def _take_idle(self, beyond: int) -> list[AgentProcess]:
        surplus = max(len(self._idle) - beyond, 0)
        oldest, self._idle = self._idle[:surplus], self._idle[surplus:]
        return oldest


def _retire(processes: list[AgentProcess]) -> None:
    for process in processes:
        process.dismiss()
    for process in processes:
        process.end(patience=5)
