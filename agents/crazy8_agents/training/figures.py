"""Learning curves as pictures, each line with its 95% band."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from crazy8_agents.training.config import Config
from crazy8_env.support.names import printable

Points = list[dict[str, Any]]


def run_figure(points: Points, config: Config) -> bytes:
    worst = max((point["truncated"] or 0 for point in points), default=0)
    note = f"95% band over deals; up to {worst:.1%} of games truncated" if worst else "95% band over deals"
    return curves_figure({note: points}, config)


def curves_figure(lines: Mapping[str, Points], config: Config, file_format: str = "png") -> bytes:
    """One line for each label, of what the rules reward: wins or points."""
    exact = any(point.get("exploitability") is not None for points in lines.values() for point in points)
    rules, figure = config.rules, Figure(figsize=(7, 4 + 3 * exact), layout="constrained")
    (axes, *below), for_points = figure.subplots(1 + exact, sharex=True, squeeze=False)[:, 0], rules.reward == "points"
    if exact:
        _draw_exploitability(below[0], lines)
    key = "mean_points" if for_points else "win_rate"
    for label, points in lines.items():
        steps, means, low, high = (_column(points, name) for name in ("steps", key, f"{key}_low", f"{key}_high"))
        (line,) = axes.plot(steps, means, marker=".", label=printable(label))
        axes.fill_between(steps, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.axhline(0 if for_points else 1 / rules.num_players, color="grey", linestyle=":", label="even")
    axes.set(xlabel="decisions", title=str(rules))
    axes.set_ylabel(f"{'points a game' if for_points else 'wins'} against {printable(config.rival)}", parse_math=False)
    axes.xaxis.set_major_formatter(EngFormatter())
    if not for_points:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    for text in axes.legend(loc="lower right").get_texts():
        text.set_parse_math(False)
    figure.savefig(picture := io.BytesIO(), format=file_format, dpi=120)
    return picture.getvalue()


def _draw_exploitability(axes: Any, lines: Mapping[str, Points]) -> None:
    for points in lines.values():
        measured = [point for point in points if point.get("exploitability") is not None]
        names = "steps", "exploitability", "exploitability_low", "exploitability_high"
        steps, means, low, high = (_column(measured, name) for name in names)
        (line,) = axes.plot(steps, means, marker="o", linestyle=":")  # the points may lie far apart
        axes.fill_between(steps, low.clip(0), high, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.set(xlabel="decisions", ylabel="exact exploitability, sampled policy", ylim=(0, None))
    axes.grid(alpha=0.3)


def _column(points: Points, name: str) -> np.ndarray:
    """What was not measured is NaN, and is left out of the picture."""
    return np.array([point.get(name) for point in points], float)
