"""A back-off n-gram model as a trie in flat arrays, which numba kernels step through."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

# The marks are numbers, not strings, so that any string at all can be a token.
UNKNOWN, BEGIN, END = 0, 1, 2
MARKS = 3
ROOT = 0
NEVER = -99 * np.log(10)  # the customary log probability of the opening mark, which is never predicted


class Trie(NamedTuple):
    """One entry per n-gram, sorted by order, context and last token. Entry ROOT is the empty n-gram,
    and token t's unigram is entry 1 + t. Scores are natural logarithms."""

    token: NDArray[np.int32]
    children: NDArray[np.int32]  # entry i's extensions are children[i]:children[i + 1]
    suffix: NDArray[np.int32]  # the longest shorter ending that is listed
    state: NDArray[np.int32]  # the longest ending that affects what follows
    log_prob: NDArray[np.float32]
    backoff: NDArray[np.float32]


@njit(nogil=True, cache=True)
def step(trie: Trie, state: int, token: int) -> tuple[float, int]:
    """The log probability of `token` in `state`, and the state after it."""
    penalty = 0.0
    while state != ROOT:
        low, high = trie.children[state], trie.children[state + 1]
        while high - low > 1:
            middle = (low + high) >> 1
            if trie.token[middle] <= token:
                low = middle
            else:
                high = middle
        if low < high and trie.token[low] == token:
            return penalty + trie.log_prob[low], trie.state[low]
        penalty += trie.backoff[state]
        state = trie.suffix[state]
    return penalty + trie.log_prob[1 + token], trie.state[1 + token]


def levels(parent: NDArray[np.int64]) -> Iterator[slice]:
    """The unigrams' entries, the bigrams' and so on, given each entry's context (-1 for ROOT)."""
    first = 1
    while first < len(parent):
        stop = int(np.searchsorted(parent, first))
        yield slice(first, stop)
        first = stop


@dataclass(frozen=True, eq=False)
class NGram:
    """Token `vocabulary[i]` has the number MARKS + i; every other string is UNKNOWN."""

    vocabulary: tuple[str, ...]
    trie: Trie

    @classmethod
    def from_entries(
        cls,
        vocabulary: tuple[str, ...],
        parent: NDArray[np.int64],
        token: NDArray[np.int64],
        log_prob: NDArray[np.float64],
        backoff: NDArray[np.float64],
    ) -> NGram:
        """Link entries that are in the order of `Trie`. A NaN log probability is found by backing off."""
        size = MARKS + len(vocabulary)
        keys = parent * size + token
        children = np.searchsorted(parent, np.arange(len(parent) + 1))
        matters = (np.diff(children) > 0) | (backoff != 0)
        suffix, state = np.zeros((2, len(parent)), np.int32)
        log_prob = log_prob.copy()
        for level in levels(parent):
            entries = np.arange(level.start, level.stop)
            pending = entries[parent[level] != ROOT]
            context = parent[pending]
            penalty = np.zeros(len(pending))
            while len(pending):
                penalty += backoff[context]
                context = suffix[context].astype(np.int64)
                wanted = context * size + token[pending]
                found = np.searchsorted(keys[: level.start + 1], wanted)
                listed = keys[found] == wanted
                suffix[pending[listed]] = found[listed]
                unscored = listed & np.isnan(log_prob[pending])
                log_prob[pending[unscored]] = penalty[unscored] + log_prob[found[unscored]]
                pending, context, penalty = pending[~listed], context[~listed], penalty[~listed]
            state[level] = np.where(matters[level], entries, state[suffix[level]])
        scores = log_prob.astype(np.float32), backoff.astype(np.float32)
        return cls(
            vocabulary, Trie(token.astype(np.int32), children.astype(np.int32), suffix, state, *scores)
        )

    @property
    def parent(self) -> NDArray[np.int64]:
        """Each entry's context, or -1 for ROOT."""
        sizes = np.diff(self.trie.children, prepend=0)
        return np.repeat(np.arange(-1, len(sizes) - 1), sizes)

    @property
    def start(self) -> int:
        """The state in which a sentence opens."""
        return int(self.trie.state[1 + BEGIN])

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.vocabulary, MARKS)}

    def encode(self, tokens: Iterable[str]) -> NDArray[np.int32]:
        return np.fromiter((self._numbers.get(token, UNKNOWN) for token in tokens), np.int32)

    def log_prob(self, tokens: Iterable[str]) -> float:
        """The natural log of a whole sentence's probability, its ending included."""
        total, state = 0.0, self.start
        for token in [*self.encode(tokens).tolist(), END]:
            score, state = step(self.trie, state, token)
            total += score
        return total
