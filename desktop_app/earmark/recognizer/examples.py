"""What the head learns from, and how an example too long for one batch is cut up."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.recognizer.alphabet import BLANK, SPACE
from earmark.recognizer.feature_cache import Features

_PIECE_FRAMES = 600
_SURE_RUN = 3  # this many letters in a row, recognised as typed, are not chance


@dataclass(frozen=True, eq=False)
class Example:
    features: Features
    labels: np.ndarray  # int32 indices into the units, never the blank
    weight: float = 1.0  # how often it is learned from, relative to the others
    copies: tuple[Features, ...] = ()  # the same speech played faster or slower
    drafted: bool = False  # its labels are a machine's


def fits(frames: int, labels: np.ndarray) -> bool:
    """Whether CTC can hold the labels: a frame for each, and a blank between two that are the same."""
    return frames >= max(1, len(labels) + int(np.count_nonzero(np.diff(labels) == 0)))


def cut(example: Example, log_probs: np.ndarray) -> list[Example]:
    """Pieces of about twelve seconds, cut between words where there is a boundary near.

    The letters that a head's `log_probs` got right tie the transcript to the audio, and the rest are spread
    evenly between them. So a head that knows nothing yet still gives pieces, and a better one better pieces.
    """
    features, labels = example.features, example.labels
    times = _label_frames(labels, log_probs)
    spaces = times[labels == SPACE]
    edges = np.linspace(0, features.frames, 1 + -(-features.frames // _PIECE_FRAMES)).astype(int)
    if len(spaces):
        for number, edge in enumerate(edges[1:-1], 1):
            nearest = spaces[np.abs(spaces - edge).argmin()]
            if abs(nearest - edge) < _PIECE_FRAMES // 4:
                edges[number] = nearest
    pieces, values = [], features.values  # shelved ones are read anew at each use
    for start, end in pairwise(edges):
        said = labels[slice(*np.searchsorted(times, [start, end]))]
        letters = np.flatnonzero(said != SPACE)
        said = said[letters[0] : letters[-1] + 1] if len(letters) else said[:0]
        pieces.append(
            replace(
                example,
                features=Features(values[start:end], features.scales),
                labels=said,
                copies=(),
            )
        )
    return pieces


def _label_frames(labels: np.ndarray, log_probs: np.ndarray) -> np.ndarray:
    best = log_probs.argmax(axis=1)
    spikes = np.flatnonzero((best != BLANK) & (np.diff(best, prepend=BLANK) != 0))
    places, frames = [-1], [0]
    for run in Levenshtein.editops(labels.tolist(), best[spikes].tolist()).as_matching_blocks():
        if run.size >= _SURE_RUN:
            places += range(run.a, run.a + run.size)
            frames += spikes[run.b : run.b + run.size].tolist()
    return np.interp(np.arange(len(labels)), [*places, len(labels)], [*frames, len(best) - 1])
