"""Pivot alignment (Hakkani-Tür and Riccardi, 2003): from a lattice to a confusion network.

One path's words are the first slots, and every other word arc joins the slot that it overlaps most.
An arc may only join a slot after those of its placed predecessors and before those of its placed
successors, and gets a new slot where none of these overlaps it. So no path meets a slot twice, a
slot's mass never passes 1, and every path of the lattice is a path of the network.

Arcs are placed in topological order, but in several sweeps from the probable to the improbable:
in a single sweep an unlikely arc can take the slot that its likely successor needed.
"""

from itertools import pairwise
from typing import Literal

import numpy as np
from numba import njit

from earmark.lattice.graph import EMPTY, Indices, Lattice, Reals, Scales
from earmark.lattice.network import ConfusionNetwork, Slot
from earmark.lattice.posteriors import arc_posteriors, heaviest_path

Pivot = Literal["best", "longest", "random"]

_SWEEPS = np.array([0.1, 0.01, 0.001, 0.0])  # the least posterior that each sweep places
_ROUNDING = 1e-9  # a slot that lacks less than this of 1 is full
_BEGINNING, _END = 0, 1  # the wordless slots at both ends of the row
_ANY = -1  # a slot whose choice is its likeliest word
_STRIDE = 1 << 32  # between the ranks of the pivot's slots, leaving room for all later ones


def align(
    lattice: Lattice,
    scales: Scales,
    pivot: Pivot = "best",
    use_times: bool = True,
    seed: int = 0,
    *,
    choose_pivot: bool = False,
) -> ConfusionNetwork:
    """The lattice's confusion network. A slot's times are the mean times of its chosen or likeliest word.

    Without `use_times`, or without times, arcs are matched by their relative place among the words.
    The network's transcript is the consensus, or with `choose_pivot` the pivot. The consensus has the
    fewest wrong words but leaves out those that could be spelled in many ways, so with an open
    vocabulary the best path has fewer wrong letters.
    """
    posteriors = arc_posteriors(lattice, scales)
    source, target, word = lattice.source, lattice.target, lattice.word
    times = lattice.times
    place = times if use_times and times is not None else _places(source, target, word, lattice.states)
    path = heaviest_path(lattice, _pivot_weights(lattice, scales, pivot, seed))
    path = path[word[path] != EMPTY]
    slot, row = _assign(source, target, word, posteriors, place, path, _SWEEPS)
    wanted = np.full(len(row) + 2, EMPTY if choose_pivot else _ANY, np.int32)
    if choose_pivot:
        wanted[slot[path]] = word[path]
    pooled = _pool(source, target, word, posteriors, place if times is None else times, slot, row, wanted)
    return _network(lattice, wanted[row], *pooled)


def _pivot_weights(lattice: Lattice, scales: Scales, pivot: Pivot, seed: int) -> Reals:
    if pivot == "best":
        return lattice.scores(scales)
    if pivot == "longest":
        return (lattice.word != EMPTY).astype(np.float64)
    if pivot == "random":
        return np.random.default_rng(seed).standard_normal(lattice.arcs)
    raise ValueError(f"Unknown pivot: {pivot!r}")


def _network(
    lattice: Lattice, wanted: Indices, slot: Indices, word: Indices, mass: Reals, starts: Reals, ends: Reals
) -> ConfusionNetwork:
    order = np.lexsort((word, -mass, slot))  # `slot` is sorted already, and stays as it is
    word = word[order]
    pairs = tuple(zip(map(lattice.words.__getitem__, word.tolist()), mass[order].tolist(), strict=True))
    edges = np.searchsorted(slot, np.arange(len(wanted) + 1))
    alternatives = [pairs[first:stop] for first, stop in pairwise(edges.tolist())]
    chosen = np.zeros(len(wanted), int)
    matches = np.flatnonzero(word == wanted[slot])
    chosen[slot[matches]] = matches - edges[slot[matches]]
    spans = ([None] * len(wanted),) * 2 if lattice.times is None else (starts.tolist(), ends.tolist())
    return ConfusionNetwork(tuple(map(Slot, spans[0], spans[1], alternatives, chosen.tolist())))


@njit(nogil=True, cache=True)
def _places(source: Indices, target: Indices, word: Indices, states: int) -> Reals:
    """Each state's longest distance in words from the start, as a share of the longest path through it."""
    before = np.full(states, 0.0, np.float64)
    after = np.full(states, 0.0, np.float64)
    for arc in range(len(source)):
        before[target[arc]] = max(before[target[arc]], before[source[arc]] + (word[arc] != EMPTY))
    for arc in range(len(source) - 1, -1, -1):
        after[source[arc]] = max(after[source[arc]], after[target[arc]] + (word[arc] != EMPTY))
    for state in range(states):
        before[state] /= max(before[state] + after[state], 1.0)
    return before


@njit(nogil=True, cache=True)
def _assign(
    source: Indices,
    target: Indices,
    word: Indices,
    posteriors: Reals,
    place: Reals,
    pivot: Indices,
    sweeps: Reals,
) -> tuple[Indices, Indices]:
    """Each arc's slot (-1 for empty arcs), and the slots in order."""
    room = len(source) + 2
    slot = np.full(len(source), -1, np.int32)
    # The row is a linked list, whose ranks tell which of two slots comes first.
    following = np.full(room, _END, np.int32)
    rank = np.full(room, 0, np.int64)
    founder = np.full(room, 0, np.int32)  # the arc that made a slot, and gives it its span
    slots, last = 2, _BEGINNING
    for arc in pivot:
        slot[arc] = following[last] = slots
        founder[slots], rank[slots] = arc, rank[last] + _STRIDE
        last = slots
        slots += 1
    rank[_END] = rank[last] + _STRIDE

    for least in sweeps:
        after = np.full(len(place), _BEGINNING, np.int32)  # the last slot used on any way to a state
        before = np.full(len(place), _END, np.int32)  # the first slot used on any way on from it
        for arc in range(len(source) - 1, -1, -1):
            limit = slot[arc] if slot[arc] >= 0 else before[target[arc]]
            if rank[limit] < rank[before[source[arc]]]:
                before[source[arc]] = limit
        for arc in range(len(source)):
            if slot[arc] < 0 and word[arc] != EMPTY and not posteriors[arc] < least:
                start, end = place[source[arc]], place[target[arc]]
                left = after[source[arc]]
                candidate, most = following[left], 0.0
                while candidate != before[target[arc]]:
                    rival = founder[candidate]
                    opens, closes = place[source[rival]], place[target[rival]]
                    overlap = min(end, closes) - max(start, opens)
                    if overlap == 0.0 and (start == end or opens == closes):
                        overlap = _ROUNDING  # a word of no length overlaps what it touches
                    if overlap > most:
                        slot[arc], most = candidate, overlap
                    if opens > end:
                        break
                    if opens + closes <= start + end:
                        left = candidate
                    candidate = following[candidate]
                if slot[arc] < 0:
                    slot[arc], founder[slots] = slots, arc
                    following[slots], following[left] = following[left], slots
                    moved = slots
                    while moved == slots or rank[moved] <= rank[left]:
                        rank[moved] = rank[left] + 1
                        left, moved = moved, following[moved]
                    slots += 1
            reached = slot[arc] if slot[arc] >= 0 else after[source[arc]]
            if rank[reached] > rank[after[target[arc]]]:
                after[target[arc]] = reached

    row = np.full(slots - 2, 0, np.int32)
    last = _BEGINNING
    for index in range(slots - 2):
        row[index] = last = following[last]
    return slot, row


@njit(nogil=True, cache=True)
def _pool(
    source: Indices,
    target: Indices,
    word: Indices,
    posteriors: Reals,
    times: Reals,
    slot: Indices,
    row: Indices,
    wanted: Indices,
) -> tuple[Indices, Indices, Reals, Reals, Reals]:
    """The place in the row, word and mass of every alternative, and each slot's start and end."""
    first = np.full(len(row) + 2, -1, np.int32)
    following = np.full(len(slot), -1, np.int32)
    words = 1
    for arc in range(len(slot)):
        if slot[arc] >= 0:
            following[arc], first[slot[arc]] = first[slot[arc]], arc
            words = max(words, word[arc] + 1)
    room = len(slot) + len(row)
    owner, label = np.full(room, 0, np.int32), np.full(room, EMPTY, np.int32)
    mass = np.full(room, 0.0, np.float64)
    starts, ends = np.full(len(row), 0.0, np.float64), np.full(len(row), 0.0, np.float64)
    entry = np.full(words, -1, np.int32)  # each word's newest alternative
    size = 0
    for index in range(len(row)):
        top = opening = size
        lacking = 1.0
        arc = first[row[index]]
        while arc >= 0:
            if entry[word[arc]] < opening:
                entry[word[arc]], owner[size], label[size] = size, index, word[arc]
                size += 1
            here = entry[word[arc]]
            mass[here] = min(mass[here] + posteriors[arc], 1.0)
            lacking -= posteriors[arc]
            if mass[here] > mass[top]:
                top = here
            arc = following[arc]
        choice = wanted[row[index]]
        if lacking > _ROUNDING or choice == EMPTY:
            owner[size], mass[size] = index, max(lacking, 0.0)
            size += 1
        total = 0.0
        arc = first[row[index]]
        while arc >= 0:
            if word[arc] == (choice if choice > EMPTY else label[top]):
                weight = posteriors[arc] + 1e-300  # a posterior can underflow to 0
                total += weight
                starts[index] += (times[source[arc]] - starts[index]) * (weight / total)
                ends[index] += (times[target[arc]] - ends[index]) * (weight / total)
            arc = following[arc]
    return owner[:size], label[:size], mass[:size], starts, ends
