"""A run's closing results, on deals that it has not seen."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from crazy8_agents.arena.score import Score, score
from crazy8_agents.players.player import Player
from crazy8_agents.training.config import Config
from crazy8_agents.training.run_folder import RESULTS
from crazy8_env.rules import ENV_VERSION
from crazy8_env.support.files import read_versioned, write_whole
from crazy8_env.support.names import printable

Progress = Callable[[int, int], None]
_FEW_DEALS, _MOST_DEALS = 4, 20_000


class Results(BaseModel):
    """``against`` holds, for each rival, the fields of a `Score`."""

    format: str = "crazy8-run-results"
    version: int = 1
    env_version: int = ENV_VERSION
    steps: int
    rules: dict[str, Any]
    against: dict[str, Score]

    @classmethod
    def read(cls, folder: Path) -> Results:
        return read_versioned(folder / RESULTS, cls, 2**20)

    def write(self, folder: Path) -> None:
        write_whole(folder / RESULTS, json.dumps(self.model_dump(), indent=1) + "\n")

    def rows(self) -> list[list[str]]:
        scores = {name: asdict(result) for name, result in self.against.items()}
        return table_rows("against", "deals", scores)


def closing_results(
    learner: Player, rivals: Mapping[str, Player], config: Config, steps: int, report: Progress = lambda *_: None
) -> Results:
    """``report`` is told how many rivals have been played, in thousandths, and of how many."""
    against: dict[str, Score] = {}

    def tell(done: int, total: int) -> None:
        report(1000 * len(against) + 1000 * done // total, 1000 * len(rivals))

    for name, rival in rivals.items():
        if config.report_deals:
            against[name] = score(learner, rival, config.rules, config.report_deals, 0, config.threads, tell)
        else:
            against[name] = score_within(max(config.steps // 3, 10_000), learner, rival, config, 0, tell)
    return Results(steps=steps, rules=asdict(config.rules), against=against)


def score_within(
    moves: int, learner: Player, rival: Player, config: Config, seed: int, report: Progress = lambda *_: None
) -> Score:
    """On as many deals as take about that many moves. Games run from tens to thousands, so a few are played first."""
    first = score(learner, rival, config.rules, _FEW_DEALS, seed, config.threads)
    deals = min(_FEW_DEALS * moves // first.moves, _MOST_DEALS)
    if deals < 2 * _FEW_DEALS:
        return first
    return score(learner, rival, config.rules, int(float(f"{deals:.2g}")), seed, config.threads, report)


def table_rows(heading: str, sample: str, scores: Mapping[str, Mapping[str, Any]]) -> list[list[str]]:
    """Headings, then a row for each score. ``sample`` is the key that counts what its intervals are over."""

    def with_interval(result: Mapping[str, Any], key: str, scale: int, form: str, unit: str = "") -> str:
        mean, low, high = (result[key + end] for end in ("", "_low", "_high"))
        interval = "" if low is None else f" ({scale * low:{form}} to {scale * high:{form}})"
        return f"{scale * mean:{form}}{unit}{interval}"

    rows = [[heading, "wins (95%)", "points (95%)", sample]]
    for name, result in scores.items():
        wins = with_interval(result, "win_rate", 100, ".1f", "%")
        if result["truncated"]:
            wins += f", {100 * result['truncated']:.2g}% truncated".replace("1e+02", "100")
        rows.append([printable(name), wins, with_interval(result, "mean_points", 1, "+.1f"), f"{result[sample]:,}"])
    return rows
