"""Counting the n-grams of a text, whose tokens may be uncertain (Riccardi, Hakkani-Tür and Tur, 2003)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.language.ngram import BEGIN, END, MARKS, ROOT

WEIGHTINGS = ("mean", "last", "least", "threshold")
_THRESHOLD = 0.5
_FAINT = 1e-6


@dataclass(frozen=True)
class Doubt:
    """How likely each token is to have been said, and how an n-gram's chance follows from its tokens'.

    `weighting` takes their geometric mean, the last, the least, or 1 if all pass a threshold and else 0.
    """

    confidences: Sequence[Sequence[float]]  # by sentence, then by token
    weighting: str = "mean"
    # By sentence. Those of one group are rival readings of the same speech, so their chances add up.
    groups: Sequence[int] | None = None


@dataclass(frozen=True, eq=False)
class Counts:
    """One entry per n-gram, in the order of `ngram.Trie`. Every token has a unigram, seen or not."""

    vocabulary: tuple[str, ...]
    parent: NDArray[np.int64]  # the n-gram without its last token
    token: NDArray[np.int64]
    suffix: NDArray[np.int64]  # the n-gram without its first token
    count: NDArray[np.float64]  # expected
    chances: NDArray[np.float32]  # (entries, 5): of its count being 0, 1, 2, 3 and 4


def count_ngrams(
    sentences: Sequence[Sequence[str]], order: int, vocabulary: Iterable[str] = (), doubt: Doubt | None = None
) -> Counts:
    """Count up to `order` tokens in a row, over the sentences' own tokens and those of `vocabulary`."""
    if order < 1:
        raise ValueError("An n-gram's order is at least 1.")
    tokens = tuple(sorted(set(vocabulary).union(*sentences)))
    text = _marked_text(sentences, tokens)
    size = MARKS + len(tokens)
    position = np.flatnonzero(text != BEGIN)
    weigher = _Weigher(doubt, text)
    parent = [np.array([-1]), np.full(size, ROOT)]
    token = [np.array([0]), np.arange(size)]
    suffix = [np.full(1 + size, ROOT)]
    tallies = [tally(position[:0], np.empty(0), 1), weigher.tally(text[position], position, 1, size)]

    ending = 1 + text  # the entry of the longest n-gram so far that ends at each position
    entries = 1 + size
    for length in range(2, order + 1):
        keys, which = np.unique(ending[position - 1] * size + text[position], return_inverse=True)
        shorter = np.empty(len(keys), np.int64)
        shorter[which] = ending[position]
        ending[position] = entries + which
        entries += len(keys)
        parent.append(keys // size)
        token.append(keys % size)
        suffix.append(shorter)
        tallies.append(weigher.tally(which, position, length, len(keys)))
        position = position[text[position - length + 1] != BEGIN]
    parents, last, suffixes = (np.concatenate(column, dtype=np.int64) for column in (parent, token, suffix))
    return Counts(tokens, parents, last, suffixes, *map(np.concatenate, zip(*tallies, strict=True)))


@njit(nogil=True, cache=True)
def tally(
    which: NDArray[np.int64], weights: NDArray[np.float64], entries: int
) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
    """`Counts.count` and `Counts.chances`, where each event happens independently with its weight."""
    expected, chances = np.zeros(entries), np.zeros((entries, 5), np.float32)
    chances[:, 0] = 1
    for event in range(len(which)):
        row, left = chances[which[event]], weights[event]
        expected[which[event]] += left
        while left > 0:
            chance = min(left, 1.0)
            for times in range(4, 0, -1):
                row[times] += chance * (row[times - 1] - row[times])
            row[0] *= 1 - chance
            left -= 1
    return expected, chances


class _Weigher:
    def __init__(self, doubt: Doubt | None, text: NDArray[np.int64]) -> None:
        self._doubt = doubt
        self._sentence = np.cumsum(text == BEGIN) - 1
        if doubt:
            # The marks are as sure as the tokens beside them.
            marked = (chain(row[:1] or [1.0], row, row[-1:] or [1.0]) for row in map(list, doubt.confidences))
            self._sure = np.fromiter(chain.from_iterable(marked), np.float64).clip(_FAINT, 1)
            if len(self._sure) != len(text) or doubt.weighting not in WEIGHTINGS:
                raise ValueError("Every token needs a confidence, and the weighting must be known.")

    def tally(
        self, which: NDArray[np.int64], position: NDArray[np.int64], length: int, entries: int
    ) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
        doubt = self._doubt
        if not doubt:
            return tally(which, np.ones(len(which)), entries)
        window = self._sure[position - np.arange(length)[:, None]]
        match doubt.weighting:
            case "mean":
                weights = window.prod(axis=0) ** (1 / length)
            case "last":
                weights = window[0]
            case "least":
                weights = window.min(axis=0)
            case _:
                weights = (window.min(axis=0) >= _THRESHOLD).astype(np.float64)
        if doubt.groups is not None:
            group = np.asarray(doubt.groups, np.int64)[self._sentence[position]]
            pairs, pair = np.unique(group * entries + which, return_inverse=True)
            which, weights = pairs % max(entries, 1), np.bincount(pair, weights).astype(np.float64)
        return tally(which, weights, entries)


def _marked_text(sentences: Sequence[Sequence[str]], tokens: tuple[str, ...]) -> NDArray[np.int64]:
    """All the sentences as token numbers, each between BEGIN and END."""
    numbers = {token: number for number, token in enumerate(tokens, MARKS)}
    marked = (chain((BEGIN,), map(numbers.__getitem__, sentence), (END,)) for sentence in sentences)
    return np.fromiter(chain.from_iterable(marked), np.int64)
