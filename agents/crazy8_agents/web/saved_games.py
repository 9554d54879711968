"""A folder of a person's games, and the record against each agent that they add up to."""

import itertools
import logging
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from scipy.special import betaincinv

from crazy8_agents.play.live_game import PERSON
from crazy8_env.replay import Replay

_RECENT_GAMES = 10


class Result(NamedTuple):
    opponents: str
    rules: str
    players: int
    share: float | None  # of the one win; None for a game that was left
    hinted: bool


class SavedGames:
    """The replays are the only record, so deleting or adding a file changes it at the next start."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self._results: dict[str, Result] = {}  # by the file's stem, oldest first
        for path in sorted(folder.glob("*.json"), key=lambda path: path.stem):
            try:
                self._results[path.stem] = _result(Replay.load(path))
            except (ValueError, OSError) as error:
                logging.getLogger(__name__).warning("%r is left out of your record: %r", path.name, str(error))

    def add(self, replay: Replay) -> str:
        """Save a game under a new name, and return that."""
        now = time.strftime("%Y-%m-%d_%H%M%S")
        names = itertools.chain([now], (f"{now}_{count}" for count in itertools.count(2)))
        name = next(name for name in names if not self.path(name).exists())
        replay.save(self.path(name))
        self._results[name] = _result(replay)
        return name

    def __contains__(self, name: str) -> bool:
        return name in self._results

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def record(self) -> dict[str, Any]:
        """One row for each set of opponents under each set of rules, and the latest games."""
        groups = defaultdict(list)
        for result in reversed(self._results.values()):
            groups[result.opponents, result.rules].append(result)
        recent = itertools.islice(reversed(self._results.items()), _RECENT_GAMES)
        return {
            "folder": str(self.folder.resolve()),
            "rows": [_row(results) for results in groups.values()],
            "recent": [{"name": name, **result._asdict()} for name, result in recent],
        }


def _result(replay: Replay) -> Result:
    if PERSON not in replay.players:
        raise ValueError(f"none of its players is {PERSON!r}")
    end, share = replay.end(), None
    if end.over:
        winners = end.table().winners
        share = (replay.players.index(PERSON) in winners) / len(winners)
    opponents = " + ".join(sorted(set(replay.players) - {PERSON}))
    return Result(opponents, str(end.rules), end.rules.num_players, share, bool(replay.hints))


def _row(results: list[Result]) -> dict[str, Any]:
    finished = [result for result in results if result.share is not None]
    wins = sum(result.share or 0.0 for result in finished)
    return {
        "opponents": results[0].opponents,
        "rules": results[0].rules,
        "even": 1 / results[0].players,
        "games": len(finished),
        "wins": wins,
        "interval": _interval(wins, len(finished)),
        "hinted": sum(result.hinted for result in finished),
        "left": len(results) - len(finished),
    }


def _interval(wins: float, games: int) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval, which holds for the few games that a person plays."""
    losses = games - wins
    return betaincinv(wins, losses + 1, 0.025) if wins else 0.0, betaincinv(wins + 1, losses, 0.975) if losses else 1.0
