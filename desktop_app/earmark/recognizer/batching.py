"""Cutting long sequences into overlapping windows, and gathering short ones into batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

Window = tuple[int, slice]  # which sequence, and which of its frames
T = TypeVar("T")

BATCH_SECONDS = 27.0  # of audio that one core takes on at a time


def runs_of(things: Iterable[T], size: Callable[[T], float], enough: float) -> Iterator[list[T]]:
    """In order. Each run ends with the thing that brings it to `enough`."""
    run, reached = [], 0.0
    for thing in things:
        run.append(thing)
        if (reached := reached + size(thing)) >= enough:
            yield run
            run, reached = [], 0.0
    if run:
        yield run


def run_in_windows(
    run: Callable[[list[Window]], Sequence[np.ndarray]],
    lengths: Sequence[int],
    *,
    width: int,
    longest: int,
    context: int,
    batch_frames: int,
) -> list[np.ndarray]:
    """Float32 (length, width) for each sequence, from `run`, which gives (frames, width) for each window.

    No window passes `longest` frames. The `context` frames beside a cut are run but not kept.
    """
    results = [np.empty((length, width), np.float32) for length in lengths]
    for batch in _batches(lengths, longest, context, batch_frames):
        outputs = run([window for window, _ in batch])
        for ((index, seen), kept), output in zip(batch, outputs, strict=True):
            results[index][kept] = output[kept.start - seen.start : kept.stop - seen.start]
    return results


def _batches(
    lengths: Sequence[int], longest: int, context: int, batch_frames: int
) -> Iterator[list[tuple[Window, slice]]]:
    batch: list[tuple[Window, slice]] = []
    frames = 0
    for index, length in enumerate(lengths):
        step = longest if length <= longest else longest - 2 * context
        for start in range(0, length, step):
            kept = slice(start, min(start + step, length))
            seen = slice(max(0, start - context), min(kept.stop + context, length))
            if batch and frames + seen.stop - seen.start > batch_frames:
                yield batch
                batch, frames = [], 0
            batch.append(((index, seen), kept))
            frames += seen.stop - seen.start
    if batch:
        yield batch
