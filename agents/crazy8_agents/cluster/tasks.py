"""Work on a cluster: short calls, long errands side by side, or one errand shared by Ray Train's workers.

An errand that loses its worker is begun again, so it should go on from what it has saved.
"""

import os
import uuid
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

_RETRIES = 5
Work = Callable[[dict[str, Any]], None]


def cores() -> int:
    import ray

    return max(int(ray.cluster_resources().get("CPU", 1)), 1)


def share(parcel: bytes) -> Any:
    """A reference that `start` takes in the parcel's place. Bytes, because Ray's arrays are shared and read-only."""
    import ray

    return ray.put(parcel)


def start(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    """Set a call going on one core, and return a function that waits for its result."""
    import ray

    return partial(ray.get, _remote_call().remote(function, *arguments))


@cache
def _remote_call() -> Any:
    import ray

    return ray.remote(max_retries=2 * _RETRIES)(_call)


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


def needs(threads: int, device: str, workers: int) -> dict[str, int]:
    """What each worker takes. Ray would wait for ever for what no node has."""
    import ray

    return fitted([node["Resources"] for node in ray.nodes() if node["Alive"]], threads, device, workers)


def fitted(nodes: Sequence[dict[str, float]], threads: int, device: str, workers: int) -> dict[str, int]:
    """With ``auto``, a GPU each if there is room for that, and otherwise none."""
    with_gpu, without = {"CPU": threads, "GPU": 1}, {"CPU": threads}
    for wanted in {"cuda": [with_gpu], "auto": [with_gpu, without], "cpu": [without]}[device]:
        room = int(sum(min(node.get(kind, 0) // amount for kind, amount in wanted.items()) for node in nodes))
        if room >= workers:
            return wanted
    each = " and ".join(f"{amount} {kind}" for kind, amount in wanted.items())
    raise ValueError(f"each worker needs {each} on one node; the cluster has room for {room} such, not {workers}")


def run_apart(work: Work, errands: Sequence[dict[str, Any]], needs: Sequence[dict[str, int]]) -> None:
    import ray

    tasks = [
        ray.remote(_train)
        .options(max_retries=_RETRIES, num_cpus=each["CPU"], num_gpus=each.get("GPU", 0))
        .remote(work, errand)
        for errand, each in zip(errands, needs, strict=True)
    ]
    ray.wait(tasks, num_returns=len(tasks))  # so that one failure does not end the others
    ray.get(tasks)


def run_together(work: Work, errand: dict[str, Any], needs: dict[str, int], workers: int, storage: Path) -> None:
    """Each worker is given the errand, with torch.distributed set up among them."""
    from ray.train import FailureConfig, RunConfig, ScalingConfig, TrainingFailedError
    from ray.train.torch import TorchTrainer

    trainer = TorchTrainer(
        work,
        train_loop_config=errand,
        scaling_config=ScalingConfig(num_workers=workers, use_gpu="GPU" in needs, resources_per_worker=needs),
        run_config=RunConfig(
            name=uuid.uuid4().hex,
            storage_path=str(storage.resolve()),
            failure_config=FailureConfig(max_failures=_RETRIES),
        ),
    )
    try:
        trainer.fit()
    except TrainingFailedError as error:
        raise ValueError(f"training failed on the cluster: {str(error).strip().splitlines()[-1]}") from None


def _train(work: Work, errand: dict[str, Any]) -> None:
    try:
        work(errand)
    except KeyboardInterrupt:  # SIGTERM, as when a node is taken back
        os._exit(1)  # Ray retries a task whose worker died, but would take this error for a cancellation
