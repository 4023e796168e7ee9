"""A linear layer whose products are taken in 8-bit integers, twice as fast as in the best float format.

Each row of the input is rounded on a scale of its own, so its result does not depend on its batch.
"""

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor, nn

from earmark.recognizer.precision import largest_int8_weight

Floats = NDArray[np.float32]


_SAMPLE_ROWS = 100


class Int8Linear(nn.Module):
    """The first rows that it is given must be typical: they show which inputs stray much further than most.

    Those would coarsen the rest, so half of the difference is moved into the weights (Xiao et al. 2023).
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self._weight: Tensor | None = weight
        self._bias = bias.float().numpy()

    def _round_weights(self, weight: Tensor, sample: Tensor) -> None:
        evening = (sample.abs().amax(0).clamp(min=1e-3) / weight.abs().amax(0).clamp(min=1e-5)).sqrt()
        weight = weight * evening
        self._evening = evening.reciprocal().numpy()
        self._steps = weight.abs().amax(1).clamp(min=1e-12) / largest_int8_weight()
        whole = weight.div_(self._steps[:, None]).round_()
        self._sums = (whole.sum(1) * self._steps).numpy()
        self._packed = torch.ops.onednn.qlinear_prepack(whole.to(torch.int8), None)
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        self._weight = None

    def forward(self, rows: Tensor) -> Tensor:
        rows = rows.float()
        if self._weight is not None:
            self._round_weights(self._weight.float(), rows[:_SAMPLE_ROWS])
        whole, steps, lows = _rounded(rows.contiguous().numpy(), self._evening)
        inputs, weights = (torch.from_numpy(whole), 1.0, 0), (self._packed, self._steps, self._zeros)
        products = torch.ops.onednn.qlinear_pointwise(
            *inputs, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        _restore(products.numpy(), steps, lows, self._sums, self._bias)
        return products


@njit(nogil=True, cache=True, fastmath=True)
def _rounded(rows: Floats, factors: Floats) -> tuple[NDArray[np.uint8], Floats, Floats]:
    """Whole numbers, steps and lows, such that rows * factors is about whole * step + low."""
    count, width = rows.shape
    whole = np.empty((count, width), np.uint8)
    steps, lows = np.empty(count, np.float32), np.empty(count, np.float32)
    even = np.empty(width, np.float32)
    # As signed integers the greatest float's bits are the greatest, and as unsigned ones the most negative's.
    # Only integers are compared many at a time.
    signed, unsigned = even.view(np.int32), even.view(np.uint32)
    for row in range(count):
        given, rounded, top, bottom = rows[row], whole[row], np.int32(0), np.uint32(1 << 31)
        for at in range(width):
            even[at] = given[at] * factors[at]
        for at in range(width):
            top, bottom = max(top, signed[at]), max(bottom, unsigned[at])
        low, high = np.uint32(bottom).view(np.float32), np.int32(top).view(np.float32)
        step = max((high - low) / np.float32(255), np.float32(1e-20))
        steps[row], lows[row], fineness = step, low, np.float32(1) / step
        for at in range(width):
            rounded[at] = np.int32((even[at] - low) * fineness + np.float32(0.5))
    return whole, steps, lows


@njit(nogil=True, cache=True, fastmath=True)
def _restore(products: Floats, steps: Floats, lows: Floats, sums: Floats, bias: Floats) -> None:
    for row in range(len(products)):
        step, low = steps[row], lows[row]
        for at in range(products.shape[1]):
            products[row, at] = products[row, at] * step + low * sums[at] + bias[at]
