"""`train`: from settings to a finished run, here or on a cluster. Settings are checked before PyTorch is imported."""

import os
import shlex
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, chdir, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from crazy8_agents.console import progress_bar
from crazy8_agents.players.baselines import BASELINES
from crazy8_agents.players.neural.card import CurvePoint
from crazy8_agents.training import run_folder
from crazy8_agents.training.config import YARDSTICK, Config
from crazy8_agents.training.order import Order, Source, name_of
from crazy8_agents.training.results import closing_results
from crazy8_agents.training.run import Run
from crazy8_agents.training.warm_up import features_compiled_meanwhile
from crazy8_env.support.checks import whole_number
from crazy8_env.support.names import printable


def train(
    config: Source = None,
    *,
    out: str | Path | None = None,
    resume: bool = False,
    ray: str | None = None,
    workers: int = 1,
    progress: bool = True,
    **settings: Any,
) -> Run:
    """Train by PPO. ``settings`` are keys of a config, where ``network`` may be a class and ``opponents`` agents."""
    folder = chosen_folder(config, out, resume)
    order = Order.of(config, python_changes(settings), folder if resume else None, "crazy8_agents.train")
    return launch(order, folder or name_of(config), resume, ray, workers, progress)


def python_changes(settings: Mapping[str, Any]) -> dict[str, Any]:
    """``env=`` changes the options that it names, and leaves the config's others."""
    changes = dict(settings)
    if isinstance(changes.get("env"), Mapping):
        changes |= {f"env.{name}": value for name, value in changes.pop("env").items()}
    return changes


def chosen_folder(source: Source, out: str | Path | None, resume: bool) -> Path | None:
    """None where a new folder is to be made."""
    if out is not None:
        return Path(out)
    return run_folder.latest_folder(name_of(source)) if resume else None


def launch(
    order: Order, place: Path | str, resume: bool, ray: str | None = None, workers: int = 1, progress: bool = True
) -> Run:
    """``place`` is the run's folder, or the name for a new one."""
    if whole_number("workers", workers, 1, 1024) > 1 and not ray:
        raise ValueError("workers need a cluster; add --ray ADDRESS")
    if isinstance(place, Path):
        run_folder.check_free(place, order.config, resume)
    if ray:
        folder = _on_cluster(order, place, resume, ray, workers, progress)
    else:
        with nullcontext() if order.network or order.config.network else features_compiled_meanwhile():
            folder = _here(order, place, resume, progress)
    return Run(folder, order.network or order.config.network)


def _here(order: Order, place: Path | str, resume: bool, progress: bool) -> Path:
    from crazy8_agents.training.session import Session
    from crazy8_agents.training.setup import torch_left_as_it_was

    with torch_left_as_it_was():
        session = Session(order, Path(place) if resume else None)
        folder = place if isinstance(place, Path) else run_folder.new_folder(place)
        with run_folder.claim(folder, order.config, resume), progress_bar(progress) as bar:
            bar.console.print(printable(f"Training in {folder} ({order.config.rules})"), markup=False, highlight=False)
            task = bar.add_task("", total=order.config.steps)
            with _naming_how_to_resume(folder):
                session.train(folder, lambda done, at: bar.update(task, completed=done, description=_told(at, order)))
                task = bar.add_task("closing results")
                write_results(order, folder, lambda done, total: bar.update(task, completed=done, total=total))
    return folder


def _on_cluster(order: Order, place: Path | str, resume: bool, address: str, workers: int, progress: bool) -> Path:
    from crazy8_agents.cluster import tasks
    from crazy8_agents.cluster.connection import joined

    with joined(address):
        needs = tasks.needs(order.config.threads or 1, order.config.device, workers)
        parcel = packed(order, "GPU" in needs)
        folder = place if isinstance(place, Path) else run_folder.new_folder(place)
        with watched([order.config], [folder], resume, progress), _naming_how_to_resume(folder):
            if workers > 1:
                tasks.run_together(work_on, errand(parcel, folder), needs, workers, folder / ".ray")
            else:
                tasks.run_apart(work_on, [errand(parcel, folder)], [needs])
    return folder


def packed(order: Order, has_gpu: bool = True) -> bytes:
    """An order that has been checked, with the user's code in it, for a process that takes one thread by default."""
    from crazy8_agents.loading.classes import find_class
    from crazy8_agents.loading.parcels import pack
    from crazy8_agents.training import setup

    config = order.config
    network = order.network or (find_class(config.network) if config.network else None)
    config = config.model_copy(update={"threads": config.threads or 1, "device": config.device if has_gpu else "cpu"})
    order = Order(config, network, order.agents, order.command)
    setup.new_network(order)
    setup.load_opponents(order)
    return pack(order, [network, *map(type, order.agents.values())])


def errand(parcel: bytes, folder: Path) -> dict[str, Any]:
    return {"order": parcel, "folder": folder.resolve(), "directory": Path.cwd()}


def work_on(task: dict[str, Any]) -> None:
    """Do an `errand` in another process, from the run's last checkpoint if it has one."""
    from crazy8_agents.loading.parcels import unpack
    from crazy8_agents.training import distributed
    from crazy8_agents.training.session import Session

    folder, directory = task["folder"], task["directory"]
    if not (folder / run_folder.CONFIG).is_file():
        raise ValueError(f"a node cannot see {folder}; choose an --out that all nodes share")
    with chdir(directory) if directory.is_dir() else nullcontext():  # for relative paths
        order = unpack(task["order"])
        Session(order, folder).train(folder)
        if distributed.rank() == 0:
            write_results(order, folder)


def write_results(order: Order, folder: Path, report: Any = lambda done, total: None) -> None:
    """A best response meets its opponent, and any other run the baselines."""
    from crazy8_agents.training.setup import load_named

    config = order.config
    names = BASELINES if config.rival == YARDSTICK else [config.rival]
    learner = Run(folder, order.network or config.network).agent()
    rivals = {name: load_named(order, name) for name in names}
    closing_results(learner, rivals, config, run_folder.steps_saved(folder), report).write(folder)


@contextmanager
def watched(configs: Sequence[Config], folders: Sequence[Path], resume: bool, progress: bool) -> Iterator[None]:
    """Claim the folders of runs that other processes train, and show progress by the checkpoints that appear."""
    with ExitStack() as stack:
        for config, folder in zip(configs, folders, strict=True):
            stack.enter_context(run_folder.claim(folder, config, resume))
        bar, done = stack.enter_context(progress_bar(progress)), threading.Event()
        task = bar.add_task(printable(os.path.commonpath(folders)), total=sum(config.steps for config in configs))

        def watch() -> None:
            while not done.wait(1):
                bar.update(task, completed=sum(map(run_folder.steps_saved, folders)))

        threading.Thread(target=watch, daemon=True).start()
        stack.callback(done.set)
        yield
        bar.update(task, completed=sum(map(run_folder.steps_saved, folders)))


def _told(point: CurvePoint | None, order: Order) -> str:
    if point is None:
        return ""
    truncated = f" ({point.truncated:.1%} truncated)" if point.truncated else ""
    return printable(f"{point.win_rate:.1%} against {order.config.rival}{truncated}")


@contextmanager
def _naming_how_to_resume(folder: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise KeyboardInterrupt(
            f"Stopped. Go on with: crazy8 train --resume --out {shlex.quote(str(folder))}"
        ) from None
