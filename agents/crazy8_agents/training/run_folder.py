"""Choosing, claiming and describing the folder of a training run."""

import itertools
import json
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from crazy8_agents.loading.settings import to_yaml
from crazy8_agents.players.neural.card import FIRST_FEATURES, newest
from crazy8_agents.training.config import Config, read_settings
from crazy8_env.rules import ENV_VERSION
from crazy8_env.support.files import validated, write_whole

CONFIG, RESULTS = "config.yaml", "results.json"
_RUNS = Path("runs")
_MAY_CHANGE = ("env", "also", "steps", "device", "threads", "checkpoints", "report_deals", "network")
_PACKAGES = ("crazy8", "numba", "numpy", "torch", "stable-baselines3", "sb3-contrib", "gymnasium", "pettingzoo")


def new_folder(name: str) -> Path:
    """Make the first of ``runs/NAME``, ``runs/NAME-2`` and so on that does not exist."""
    for number in itertools.count(1):
        folder = _RUNS / (name if number == 1 else f"{name}-{number}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            if _RUNS.is_dir():
                continue
            raise
        break
    return folder


def latest_folder(name: str) -> Path:
    """The last of those that exists, or the first."""
    matches = (re.fullmatch(rf"{re.escape(name)}(?:-(\d+))?", path.name) for path in _RUNS.glob("*"))
    return _RUNS / max(((int(match[1] or 1), match[0]) for match in matches if match), default=(1, name))[1]


def steps_saved(run: Path) -> int:
    return int(folder.name.removeprefix("step_")) if (folder := newest(run)) else 0


def require_run(folder: Path) -> None:
    if not (folder / CONFIG).is_file():
        raise ValueError(f"there is no run in {folder}")


def saved_settings(folder: Path) -> dict[str, Any]:
    """The settings that a run was started with. One from before they named the features reads those of version 1."""
    require_run(folder)
    return {"features": FIRST_FEATURES} | read_settings(folder / CONFIG)


def saved_config(folder: Path) -> Config:
    return validated(Config, saved_settings(folder), folder / CONFIG)


@contextmanager
def claim(folder: Path, config: Config, resume: bool) -> Iterator[None]:
    """Hold the folder for this process, having checked that no other run is in it."""
    resume = resume and (folder / CONFIG).is_file()  # a sweep that is resumed may have runs still to begin
    check_free(folder, config, resume)  # first without the lock, to leave no file in somebody else's folder
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise ValueError(f"another process is training in {folder}") from None
    with lock:
        check_free(folder, config, resume)
        resolved = config.model_dump()
        if not config.also:  # whose entries take their hand sizes and decks from the preset
            resolved["env"] = vars(config.rules).copy()
        write_whole(folder / CONFIG, to_yaml(resolved))
        versions = {name: metadata.version(name) for name in _PACKAGES}
        versions |= {"python": platform.python_version(), "environment": str(ENV_VERSION)}
        write_whole(folder / "versions.json", json.dumps(versions, indent=1))
        if config.steps > steps_saved(folder):
            (folder / RESULTS).unlink(missing_ok=True)  # they are of a checkpoint that will not be the last
        yield


def check_free(folder: Path, config: Config, resume: bool) -> None:
    """Refuse a folder that holds anything but, for a run that is resumed, that run."""
    if resume:
        _check_same(folder, saved_config(folder), config)
    elif (folder / CONFIG).is_file():
        raise ValueError(f"{folder} already holds a run; add --resume to go on with it, or choose another --out")
    elif folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise ValueError(f"{folder} is not empty and holds no run; choose another --out")


def _check_same(folder: Path, saved: Config, config: Config) -> None:
    old_rules, new_rules = ("; ".join(map(str, each.families)) for each in (saved, config))
    if old_rules != new_rules:
        raise ValueError(f"{folder} was trained under other rules: ({old_rules}), not ({new_rules})")
    for name in Config.model_fields:
        old, new = getattr(saved, name), getattr(config, name)
        if name not in _MAY_CHANGE and str(old) != str(new):  # as text, because the order of opponents counts
            raise ValueError(f"{folder} was started with {name}={old}, not {new}")
    if config.steps < min(saved.steps, done := steps_saved(folder)):
        raise ValueError(f"{folder} has already made {done:,} steps, so it cannot be resumed for {config.steps:,}")
