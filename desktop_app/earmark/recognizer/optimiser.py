"""Muon (Jordan et al. 2024) for the blocks' matrices, and AdamW for the rest.

Muon gives every direction of an update the same length, and a small head then needs fewer steps.
torch's own version always multiplies in bfloat16, which most laptops emulate slowly.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

_ADAM_RATE = 0.01
_MUON_RATE = 0.02
_DECAY = 0.1
_MOMENTUM = 0.9
_SQUARE_MOMENTUM = 0.98
_LONGEST_GRADIENT = 1.0
_MUON_WEIGHTS = ("widen", "narrow")


class Optimiser:
    def __init__(self, weights: Mapping[str, Tensor], dtype: torch.dtype) -> None:
        self._weights = weights
        self._dtype = dtype
        self._means = {name: torch.zeros_like(weight) for name, weight in weights.items()}
        self._squares = {name: torch.zeros_like(weights[name]) for name in weights.keys() - _MUON_WEIGHTS}
        self._steps = 0

    @torch.no_grad()
    def step(self, gradients: Mapping[str, Tensor], pace: float) -> None:
        """Change the weights in place. `pace` is the share of the full learning rates."""
        self._steps += 1
        length = float(torch.stack([gradient.norm() for gradient in gradients.values()]).norm())
        for name, weight in self._weights.items():
            gradient = gradients[name] / max(1, length / _LONGEST_GRADIENT)
            mean = self._means[name].lerp_(gradient, 1 - _MOMENTUM)
            if name in _MUON_WEIGHTS:
                rate = pace * _MUON_RATE
                update = _orthogonal(gradient.lerp_(mean, _MOMENTUM), self._dtype)
                size = 0.2 * max(weight.shape) ** 0.5  # as large as Adam's usually is (Liu et al. 2025)
            else:
                rate = pace * _ADAM_RATE
                square = self._squares[name].lerp_(gradient.square_(), 1 - _SQUARE_MOMENTUM)
                update = mean / square.sqrt().add_(1e-9)
                size = (1 - _SQUARE_MOMENTUM**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
            if not name.endswith("bias"):
                weight.mul_(1 - rate * _DECAY)
            weight.add_(update, alpha=-rate * size)


def _orthogonal(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """(count, rows, columns) with each matrix's singular values brought near 1, by Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT, dtype).mT
    matrices = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-20)).to(dtype).contiguous()
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices
