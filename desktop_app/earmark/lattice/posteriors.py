"""The forward-backward and Viterbi algorithms on a lattice."""

import math

import numpy as np
from numba import njit

from earmark.lattice.graph import Indices, Lattice, Reals, Scales


def arc_posteriors(lattice: Lattice, scales: Scales) -> Reals:
    """For each arc, the share of all paths' probability that passes through it."""
    return _forward_backward(lattice.source, lattice.target, lattice.scores(scales), lattice.states)


def best_path(lattice: Lattice, scales: Scales) -> Indices:
    """The arcs of the highest-scoring path, in order; `Lattice.text` spells them."""
    return heaviest_path(lattice, lattice.scores(scales))


def sample_paths(lattice: Lattice, scales: Scales, count: int, seed: int = 0) -> list[Indices]:
    """Paths drawn by their probability."""
    posteriors = arc_posteriors(lattice, scales)
    arcs, ends = _walk(lattice.source, lattice.target, posteriors, lattice.states, count, seed)
    return np.split(arcs, ends[:-1])


def heaviest_path(lattice: Lattice, weights: Reals) -> Indices:
    """The arcs of the path with the largest sum of `weights`. Of tied arcs the first wins."""
    return _viterbi(lattice.source, lattice.target, weights, lattice.states)


@njit(nogil=True, cache=True)
def _log_add(a: float, b: float) -> float:
    high, low = (a, b) if a > b else (b, a)
    return high if low == -np.inf else high + math.log(1.0 + math.exp(low - high))


@njit(nogil=True, cache=True)
def _forward_backward(source: Indices, target: Indices, scores: Reals, states: int) -> Reals:
    before = np.full(states, -np.inf, np.float64)
    before[0] = 0.0
    for arc in range(len(source)):
        before[target[arc]] = _log_add(before[target[arc]], before[source[arc]] + scores[arc])
    # Going back, each state shares out its posterior among the arcs that enter it.
    through = np.full(states, 0.0, np.float64)
    through[-1] = 1.0
    posteriors = np.full(len(source), 0.0, np.float64)
    for arc in range(len(source) - 1, -1, -1):
        share = math.exp(before[source[arc]] + scores[arc] - before[target[arc]])
        posteriors[arc] = through[target[arc]] * share
        through[source[arc]] += posteriors[arc]
    return posteriors


@njit(nogil=True, cache=True)
def _viterbi(source: Indices, target: Indices, weights: Reals, states: int) -> Indices:
    best = np.full(states, 0.0, np.float64)
    entry = np.full(states, -1, np.int32)
    for arc in range(len(source)):
        weight = best[source[arc]] + weights[arc]
        if entry[target[arc]] < 0 or weight > best[target[arc]]:
            best[target[arc]] = weight
            entry[target[arc]] = arc
    path = np.full(states, 0, np.int32)
    state, first = states - 1, states
    while state:
        first -= 1
        path[first] = entry[state]
        state = source[entry[state]]
    return path[first:]


@njit(nogil=True, cache=True)
def _walk(
    source: Indices, target: Indices, posteriors: Reals, states: int, count: int, seed: int
) -> tuple[Indices, Indices]:
    np.random.seed(seed)  # noqa: NPY002 (numba's generator, which is private to the thread)
    first = np.searchsorted(source, np.arange(states + 1))
    arcs, ends, size = np.empty(count * states, np.int32), np.empty(count, np.int32), 0
    for path in range(count):
        state = 0
        while state < states - 1:
            arc, stop = first[state], first[state + 1]
            left = np.random.random() * posteriors[arc:stop].sum()  # noqa: NPY002
            while arc < stop - 1 and left >= posteriors[arc]:
                left -= posteriors[arc]
                arc += 1
            arcs[size], state = arc, target[arc]
            size += 1
        ends[path] = size
    return arcs[:size], ends
