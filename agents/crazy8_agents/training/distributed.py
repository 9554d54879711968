"""The workers of one run. Unless torch.distributed has been started, this process is the only one."""

from typing import Any

from torch import distributed, nn


def size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def gather(value: Any) -> list[Any]:
    """Every worker's value, by rank."""
    values = [value] * size()
    if size() > 1:
        distributed.all_gather_object(values, value)
    return values


def in_step(module: nn.Module, may_skip_weights: bool) -> nn.Module:
    """The module, with its gradients averaged over all workers."""
    if size() == 1:
        return module
    return nn.parallel.DistributedDataParallel(module, find_unused_parameters=may_skip_weights)
