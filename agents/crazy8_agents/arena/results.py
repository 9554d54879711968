"""One table's results, and the folder that keeps them."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from crazy8_agents.arena import match
from crazy8_agents.arena.workers import Outcome
from crazy8_env.engine.jit.compiler import source_digest
from crazy8_env.rules import ENV_VERSION, Rules
from crazy8_env.support.files import read_versioned, write_whole

MAX_BLOCKS = 500


class TableResult(BaseModel):
    """Each list has an entry for each agent at the table, in order of identity."""

    format: str = "crazy8-results"
    version: int = 1
    env_version: int = ENV_VERSION
    wins: list[list[float]]  # by block of deals
    totals: list[dict[str, float]]
    errors: list[str | None]

    @classmethod
    def of(cls, outcomes: Iterable[Outcome], agents: int, deals: int) -> "TableResult":
        """Deal ``d`` counts towards block ``d % blocks``, so that memory does not grow with the number of deals."""
        blocks, done = len(block_sizes(deals)), 0
        wins, totals = np.zeros((agents, blocks)), np.zeros(agents, match.TOTALS)
        errors: list[str | None] = [None] * agents
        for outcome in outcomes:
            block = np.arange(done, done + len(outcome.wins)) % blocks
            done += len(block)
            wins += [np.bincount(block, column, blocks) for column in outcome.wins.T]
            totals.view(float)[:] += outcome.totals.view(float)
            errors = [old or new for old, new in zip(errors, outcome.errors, strict=True)]
        named = [dict(zip(match.TOTALS.names or (), row, strict=True)) for row in totals.tolist()]
        return cls(wins=wins.tolist(), totals=named, errors=errors)


def block_sizes(deals: int) -> np.ndarray:
    blocks = min(deals, MAX_BLOCKS)
    return deals // blocks + (np.arange(blocks) < deals % blocks)


class Store:
    """One file a table, named by a hash of all that its results depend on. Without a folder nothing is kept."""

    def __init__(self, folder: Path | None, rules: Rules, seed: int, deals: int) -> None:
        self._folder = folder and folder / "results"
        self._setting = [ENV_VERSION, source_digest(match.__name__), asdict(rules), seed, deals]
        self._blocks = len(block_sizes(deals))
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)

    def get(self, identities: Sequence[str]) -> TableResult | None:
        if not self._folder or not (path := self._path(self._folder, identities)).exists():
            return None
        try:
            result = read_versioned(path, TableResult, 2**20)
            if np.shape(result.wins) != (len(set(identities)), self._blocks):
                raise ValueError(f"{path} does not fit its table")
        except ValueError as error:
            raise ValueError(f"{error}; delete it to play that table again") from None
        return result

    def put(self, identities: Sequence[str], result: TableResult) -> None:
        if self._folder:
            write_whole(self._path(self._folder, identities), json.dumps(result.model_dump()))

    def _path(self, folder: Path, identities: Sequence[str]) -> Path:
        key = json.dumps([*self._setting, sorted(identities)])
        return folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
