"""Training on a cluster: runs side by side as Ray tasks, and one run shared by Ray Train's workers.

A run's folder must be one that every node sees. A run that loses a worker starts again from its last checkpoint.
"""

import uuid
from collections.abc import Sequence
from contextlib import chdir, nullcontext
from pathlib import Path
from typing import Any

import ray

from crazy8_agents.training.config import Config

_RETRIES = 5


def train_side_by_side(configs: Sequence[Config], folders: Sequence[Path], command: str) -> None:
    tasks = [
        ray.remote(_train)
        .options(max_retries=_RETRIES, **{f"num_{kind.lower()}s": n for kind, n in _needs(config, 1).items()})
        .remote(_order(config, folder, command))
        for config, folder in zip(configs, folders, strict=True)
    ]
    ray.wait(tasks, num_returns=len(tasks))  # so that one failure does not end the other runs
    ray.get(tasks)


def train_together(config: Config, folder: Path, command: str, workers: int) -> None:
    """Each worker plays ``config.games`` games of its own, and torch.distributed averages their gradients."""
    from ray.train import FailureConfig, RunConfig, ScalingConfig
    from ray.train.torch import TorchTrainer

    needs = _needs(config, workers)
    trainer = TorchTrainer(
        _train,
        train_loop_config=_order(config, folder, command),
        scaling_config=ScalingConfig(num_workers=workers, use_gpu="GPU" in needs, resources_per_worker=needs),
        run_config=RunConfig(
            name=uuid.uuid4().hex,
            storage_path=str(folder.resolve() / ".ray"),
            failure_config=FailureConfig(max_failures=_RETRIES),
        ),
    )
    try:
        trainer.fit()
    except ray.train.TrainingFailedError as error:
        raise ValueError(f"training failed on the cluster: {str(error).strip().splitlines()[-1]}") from None


def _needs(config: Config, workers: int) -> dict[str, int]:
    """What one worker takes. Ray would wait for ever for what the cluster does not have."""
    offered = ray.cluster_resources()
    needs = {"CPU": config.threads or 1}
    if config.device == "cuda" or (config.device == "auto" and offered.get("GPU", 0) >= workers):
        needs["GPU"] = 1
    for kind, amount in needs.items():
        if amount * workers > offered.get(kind, 0):
            raise ValueError(f"this needs {amount * workers} {kind}s, and the cluster has {offered.get(kind, 0):g}")
    return needs


def _order(config: Config, folder: Path, command: str) -> dict[str, Any]:
    settings = config.model_dump() | {"threads": config.threads or 1}
    return {"settings": settings, "folder": folder.resolve(), "command": command, "directory": Path.cwd()}


def _train(order: dict[str, Any]) -> None:
    from crazy8_agents.training import run, run_folder

    if not (order["folder"] / run_folder.CONFIG).is_file():
        raise ValueError(f"a node cannot see {order['folder']}; choose an --out that all nodes share")
    with chdir(order["directory"]) if order["directory"].is_dir() else nullcontext():  # for relative paths
        run.train(run.prepare(Config(**order["settings"])), order["folder"], order["command"])
