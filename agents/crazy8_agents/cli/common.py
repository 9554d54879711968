"""What several commands need."""

import shlex
import sys
from pathlib import Path

from crazy8_agents.loading.settings import assignments
from crazy8_agents.training.config import find_config, read_config
from crazy8_env.rules import Rules


def chosen_rules(name: str, players: int | None, changes: list[str] | None) -> Rules:
    options = assignments(changes or [])
    if players is not None:
        options["num_players"] = players
    if Path(name).suffix in (".yaml", ".yml"):
        return read_config(find_config(name), {f"env.{key}": value for key, value in options.items()}).rules
    return Rules.of(options.pop("rules", name), **options)


def command_line() -> str:
    return shlex.join(["crazy8", *(["train"] if sys.argv[0].endswith("train.py") else []), *sys.argv[1:]])


def require_new(path: Path) -> None:
    """Fail now rather than after the work that is to fill the file."""
    if path.exists():
        raise ValueError(f"{path} already exists")
    if not path.parent.is_dir():
        raise ValueError(f"the folder {path.parent} does not exist")
