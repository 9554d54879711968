"""Choosing, claiming and describing the folder of a training run."""

import itertools
import json
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

import yaml
from filelock import FileLock, Timeout

from crazy8_agents.training.config import Config, read_config
from crazy8_env.rules import ENV_VERSION
from crazy8_env.support.files import write_whole

CONFIG = "config.yaml"
_RUNS = Path("runs")
_MAY_CHANGE = ("env", "also", "steps", "device", "threads", "checkpoints", "report_deals")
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


def checkpoint_folder(run: Path, steps: int) -> Path:
    return run / "checkpoints" / f"step_{steps:013}"


def newest(run: Path) -> Path | None:
    return max(run.glob("checkpoints/step_" + "[0-9]" * 13), default=None)


def steps_saved(run: Path) -> int:
    return int(folder.name.removeprefix("step_")) if (folder := newest(run)) else 0


@contextmanager
def claim(folder: Path, config: Config, resume: bool) -> Iterator[None]:
    """Hold the folder for this process, having checked that no other run is in it."""
    folder.mkdir(parents=True, exist_ok=True)
    _check_free(folder, config, resume)  # first without the lock, to leave no file in somebody else's folder
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise ValueError(f"another process is training in {folder}") from None
    with lock:
        _check_free(folder, config, resume)
        resolved = config.model_dump()
        if not config.also:  # whose tables take their hand sizes and decks from the preset
            resolved["env"] = vars(config.rule_sets[0]).copy()
        write_whole(folder / CONFIG, yaml.safe_dump(resolved, sort_keys=False))
        versions = {name: metadata.version(name) for name in _PACKAGES}
        versions |= {"python": platform.python_version(), "environment": str(ENV_VERSION)}
        write_whole(folder / "versions.json", json.dumps(versions, indent=1))
        yield


def _check_free(folder: Path, config: Config, resume: bool) -> None:
    if (folder / CONFIG).is_file() and resume:
        _check_same(folder, read_config(folder / CONFIG, {}), config)
    elif (folder / CONFIG).is_file():
        raise ValueError(f"{folder} already holds a run; add --resume to go on with it, or choose another --out")
    elif any(not path.name.startswith(".") for path in folder.iterdir()):
        raise ValueError(f"{folder} is not empty and holds no run; choose another --out")


def _check_same(folder: Path, saved: Config, config: Config) -> None:
    if saved.rule_sets != config.rule_sets:
        old, new = ("; ".join(map(str, each.rule_sets)) for each in (saved, config))
        raise ValueError(f"{folder} was trained under other rules: ({old}), not ({new})")
    for name in Config.model_fields:
        old, new = getattr(saved, name), getattr(config, name)
        if name not in _MAY_CHANGE and str(old) != str(new):  # as text, because the order of opponents counts
            raise ValueError(f"{folder} was started with {name}={old}, not {new}")
