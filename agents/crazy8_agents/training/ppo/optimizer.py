"""Muon for the weight matrices and Adam for the rest, as one optimiser.

PyTorch's own Muon computes in bfloat16, which most CPUs emulate slowly, and leaves the other weights to a second one.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_BETAS = (0.9, 0.99)
_QUINTIC = (3.4445, -4.7750, 2.0315)  # from Jordan et al. (2024): five rounds take any singular value close to 1


class Muon:
    """Has what Stable-Baselines3 uses of ``torch.optim.Optimizer``, which spends a second importing a compiler."""

    def __init__(self, weights: Iterable[Tensor], lr: float, decay: float, precision: torch.dtype) -> None:
        self._precision = precision
        self.state = {each: {"mean": torch.zeros_like(each), "square": torch.zeros_like(each)} for each in weights}
        self.param_groups = [{"lr": lr, "decay": decay}]

    def zero_grad(self) -> None:
        for tensor in self.state:
            tensor.grad = None

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for tensor, state in self.state.items():
            if (gradient := tensor.grad) is None:
                continue
            mean = state["mean"].lerp_(gradient, 1 - _BETAS[0])
            if tensor.ndim == 2 and min(tensor.shape) > 1:
                tensor.mul_(1 - group["lr"] * group["decay"])
                direction = _orthogonalised(gradient.lerp(mean, _BETAS[0]).to(self._precision))
                tensor.sub_(direction, alpha=group["lr"] * 0.2 * max(tensor.shape) ** 0.5)  # as large as Adam's steps
            else:
                square = state["square"].lerp_(gradient.square(), 1 - _BETAS[1])
                tensor.addcdiv_(mean, square.sqrt().add_(1e-6), value=-group["lr"])


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with all its singular values near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
