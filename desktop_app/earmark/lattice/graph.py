"""Word lattices as flat arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from earmark.errors import EarmarkError

EMPTY = 0
"""The number of the empty word."""

_VAST = 1e250  # counts as infinite, since sums of such numbers would be

Indices = NDArray[np.int32]
Reals = NDArray[np.float64]


@dataclass(frozen=True)
class Scales:
    """An arc scores `acoustic * its acoustic + language * its language`, plus `word_bonus` unless empty."""

    acoustic: float = 1.0
    language: float = 1.0
    word_bonus: float = 0.0


@dataclass(frozen=True, eq=False)
class Lattice:
    """An acyclic graph whose paths from state 0 to the last state are the competing transcripts.

    Arcs are sorted by source, lead to a higher state and all lie on a path: `from_arcs` sees to that.
    Scores are natural logarithms, and higher is better.
    """

    words: tuple[str, ...]  # distinct, with words[EMPTY] == ""
    source: Indices  # (arcs,)
    target: Indices  # (arcs,)
    word: Indices  # (arcs,), into `words`
    acoustic: Reals  # (arcs,)
    language: Reals  # (arcs,)
    times: Reals | None = None  # (states,), seconds

    @property
    def arcs(self) -> int:
        return len(self.source)

    @property
    def states(self) -> int:
        return int(self.target[-1]) + 1 if self.arcs else 1

    def scores(self, scales: Scales) -> Reals:
        scores = scales.acoustic * self.acoustic + scales.language * self.language
        return scores + scales.word_bonus * (self.word != EMPTY) if scales.word_bonus else scores

    def text(self, arcs: Indices) -> str:
        """The words along a path."""
        return " ".join(self.words[word] for word in self.word[arcs].tolist() if word != EMPTY)

    @classmethod
    def from_arcs(
        cls,
        words: Sequence[str],
        source: ArrayLike,
        target: ArrayLike,
        word: ArrayLike,
        acoustic: ArrayLike,
        language: ArrayLike,
        *,
        start: int,
        final: int,
        times: ArrayLike | None = None,
        name: str = "The lattice",
    ) -> Lattice:
        """Sort and renumber arcs given in any order, leaving out those on no path from `start` to `final`.

        An arc scored minus infinity is impossible, and is left out too. Errors begin with `name`.
        """
        ends = np.concatenate(([start, final], source, target), dtype=np.int64, casting="unsafe")
        word = np.asarray(word, np.int32)
        acoustic, language = np.asarray(acoustic, np.float64), np.asarray(language, np.float64)
        times = None if times is None else np.asarray(times, np.float64)
        arcs, states = len(word), int(ends.max()) + 1
        if words[EMPTY] or not len(ends) - 2 == 2 * arcs == 2 * len(acoustic) == 2 * len(language):
            raise ValueError("The empty word must come first, and every arc needs all five fields.")
        if ends.min() < 0 or (times is not None and states > len(times)):
            raise EarmarkError(f"{name} has an arc to a state that does not exist.")
        if arcs and not 0 <= word.min() <= word.max() < len(words):
            raise EarmarkError(f"{name} has a word that is not in its word list.")
        if not (np.maximum(acoustic, language) < _VAST).all():
            raise EarmarkError(f"{name} has a score that is not a finite number.")
        if times is not None and not (np.abs(times) < _VAST).all():
            raise EarmarkError(f"{name} has a time that is not a finite number.")
        if states > len(ends):
            # Memory follows the number of arcs, however large the states' own numbers are.
            used, ends = np.unique(ends, return_inverse=True)
            states, times = len(used), None if times is None else times[used]

        source, target = ends[2 : 2 + arcs], ends[2 + arcs :]
        possible = np.minimum(acoustic, language) > -_VAST
        connected, cyclic, order, kept = _sort(source, target, possible, states, ends[0], ends[1])
        if not connected:
            raise EarmarkError(f"{name} has no path from its start to its end.")
        if cyclic:
            raise EarmarkError(f"{name} has a cycle.")
        number = np.empty(states, np.int32)
        number[order] = np.arange(len(order))
        return cls(
            tuple(words),
            number[source[kept]],
            number[target[kept]],
            word[kept],
            acoustic[kept],
            language[kept],
            None if times is None else times[order],
        )


@njit(nogil=True, cache=True)
def _chain(key: NDArray[np.int64], usable: NDArray[np.bool_], states: int) -> tuple[Indices, Indices]:
    """Linked lists of the usable arcs by `key`: each state's first arc and each arc's next, or -1."""
    first = np.full(states, -1, np.int32)
    following = np.full(len(key), -1, np.int32)
    for arc in range(len(key) - 1, -1, -1):
        if usable[arc]:
            following[arc] = first[key[arc]]
            first[key[arc]] = arc
    return first, following


@njit(nogil=True, cache=True)
def _reaching(
    tail: NDArray[np.int64], head: NDArray[np.int64], usable: NDArray[np.bool_], states: int, origin: int
) -> Indices:
    """For each state, how many usable arcs enter it on ways from `origin`; the rest become unusable."""
    first, following = _chain(tail, usable, states)
    entering = np.full(states, 0, np.int32)
    stack = np.full(states, origin, np.int32)
    size = 1
    while size:
        size -= 1
        arc = first[stack[size]]
        while arc >= 0:
            entering[head[arc]] += 1
            if entering[head[arc]] == 1 and head[arc] != origin:
                stack[size] = head[arc]
                size += 1
            arc = following[arc]
    for arc in range(len(tail)):
        if not entering[tail[arc]] and tail[arc] != origin:
            usable[arc] = False
    return entering


@njit(nogil=True, cache=True)
def _sort(
    source: NDArray[np.int64],
    target: NDArray[np.int64],
    usable: NDArray[np.bool_],
    states: int,
    start: int,
    final: int,
) -> tuple[bool, bool, Indices, Indices]:
    """Whether there is a path, whether a cycle, and the states and arcs on paths in topological order."""
    _reaching(target, source, usable, states, final)
    waiting = _reaching(source, target, usable, states, start)
    connected = start == final or waiting[final] > 0
    first, following = _chain(source, usable, states)
    order = np.full(states, start, np.int32)
    kept = np.full(len(source), 0, np.int32)
    done, found, arcs = 0, 0 if waiting[start] else 1, 0
    while done < found:
        arc = first[order[done]]
        done += 1
        while arc >= 0:
            kept[arcs] = arc
            arcs += 1
            waiting[target[arc]] -= 1
            if not waiting[target[arc]]:
                order[found] = target[arc]
                found += 1
            arc = following[arc]
    return connected, waiting[final] > 0 or waiting[start] > 0, order[:found], kept[:arcs]
