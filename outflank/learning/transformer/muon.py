"""Muon (Jordan et al. 2024): momentum whose every update is made roughly orthogonal.

PyTorch's own works in bfloat16, which most CPUs multiply very slowly.
"""

from collections.abc import Iterable
from typing import Any

import torch

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5


def _orthogonal(matrix: torch.Tensor) -> torch.Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    x = matrix / (torch.linalg.matrix_norm(matrix) + 1e-7)
    for _ in range(_ITERATIONS):
        gram = x @ x.T
        x = a * x + (b * gram + c * gram @ gram) @ x
    return torch.as_tensor(x)


class Muon(torch.optim.Optimizer):
    """An optimizer for a model's weight matrices. Its other parameters need another, such as AdamW."""

    def __init__(self, matrices: Iterable[torch.Tensor], lr: float, weight_decay: float) -> None:
        """Updates are scaled to the size of AdamW's, so that one learning rate serves both."""
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                update = _orthogonal(matrix.grad.lerp(momentum, _MOMENTUM)) * 0.2 * max(matrix.shape) ** 0.5
                matrix.data.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=group["lr"])
