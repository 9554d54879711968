"""`sweep`: a run for each combination of some settings, side by side."""

import itertools
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from crazy8_agents.training import run_folder
from crazy8_agents.training.launch import chosen_folder, errand, packed, python_changes, watched, work_on
from crazy8_agents.training.order import Order, Source, name_of
from crazy8_agents.training.run import Run
from crazy8_agents.training.summary import Sweep
from crazy8_env.support.cores import usable_cores

MAX_RUNS = 1000
Grid = Mapping[str, Sequence[Any]]


def sweep(
    config: Source = None,
    *,
    grid: Grid,
    out: str | Path | None = None,
    resume: bool = False,
    ray: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Sweep:
    """As `train`, for each combination in a ``grid`` such as ``{"seed": [0, 1, 2], "lr": [4e-3, 8e-3]}``."""
    return launch_sweep(config, python_changes(settings), grid, out, resume, ray, progress, "crazy8_agents.sweep")


def launch_sweep(
    source: Source,
    changes: dict[str, Any],
    grid: Grid,
    out: str | Path | None,
    resume: bool,
    ray: str | None,
    progress: bool,
    command: str,
) -> Sweep:
    points, folder = _points(grid), chosen_folder(source, out, resume)
    names = [re.sub(r"[^\w=,.+-]", "_", _label(point))[:200] for point in points]
    if len({name.casefold() for name in names}) < len(names):
        raise ValueError("two of the grid's runs would share a folder; give each key different values")
    begun = [folder / name if folder and resume and (folder / name).is_dir() else None for name in names]
    if resume and not any(begun):
        raise ValueError(f"{folder} holds no run of this grid to resume")
    orders = [Order.of(source, changes | point, old, command) for point, old in zip(points, begun, strict=True)]
    if folder is not None:
        Sweep.check_free(folder)
        for order, name, old in zip(orders, names, begun, strict=True):
            run_folder.check_free(folder / name, order.config, old is not None)

    with _workers(orders, ray) as (parcels, run_all):
        folder = folder or run_folder.new_folder(name_of(source))
        folders = [folder / name for name in names]
        with watched([order.config for order in orders], folders, resume, progress):
            run_all([errand(*pair) for pair in zip(parcels, folders, strict=True)])
    settings: dict[str, list[Run]] = {}
    for point, order, each in zip(points, orders, folders, strict=True):
        label = _label({key: value for key, value in point.items() if key != "seed"}) or "all"
        settings.setdefault(label, []).append(Run(each, order.network or order.config.network))
    finished = Sweep(folder, settings)
    finished.write()
    return finished


@contextmanager
def _workers(orders: list[Order], ray: str | None) -> Iterator[tuple[list[bytes], Callable[[list[Any]], None]]]:
    """The orders, checked and packed, and a function that does errands on a cluster or on this machine's cores."""
    if ray is None:
        processes = min(max(usable_cores() // max(order.config.threads or 1 for order in orders), 1), len(orders))
        yield [packed(order) for order in orders], partial(_run_here, processes)
        return
    from crazy8_agents.cluster import tasks
    from crazy8_agents.cluster.connection import joined

    with joined(ray):
        needs = [tasks.needs(order.config.threads or 1, order.config.device, 1) for order in orders]
        parcels = [packed(order, "GPU" in each) for order, each in zip(orders, needs, strict=True)]
        yield parcels, partial(tasks.run_apart, work_on, needs=needs)


def _run_here(processes: int, errands: list[Any]) -> None:
    """One run that fails does not end the others. Unlike multiprocessing, loky never reruns the user's script."""
    import loky

    pool = loky.ProcessPoolExecutor(processes)
    try:
        futures = [pool.submit(work_on, each) for each in errands]
        loky.wait(futures)
    finally:
        pool.shutdown(kill_workers=True)
    for future in futures:
        future.result()


def _points(grid: Grid) -> list[dict[str, Any]]:
    if not grid:
        raise ValueError("a grid needs a key and its values, such as seed=0,1,2")
    for key, values in grid.items():
        if isinstance(values, str) or not isinstance(values, Sequence) or not values:
            raise ValueError(f"the grid's {key} needs a list of values, such as seed=0,1,2, not {values!r:.60}")
    if math.prod(map(len, grid.values())) > MAX_RUNS:
        raise ValueError(f"the grid has more runs than the limit of {MAX_RUNS:,}")
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def _label(point: Mapping[str, Any]) -> str:
    return ",".join(f"{key}={getattr(value, '__name__', value)}" for key, value in point.items())
