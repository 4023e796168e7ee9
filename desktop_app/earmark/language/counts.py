"""Counting the n-grams of a text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from earmark.language.ngram import BEGIN, END, MARKS, ROOT


@dataclass(frozen=True, eq=False)
class Counts:
    """One entry per n-gram, in the order of `ngram.Trie`. Every token has a unigram, seen or not."""

    vocabulary: tuple[str, ...]
    parent: NDArray[np.int64]  # the n-gram without its last token
    token: NDArray[np.int64]
    suffix: NDArray[np.int64]  # the n-gram without its first token
    count: NDArray[np.int64]


def count_ngrams(sentences: Sequence[Sequence[str]], order: int, vocabulary: Iterable[str] = ()) -> Counts:
    """Count up to `order` tokens in a row, over the sentences' own tokens and those of `vocabulary`."""
    if order < 1:
        raise ValueError("An n-gram's order is at least 1.")
    tokens = tuple(sorted(set(vocabulary).union(*sentences)))
    text = _marked_text(sentences, tokens)
    size = MARKS + len(tokens)
    position = np.flatnonzero(text != BEGIN)
    parent = [np.array([-1]), np.full(size, ROOT)]
    token = [np.array([0]), np.arange(size)]
    suffix = [np.full(1 + size, ROOT)]
    count = [np.array([0]), np.bincount(text[position], minlength=size)]

    ending = 1 + text  # the entry of the longest n-gram so far that ends at each position
    entries = 1 + size
    for length in range(2, order + 1):
        keys, which, times = np.unique(
            ending[position - 1] * size + text[position], return_inverse=True, return_counts=True
        )
        shorter = np.empty(len(keys), np.int64)
        shorter[which] = ending[position]
        ending[position] = entries + which
        entries += len(keys)
        parent.append(keys // size)
        token.append(keys % size)
        suffix.append(shorter)
        count.append(times)
        position = position[text[position - length + 1] != BEGIN]
    return Counts(
        tokens, *(np.concatenate(column, dtype=np.int64) for column in (parent, token, suffix, count))
    )


def _marked_text(sentences: Sequence[Sequence[str]], tokens: tuple[str, ...]) -> NDArray[np.int64]:
    """All the sentences as token numbers, each between BEGIN and END."""
    numbers = {token: number for number, token in enumerate(tokens, MARKS)}
    marked = (chain((BEGIN,), map(numbers.__getitem__, sentence), (END,)) for sentence in sentences)
    return np.fromiter(chain.from_iterable(marked), np.int64)
