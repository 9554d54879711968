"""The five operations that the built-in network is made of: each in PyTorch, and then as compiled code runs it.

Compiled code allocates nothing, so it works in its first argument, or in the ``outputs`` of a layer.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from crazy8_agents.players.neural.tiles import LANES, add_product
from crazy8_env.engine.jit.compiler import compiled_form_of, inlined


class Layer(NamedTuple):
    weight: Any
    bias: Any
    outputs: Any = None


class Batch(NamedTuple):
    """What stands for a matrix in compiled code."""

    numbers: np.ndarray  # [at least size, groups, LANES]
    size: int


def through(layer: Layer, inputs: Tensor) -> Tensor:
    return nn.functional.linear(inputs, layer.weight, layer.bias)


def relu(batch: Tensor) -> Tensor:
    return batch.relu_()


def plus(batch: Tensor, more: Tensor) -> Tensor:
    return batch + more


def plus_rows(batch: Tensor, more: Tensor, rows: Tensor) -> Tensor:
    """``batch + more[rows]``"""
    return batch.add_(more.index_select(0, rows))


def dot_rows(batch: Tensor, weights: Tensor, rows: Tensor) -> Tensor:
    """The dot product of each row with its row of ``weights[rows]``."""
    return (batch * weights.index_select(0, rows)).sum(1, dtype=torch.float32)


@compiled_form_of(through)
def _through(layer: Layer, inputs: Batch) -> Batch:
    outputs = layer.outputs
    for group in range(len(layer.bias)):
        for row in range(inputs.size):
            for lane in range(LANES):
                outputs[row, group, lane] = layer.bias[group, lane]
        for source in range(len(layer.weight)):
            for row in range(inputs.size):
                add_product(outputs[row, group], inputs.numbers[row, source], layer.weight[source, group])
    return Batch(outputs, inputs.size)


@compiled_form_of(relu)
def _relu(batch: Batch) -> Batch:
    numbers = batch.numbers[: batch.size].flat
    for place in range(len(numbers)):
        numbers[place] = max(numbers[place], np.float32(0))
    return batch


@compiled_form_of(plus)
def _plus(batch: Batch, more: Batch) -> Batch:
    _add_to(batch.numbers[: batch.size], more.numbers)
    return batch


@compiled_form_of(plus_rows)
def _plus_rows(batch: Batch, more: Batch, rows: np.ndarray) -> Batch:
    for index in range(batch.size):
        _add_to(batch.numbers[index], more.numbers[rows[index]])
    return batch


@inlined
def _add_to(total: np.ndarray, more: np.ndarray) -> None:
    numbers, others = total.flat, more.flat
    for place in range(len(numbers)):
        numbers[place] += others[place]


@compiled_form_of(dot_rows)
def _dot_rows(batch: Batch, weights: Batch, rows: np.ndarray) -> Batch:
    for index in range(batch.size):
        numbers, others, total = batch.numbers[index].flat, weights.numbers[rows[index]].flat, np.float32(0)
        for place in range(len(numbers)):
            total += numbers[place] * others[place]
        numbers[0] = total
    return batch
