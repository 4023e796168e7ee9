"""The small network that turns an encoder's frames into letter probabilities.

Each block filters every channel over time and then mixes the channels. Utterances lie end to end in one
matrix with empty rows between them, so a batch has little padding and few distinct shapes.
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

_ROW_STEP = 256  # the processor's library compiles and keeps a kernel for each shape, so shapes are few
_BATCH_FRAMES = 2048


def weight_shapes(
    features: int, units: int, blocks: int, width: int, hidden: int, taps: int
) -> dict[str, tuple[int, ...]]:
    return {
        "mean": (features,),
        "deviation": (features,),
        "input": (width, features),
        "input_bias": (width,),
        "filter": (blocks, width, taps),
        "widen": (blocks, hidden, width),
        "widen_bias": (blocks, hidden),
        "narrow": (blocks, width, hidden),
        "output": (units, width),
        "output_bias": (units,),
    }


def lay_out(lengths: Sequence[int], taps: int) -> tuple[list[slice], np.ndarray]:
    """Each utterance's rows, too far apart for a filter to join, and a (rows, 1) mask that is 1 in them."""
    spans, row = [], 0
    for length in lengths:
        spans.append(slice(row, row + length))
        row += length + taps // 2
    filled = np.zeros((spans[-1].stop + -spans[-1].stop % _ROW_STEP, 1), np.float32)
    for span in spans:
        filled[span] = 1
    return spans, filled


def forward(
    weights: Mapping[str, Tensor],
    frames: Tensor,
    filled: Tensor,
    drop: Callable[[Tensor], Tensor] = lambda values: values,
) -> Tensor:
    """Standardised (rows, features) -> float32 log-probabilities (rows, units).

    Products are taken in the type of `frames`, and summed up in float32.
    """
    dtype = frames.dtype
    state = functional.linear(frames, weights["input"].to(dtype)) + weights["input_bias"]
    blocks = (weights[name].to(dtype) for name in ("widen", "widen_bias", "narrow"))
    for taps, widen, bias, narrow in zip(weights["filter"], *blocks, strict=True):
        hidden = functional.linear(_normal(_filter(state * filled, taps)).to(dtype), widen, bias).relu_()
        state = state + functional.linear(drop(hidden), narrow)
    scores = functional.linear(drop(_normal(state).to(dtype)), weights["output"].to(dtype))
    return (scores + weights["output_bias"]).log_softmax(1)


def _normal(state: Tensor) -> Tensor:
    return functional.layer_norm(state, state.shape[1:])


def _filter(state: Tensor, taps: Tensor) -> Tensor:
    width, count = taps.shape
    column = state[None, :, None].permute(0, 3, 1, 2)  # channels last: the fastest layout, and no copy
    filtered = functional.conv2d(column, taps[:, None, :, None], padding=(count // 2, 0), groups=width)
    return filtered.permute(0, 2, 3, 1).reshape(state.shape)


class Head:
    def __init__(self, weights: HeadWeights) -> None:
        self._mean, self._deviation = weights["mean"], weights["deviation"]
        self._weights = {name: torch.tensor(array) for name, array in weights.items()}
        self._dtype = fast_dtype(torch.device("cpu"))
        self._blocks, _, self._taps = weights["filter"].shape
        self.width = len(self._mean)  # of the features that it reads
        self.units = len(weights["output"])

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
            context=min(self._blocks * (self._taps // 2), _BATCH_FRAMES // 4),
            batch_frames=_BATCH_FRAMES,
        )

    def _run(self, features: Sequence[Features], windows: list[Window]) -> list[np.ndarray]:
        spans, filled = lay_out([seen.stop - seen.start for _, seen in windows], self._taps)
        rows = np.zeros((len(filled), self.width), np.float32)
        for (index, seen), span in zip(windows, spans, strict=True):
            np.multiply(
                features[index].values[seen], features[index].scales / self._deviation, out=rows[span]
            )
        rows -= self._mean / self._deviation
        result = forward(self._weights, torch.from_numpy(rows).to(self._dtype), torch.from_numpy(filled))
        return [result[span].numpy() for span in spans]


def load_head(weights: HeadWeights) -> Head:
    malformed = EarmarkError("The model's acoustic weights are damaged, or come from a newer Earmark.")
    try:
        blocks, width, taps = weights["filter"].shape
        hidden = weights["widen"].shape[1]
        shapes = weight_shapes(len(weights["mean"]), len(weights["output"]), blocks, width, hidden, taps)
    except (LookupError, TypeError, ValueError) as error:
        raise malformed from error
    if (
        {name: array.shape for name, array in weights.items()} != shapes
        or not all(a.size and a.dtype == np.float32 and np.isfinite(a).all() for a in weights.values())
        or taps % 2 == 0
        or weights["deviation"].min() <= 0
    ):
        raise malformed
    return Head(weights)
