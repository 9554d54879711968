"""``crazy8 train --ray``."""

import itertools
import re
import statistics
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from crazy8_agents.cli.common import command_line, console, progress_bar
from crazy8_agents.cluster.connection import joined
from crazy8_agents.training import run_folder
from crazy8_agents.training.config import Config, parse_yaml, read_config
from crazy8_env.support.names import printable

MAX_RUNS = 1000


def train(address: str, config: Config, stem: str, out: Path | None, resume: bool, workers: int) -> Path:
    with joined(address):
        from crazy8_agents.cluster import runs

        out = out or run_folder.new_folder(stem)
        with _watched([config], [out], resume):
            if workers > 1:
                runs.train_together(config, out, command_line(), workers)
            else:
                runs.train_side_by_side([config], [out], command_line())
    return out


def sweep(address: str, path: Path, changes: dict[str, Any], grid: list[str], out: Path | None, resume: bool) -> None:
    """A run for each combination of the grid's values, each in a folder named for them."""
    axes = {}
    for axis in grid:
        key, _, values = axis.partition("=")
        axes[key] = parse_yaml(f"[{values}]", key)
        if not axes[key] or len({str(value) for value in axes[key]}) < len(axes[key]):
            raise ValueError(f"--grid takes a key and different values, such as seed=0,1,2, not {axis!r}")
    points = [
        dict(zip(axes, values, strict=True))
        for values in itertools.islice(itertools.product(*axes.values()), MAX_RUNS + 1)
    ]
    if len(points) > MAX_RUNS:
        raise ValueError(f"the grid has more runs than the limit of {MAX_RUNS:,}")
    configs = [read_config(path, changes | point) for point in points]
    with joined(address):
        from crazy8_agents.cluster import runs

        out = out or run_folder.new_folder(path.stem)
        folders = [out / re.sub(r"[^\w=,.+-]", "_", _label(point))[:200] for point in points]
        with _watched(configs, folders, resume):
            runs.train_side_by_side(configs, folders, command_line())
    _print_spread(points, configs, folders)


def _label(point: dict[str, Any]) -> str:
    return ",".join(f"{key}={value}" for key, value in point.items())


@contextmanager
def _watched(configs: Sequence[Config], folders: Sequence[Path], resume: bool) -> Iterator[None]:
    """Claim the folders, and show progress by the checkpoints that appear in them."""
    with ExitStack() as stack:
        for config, folder in zip(configs, folders, strict=True):
            stack.enter_context(run_folder.claim(folder, config, resume))
            console.print(printable(f"Training in {folder}"))
        bar, done = stack.enter_context(progress_bar()), threading.Event()
        task = bar.add_task("by checkpoints", total=sum(config.steps for config in configs))

        def watch() -> None:
            while not done.wait(1):
                bar.update(task, completed=sum(map(run_folder.steps_saved, folders)))

        threading.Thread(target=watch, daemon=True).start()
        stack.callback(done.set)
        yield
        bar.update(task, completed=sum(map(run_folder.steps_saved, folders)))


def _print_spread(points: list[dict[str, Any]], configs: list[Config], folders: list[Path]) -> None:
    from crazy8_agents.arena.leaderboard import against_each
    from crazy8_agents.arena.report import text_table

    by_setting = defaultdict(list)
    for point, config, folder in zip(points, configs, folders, strict=True):
        rates = against_each(str(folder.resolve()), ["long_suit"], config.rule_sets[0], config.report_deals)
        by_setting[_label({k: v for k, v in point.items() if k != "seed"}) or "all"].append(rates["long_suit"][0])
    rows = [["setting", "seeds", "mean", "standard deviation", "worst", "best"]]
    for label, wins in by_setting.items():
        spread = f"{statistics.stdev(wins):.1%}" if len(wins) > 1 else ""
        rows.append(
            [
                printable(label),
                str(len(wins)),
                f"{statistics.mean(wins):.1%}",
                spread,
                f"{min(wins):.1%}",
                f"{max(wins):.1%}",
            ]
        )
    console.print(text_table("Wins against long_suit on unseen duplicate deals", rows))
