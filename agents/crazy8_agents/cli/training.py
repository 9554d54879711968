"""``crazy8 train``."""

from pathlib import Path
from typing import Any

from crazy8_agents.cli.common import command_line
from crazy8_agents.console import console, text_table
from crazy8_agents.loading.settings import assignments, parse_yaml
from crazy8_agents.training.launch import chosen_folder, launch
from crazy8_agents.training.order import Order, name_of
from crazy8_agents.training.results import Results
from crazy8_agents.training.run import Run
from crazy8_env.support.names import printable


def overrides(settings: list[str] | None, seed: int | None, steps: str | None) -> dict[str, Any]:
    options = {"seed": seed, "steps": steps and parse_yaml(steps, "--steps")}
    return assignments(settings or []) | {key: value for key, value in options.items() if value is not None}


def train(
    name: str | None, changes: dict[str, Any], out: Path | None, resume: bool, ray: str | None, workers: int
) -> None:
    folder = chosen_folder(name, out, resume)
    order = Order.of(name, changes, folder if resume else None, command_line())
    print_results(launch(order, folder or name_of(name), resume, ray, workers))


def sweep(
    name: str | None, changes: dict[str, Any], axes: list[str], out: Path | None, resume: bool, ray: str | None
) -> None:
    from crazy8_agents.training.summary import FILES
    from crazy8_agents.training.sweeps import launch_sweep

    grid = {key.strip(): parse_yaml(f"[{values}]", key) for key, _, values in (axis.partition("=") for axis in axes)}
    if len(grid) < len(axes):
        raise ValueError("--grid names a key twice; give its values together, as in seed=0,1,2")
    finished = launch_sweep(name, changes, grid, out, resume, ray, True, command_line())
    console.print(text_table(printable(finished.title), finished.rows()))
    console.print(printable(f"Written to {finished.folder}: {', '.join(FILES)}"))


def print_results(run: Run) -> None:
    title = printable(f"{run.folder} on unseen duplicate deals")
    console.print(text_table(title, Results.read(run.folder).rows()))
