"""One lineup's results, and the folder that keeps them."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from crazy8_agents.arena import jobs
from crazy8_agents.arena.entrants import Entrant
from crazy8_agents.arena.jobs import Outcome
from crazy8_agents.arena.match import TOTALS
from crazy8_agents.arena.notable import NotableGame, most_notable
from crazy8_agents.arena.statistics import block_sizes
from crazy8_env.cards import RANK_POINTS
from crazy8_env.engine.jit.compiler import source_digest
from crazy8_env.rules import ENV_VERSION, Rules
from crazy8_env.support.files import read_versioned, write_whole

LEAST_STAKE = float(max(RANK_POINTS))


class LineupResult(BaseModel):
    """Each list has an entry for each agent in the lineup, in order of identity."""

    format: str = "crazy8-results"
    version: int = 1
    env_version: int = ENV_VERSION
    wins: list[list[float]]  # by block of deals
    points: list[list[float]] = []  # likewise
    stake: float = LEAST_STAKE  # the most points that a seat won or lost in one game, or those of one eight
    first_job: str = ""  # a hash of how its games went
    totals: list[dict[str, float]]
    errors: list[str | None]
    notable: list[NotableGame] = []  # a few for each agent

    @classmethod
    def of(cls, outcomes: Iterable[Outcome], agents: int, deals: int) -> LineupResult:
        blocks, done, stake, first_job = len(block_sizes(deals)), 0, LEAST_STAKE, ""
        wins, points, totals = np.zeros((agents, blocks)), np.zeros((agents, blocks)), np.zeros(agents, TOTALS)
        errors: list[str | None] = [None] * agents
        notable: list[NotableGame] = []
        for outcome in outcomes:
            notable = most_notable(notable + outcome.notable)
            block = np.arange(done, done + len(outcome.by_deal)) % blocks
            done += len(block)
            wins += [np.bincount(block, column, blocks) for column in outcome.by_deal["wins"].T]
            points += [np.bincount(block, column, blocks) for column in outcome.by_deal["points"].T]
            stake, first_job = max(stake, outcome.by_deal["stake"].max()), first_job or digest(outcome)
            totals.view(float)[:] += outcome.totals.view(float)
            errors = [old or new for old, new in zip(errors, outcome.errors, strict=True)]
        named = [dict(zip(TOTALS.names or (), row, strict=True)) for row in totals.tolist()]
        sums: dict[str, Any] = {"wins": wins.tolist(), "points": points.tolist(), "totals": named}
        return cls(**sums, stake=stake, first_job=first_job, errors=errors, notable=notable)


def digest(outcome: Outcome) -> str:
    return hashlib.sha256(outcome.by_deal.tobytes() + outcome.totals["moves"].tobytes()).hexdigest()[:32]


class Store:
    """One file a lineup, named by a hash of all that its results are known to depend on.

    Where an agent has no fingerprint, that is not everything, and the file lasts only until its command has finished.
    """

    def __init__(self, folder: Path, rules: Rules, seed: int, deals: int) -> None:
        self._folder = folder / "results"
        self._setting = [ENV_VERSION, source_digest(jobs.__name__), asdict(rules), seed, deals]
        self._blocks = len(block_sizes(deals))
        self._folder.mkdir(parents=True, exist_ok=True)

    def get(self, seated: Sequence[Entrant]) -> LineupResult | None:
        if not (path := self._path(seated)).exists():
            return None
        try:
            result, agents = read_versioned(path, LineupResult, 2**20), len({entrant.identity for entrant in seated})
            shapes = {np.shape(result.wins), np.shape(result.points)}
            if shapes != {(agents, self._blocks)} or {len(result.totals), len(result.errors)} != {agents}:
                raise ValueError(f"{path} does not fit its lineup")
        except ValueError as error:
            raise ValueError(f"{error}; delete it to play that lineup again") from None
        return result

    def put(self, seated: Sequence[Entrant], result: LineupResult) -> None:
        """Forfeits are not kept: their cause may pass, and the next command may not allow them."""
        if not any(result.errors):
            write_whole(self._path(seated), json.dumps(result.model_dump()))

    def finish(self, seated: Sequence[Entrant]) -> None:
        if not are_identified(seated):
            self._path(seated).unlink(missing_ok=True)

    def _path(self, seated: Sequence[Entrant]) -> Path:
        key = json.dumps([*self._setting, sorted(entrant.identity for entrant in seated)])
        name = f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
        return self._folder / (name if are_identified(seated) else f"unfinished-{name}")


def are_identified(entrants: Sequence[Entrant]) -> bool:
    return all(entrant.identified for entrant in entrants)
