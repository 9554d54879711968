"""A sweep's figure and table. Their intervals are over seeds, which differ far more than deals do."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from crazy8_agents.training.figures import Points, curves_figure
from crazy8_agents.training.results import table_rows
from crazy8_agents.training.run import Run, notebook_view
from crazy8_env.support.files import write_whole
from crazy8_env.support.names import as_csv

FORMAT = "crazy8-sweep"
FILES = JSON, TABLE, CURVES, PICTURE, PRINT = "sweep.json", "sweep.csv", "curves.csv", "curves.png", "curves.pdf"
_MEANS = ("win_rate", "mean_points", "exploitability")


@dataclass(frozen=True)
class Sweep:
    """``runs`` has, for each setting, its runs with their different seeds."""

    folder: Path
    runs: Mapping[str, Sequence[Run]]

    @staticmethod
    def check_free(folder: Path) -> None:
        """Refuse to replace files that no sweep wrote."""
        present = [name for name in FILES if (folder / name).exists()]
        if present and not (JSON in present and FORMAT.encode() in (folder / JSON).read_bytes()[:200]):
            raise ValueError(f"{folder / present[0]} was not written by a sweep and would be replaced")

    @property
    def results(self) -> list[dict[str, Any]]:
        """A row for each setting and rival, from the runs' closing results."""
        rows = []
        for setting, runs in self.runs.items():
            scores = [(run.results or {})["against"] for run in runs]
            for rival in scores[0]:
                rows.append({"setting": setting, "against": rival, **over_seeds([each[rival] for each in scores])})
        return rows

    @property
    def curves(self) -> dict[str, Points]:
        """Each setting's mean curve. Runs measure after whole rollouts, so each is read at the first one's steps."""
        curves = {}
        for setting, runs in self.runs.items():
            each_run = [run.curve for run in runs]
            steps = [point["steps"] for point in each_run[0]]
            curves[setting] = [{"steps": at, **over_seeds([_read_at(at, curve) for curve in each_run])} for at in steps]
        return curves

    def rows(self) -> list[list[str]]:
        """The table of results against the rival that the curves show."""
        rivals = {setting: runs[0].config.rival for setting, runs in self.runs.items()}
        shown = {row["setting"]: row for row in self.results if row["against"] == rivals[row["setting"]]}
        return table_rows("setting", "seeds", shown)

    @property
    def title(self) -> str:
        rivals = dict.fromkeys(runs[0].config.rival for runs in self.runs.values())
        return f"Against {' or '.join(rivals)} on unseen duplicate deals, with intervals over seeds"

    def write(self) -> None:
        results, curves = self.results, self.curves
        summary = {"format": FORMAT, "version": 1, "results": results, "curves": curves}
        write_whole(self.folder / JSON, json.dumps(summary, indent=1) + "\n")
        write_whole(self.folder / TABLE, as_csv(results))
        write_whole(self.folder / CURVES, as_csv([{"setting": s, **row} for s in curves for row in curves[s]]))
        for name in (PICTURE, PRINT):
            write_whole(self.folder / name, self._figure(curves, Path(name).suffix[1:]))

    def _figure(self, curves: Mapping[str, Points], file_format: str) -> bytes:
        first, *_ = next(iter(self.runs.values()))
        lines = {f"{setting} (n={len(self.runs[setting])})": points for setting, points in curves.items()}
        return curves_figure(lines, first.config, file_format)

    def _repr_html_(self) -> str:
        return notebook_view(self.title, self._figure(self.curves, "png"), self.rows())


def over_seeds(scores: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Each figure's mean and its 95% interval by Student's t. One seed gives no interval."""
    row: dict[str, Any] = {"seeds": len(scores)}
    for key in _MEANS:
        if any(score.get(key) is None for score in scores):
            continue
        values = np.array([score[key] for score in scores])
        mean, low, high, deviation = float(values.mean()), None, None, None
        if len(values) > 1:
            deviation = float(values.std(ddof=1))
            reach = float(stats.t.ppf(0.975, len(values) - 1) * deviation / np.sqrt(len(values)))
            low, high = mean - reach, mean + reach
            if key == "win_rate":
                low, high = max(low, 0), min(high, 1)
        row |= {key: mean, f"{key}_low": low, f"{key}_high": high, f"{key}_sd": deviation}
    return row | {"truncated": float(np.mean([score.get("truncated") or 0 for score in scores]))}


def _read_at(steps: int, curve: Points) -> dict[str, Any]:
    """A figure that only some points have is read only where the nearest point has it."""
    nearest, row = min(curve, key=lambda point: abs(point["steps"] - steps)), {}
    for key in (*_MEANS, "truncated"):
        if nearest[key] is not None:
            measured = [point for point in curve if point[key] is not None]
            row[key] = np.interp(steps, [point["steps"] for point in measured], [point[key] for point in measured])
    return row
