"""Small lattices for tests, and brute force over their paths."""

import numpy as np

from earmark.lattice.graph import Lattice

WORDS = ("", "a", "b", "c", "d")


def lattice_of(arcs, times=None):
    """From (source, target, word, probability) rows; the highest state is final."""
    source, target, word, probability = zip(*arcs, strict=True)
    numbers = [WORDS.index(spelling) for spelling in word]
    scores = np.log(probability)
    return Lattice.from_arcs(
        WORDS, source, target, numbers, scores, 0 * scores, start=0, final=max(target), times=times
    )


def random_lattice(seed):
    """Shuffled arcs and states, with empty words, dead ends, and times that tie or even run backwards."""
    rng = np.random.default_rng(seed)
    states = rng.integers(2, 9)
    pairs = [np.sort(rng.choice(states, 2, replace=False)) for _ in range(rng.integers(1, 20))]
    spine = [0, *(state for state in range(1, states - 1) if rng.random() < 0.7), states - 1]
    ends = rng.permutation(np.vstack([pairs, np.column_stack([spine[:-1], spine[1:]])]))
    number = rng.permutation(states)
    times = np.empty(states)
    times[number] = rng.integers(-1 if seed % 5 == 0 else 0, 4, states).cumsum() / 10
    scores = rng.normal(0, 3, (2, len(ends)))
    word = rng.integers(len(WORDS), size=len(ends))
    return Lattice.from_arcs(
        WORDS, *number[ends].T, word, *scores, start=number[0], final=number[-1], times=times
    )


def paths(lattice, state=0):
    """Every path from `state` to the end, as a list of arcs."""
    if state == lattice.states - 1:
        return [[]]
    leaving = np.flatnonzero(lattice.source == state)
    return [[arc, *rest] for arc in leaving for rest in paths(lattice, lattice.target[arc])]
