"""What several commands need."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from crazy8_agents.training.config import assignments, find_config, read_config
from crazy8_env.rules import Rules

console = Console(markup=False, highlight=False, emoji=False)
if not console.is_terminal:
    console.width = 200  # a file or a pipe has no edge at which to fold a table


def chosen_rules(name: str, players: int | None, changes: list[str] | None) -> Rules:
    options = assignments(changes or [])
    if players is not None:
        options["num_players"] = players
    if Path(name).suffix in (".yaml", ".yml"):
        return read_config(find_config(name), {f"env.{key}": value for key, value in options.items()}).rule_sets[0]
    return Rules.of(options.pop("rules", name), **options)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    text = TextColumn("{task.description}", markup=False)
    columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TimeRemainingColumn(), text
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False) as progress:
        yield progress


def command_line() -> str:
    return shlex.join(["crazy8", *(["train"] if sys.argv[0].endswith("train.py") else []), *sys.argv[1:]])


def require_new(path: Path) -> None:
    """Fail now rather than after the work that is to fill the file."""
    if path.exists():
        raise ValueError(f"{path} already exists")
    if not path.parent.is_dir():
        raise ValueError(f"the folder {path.parent} does not exist")
