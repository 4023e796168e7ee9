"""Training batches in which no utterance looks the same twice: a head soon learns its data by heart."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numba
import numpy as np
import torch
from torch import Tensor

from earmark.recognizer.examples import Example, fits
from earmark.recognizer.head import HeadWeights, lay_out

BATCH_FRAMES = 1280
_STRETCH = 0.2  # the most that the logarithm of the speed changes
_CHANNEL_DROPOUT = 0.1  # for a whole utterance
_VALUE_DROPOUT = 0.1
_HIDDEN_DROPOUT = 0.1
_MASKED_SHARE = 0.1  # of the frames
_LONGEST_MASK = 6
_WAITING = 12  # examples in hand, from which those that fit fill a batch
_MASK_VALUES = 1 << 22  # dropout masks are slices of one long one: drawing each anew would double a step


@dataclass(frozen=True)
class Batch:
    frames: Tensor  # standardised (rows, features)
    filled: Tensor  # (rows, 1): 0 between utterances
    spans: list[slice]
    examples: list[Example]


class Augmenter:
    def __init__(self, weights: HeadWeights, dtype: torch.dtype, random: np.random.Generator) -> None:
        self._mean, self._deviation = weights["mean"], weights["deviation"]
        self._taps = weights["filter"].shape[2]
        self._dtype = dtype
        self._random = random
        self._value_mask = self._mask(_VALUE_DROPOUT, _MASK_VALUES // 8)
        self._hidden_mask = torch.from_numpy(self._mask(_HIDDEN_DROPOUT, _MASK_VALUES)).to(dtype)

    def drop(self, values: Tensor) -> Tensor:
        """Dropout for the head's own layers."""
        if len(self._hidden_mask) < 2 * values.numel():
            self._hidden_mask = torch.from_numpy(self._mask(_HIDDEN_DROPOUT, 2 * values.numel())).to(
                self._dtype
            )
        start = int(self._random.integers(len(self._hidden_mask) - values.numel()))
        return values * self._hidden_mask[start : start + values.numel()].view_as(values)

    def batches(self, examples: Sequence[Example]) -> Iterator[Batch]:
        """Without end. An example longer than BATCH_FRAMES has a batch to itself."""
        order = self._shuffled(examples)
        waiting: list[tuple[Example, int]] = []
        while True:
            while len(waiting) < _WAITING:
                example = next(order)
                if example.copies:
                    versions = (example.features, *example.copies)
                    version = versions[self._random.integers(len(versions))]
                    example = (
                        replace(example, features=version)
                        if fits(version.frames, example.labels)
                        else example
                    )
                length = round(example.features.frames * math.exp(self._random.uniform(-_STRETCH, _STRETCH)))
                waiting.append((example, length if fits(length, example.labels) else example.features.frames))
            chosen: list[tuple[Example, int]] = []
            candidates, waiting, room = waiting, [], BATCH_FRAMES
            for example, length in candidates:
                if length <= room or not chosen:
                    chosen.append((example, length))
                    room -= length + self._taps // 2
                else:
                    waiting.append((example, length))
            yield self._compose(chosen)

    def _shuffled(self, examples: Sequence[Example]) -> Iterator[Example]:
        weights = np.array([example.weight for example in examples])
        while True:
            drawn = np.flatnonzero(self._random.random(len(weights)) * weights.max() < weights)
            yield from (examples[index] for index in self._random.permutation(drawn))

    def _compose(self, chosen: list[tuple[Example, int]]) -> Batch:
        random, width = self._random, len(self._mean)
        spans, filled = lay_out([length for _, length in chosen], self._taps)
        rows = np.zeros((len(filled), width), np.float32)
        for (example, length), span in zip(chosen, spans, strict=True):
            features = example.features
            places = (np.arange(length) + random.random()) * features.frames / length
            gain = self._mask(_CHANNEL_DROPOUT, width) / self._deviation
            starts = random.integers(len(self._value_mask) - width, size=length)
            scale, shift = gain * features.scales, -gain * self._mean
            _resample(rows[span], features.values, places, scale, shift, self._value_mask, starts)
        for start in random.integers(
            len(rows), size=int(len(rows) * _MASKED_SHARE * 2 / (1 + _LONGEST_MASK))
        ):
            rows[start : start + random.integers(_LONGEST_MASK) + 1] = 0
        examples = [example for example, _ in chosen]
        return Batch(torch.from_numpy(rows).to(self._dtype), torch.from_numpy(filled), spans, examples)

    def _mask(self, dropout: float, count: int) -> np.ndarray:
        return (self._random.random(count, np.float32) >= dropout) / np.float32(1 - dropout)


@numba.njit(nogil=True, cache=True, fastmath=True)
def _resample(
    rows: np.ndarray,
    values: np.ndarray,
    places: np.ndarray,
    scale: np.ndarray,
    shift: np.ndarray,
    mask: np.ndarray,
    mask_starts: np.ndarray,
) -> None:
    """Fill `rows` with `values` interpolated at `places`, scaled, shifted and masked, in one pass."""
    last = len(values) - 1
    for frame in range(len(rows)):
        before = min(int(places[frame]), last)
        late = np.float32(places[frame] - before)
        early = np.float32(1) - late
        row, kept = rows[frame], mask[mask_starts[frame] :]
        first, second = values[before], values[min(before + 1, last)]
        for channel in range(len(row)):
            value = np.float32(first[channel]) * early + np.float32(second[channel]) * late
            row[channel] = (value * scale[channel] + shift[channel]) * kept[channel]
