"""The small network that turns an encoder's frames into letter probabilities.

It thinks in steps of two frames, which halves the work, and gives each frame its own output. Utterances lie
end to end in one matrix with empty steps between them, so a batch has no padding and few distinct shapes.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from earmark.errors import EarmarkError
from earmark.recognizer.batching import Window, run_in_windows
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.precision import fast_dtype

HeadWeights = dict[str, np.ndarray]  # float32, named and shaped as `weight_shapes` says

STRIDE = 2  # frames per step
STEP_MULTIPLE = 256  # batches are filled up to this: the processor's library keeps a kernel for each shape
_BATCH_FRAMES = 4096


def weight_shapes(
    features: int, units: int, width: int, hidden: int, kernel: int, blocks: int
) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {
        "mean": (features,),
        "deviation": (features,),
        "input": (width, features),
        "input_bias": (width,),
        "output": (STRIDE, units, width),
        "output_bias": (STRIDE, units),
    }
    for block in range(blocks):
        shapes[f"filter.{block}"] = (kernel, width)
        shapes[f"widen.{block}"] = (hidden, width)
        shapes[f"widen_bias.{block}"] = (hidden,)
        shapes[f"narrow.{block}"] = (width, hidden)
    return shapes


def count_blocks(weights: Mapping[str, object]) -> int:
    return sum(name.startswith("filter.") for name in weights)


def forward(
    weights: Mapping[str, Tensor],
    steps: Tensor,
    filled: Tensor,
    drop: Callable[[Tensor], Tensor] = lambda values: values,
) -> Tensor:
    """Standardised (steps, features) -> log-probabilities (STRIDE * steps, units).

    `filled` (steps, 1) is 0 between utterances. Products are taken in the type of `steps`.
    """

    def linear(values: Tensor, name: str) -> Tensor:
        return functional.linear(values, weights[name].flatten(0, -2).to(steps.dtype))

    def normal(values: Tensor) -> Tensor:
        return functional.layer_norm(values, values.shape[1:]).to(steps.dtype)

    state = linear(steps, "input") + weights["input_bias"]
    for block in range(count_blocks(weights)):
        hidden = linear(normal(_filter(state * filled, weights[f"filter.{block}"])), f"widen.{block}")
        hidden = (hidden + weights[f"widen_bias.{block}"].to(steps.dtype)).relu_()
        state = state + linear(drop(hidden), f"narrow.{block}")
    scores = linear(drop(normal(state)), "output") + weights["output_bias"].flatten()
    return scores.view(STRIDE * len(steps), -1).log_softmax(1)


def _filter(state: Tensor, taps: Tensor) -> Tensor:
    """Convolve each channel over time."""
    kernel, width = taps.shape
    image = state[None, None].permute(0, 3, 1, 2)  # channels last: no copy is made
    filtered = functional.conv2d(image, taps.T[:, None, None], padding=(0, kernel // 2), groups=width)
    return filtered.permute(0, 2, 3, 1).reshape(state.shape)


class Head:
    def __init__(self, weights: HeadWeights) -> None:
        self._weights = {name: torch.tensor(array) for name, array in weights.items()}
        self._dtype = fast_dtype(torch.device("cpu"))
        self._gap = len(weights["filter.0"]) // 2
        self.width = len(weights["mean"])  # of the features that it reads
        self.units = weights["output"].shape[1]

    @torch.inference_mode()
    def log_probs(self, features: Sequence[Features]) -> list[np.ndarray]:
        """Float32 (frames, units) for each utterance."""
        if any(utterance.values.shape[1] != self.width for utterance in features):
            raise EarmarkError("The model was trained on the output of another encoder.")
        return run_in_windows(
            lambda windows: self._run(features, windows),
            [utterance.frames for utterance in features],
            width=self.units,
            longest=_BATCH_FRAMES,
            context=STRIDE * self._gap * count_blocks(self._weights),
            batch_frames=_BATCH_FRAMES,
        )

    def _run(self, features: Sequence[Features], windows: list[Window]) -> list[np.ndarray]:
        lengths = [-((frames.start - frames.stop) // STRIDE) for _, frames in windows]
        starts = np.cumsum([0, *(length + self._gap for length in lengths)])
        steps = np.zeros((starts[-1] + -starts[-1] % STEP_MULTIPLE, self.width), np.float32)
        filled = torch.zeros(len(steps), 1)
        mean, deviation = self._weights["mean"].numpy(), self._weights["deviation"].numpy()
        for (index, frames), start, length in zip(windows, starts, lengths, strict=False):
            values = features[index].values[frames]
            rows = steps[start : start + length]
            rows[:] = values[::2]
            rows[: len(values) // 2] += values[1::2]
            rows[len(values) // 2 :] *= 2
            rows *= features[index].scales / deviation / 2
            rows -= mean / deviation
            filled[start : start + length] = 1
        result = forward(self._weights, torch.from_numpy(steps).to(self._dtype), filled).numpy()
        return [result[STRIDE * start :] for start in starts[:-1]]


def load_head(weights: HeadWeights) -> Head:
    malformed = EarmarkError("The model's acoustic weights are damaged, or come from a newer Earmark.")
    try:
        width, features = weights["input"].shape
        kernel, units = len(weights["filter.0"]), weights["output"].shape[1]
        shapes = weight_shapes(features, units, width, len(weights["widen.0"]), kernel, count_blocks(weights))
    except (LookupError, TypeError, ValueError) as error:
        raise malformed from error
    if (
        {name: array.shape for name, array in weights.items()} != shapes
        or not all(a.size and a.dtype == np.float32 and np.isfinite(a).all() for a in weights.values())
        or kernel % 2 == 0
        or weights["deviation"].min() <= 0
    ):
        raise malformed
    return Head(weights)
