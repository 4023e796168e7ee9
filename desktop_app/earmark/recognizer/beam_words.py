"""The decoder's second pass: a CTC prefix search through the letter trellis, which yields word arcs.

A hypothesis is a lattice state and the letters spelled since, summed over their alignments. The
trellis knows every token's future, so hypotheses are pruned by their posterior given the whole
utterance. When a new word begins, all hypotheses in the same pause token end in one lattice state
and go on as one. An alignment thus belongs to exactly one path, and none is counted twice.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.recognizer.alphabet import BLANK, SPACE
from earmark.recognizer.beam_letters import Trellis

# A step this much weaker than the weakest hypothesis is still taken, since several may add up.
_STEP_SHARE = 0.25

Records = NDArray[np.void]
_PREFIX = np.dtype(
    [
        ("state", np.int32),  # where its word began
        ("parent", np.int32),  # -1 before the first letter
        ("unit", np.int32),
        ("child", np.int32),
        ("sibling", np.int32),
        ("spelling", np.int32),  # its number among the words, once an arc needs it
        ("on_unit", np.int32),  # its newest hypothesis that ends in its last unit
        ("on_blank", np.int32),  # and in a blank
        ("language", np.float64),
    ]
)
_HYPOTHESIS = np.dtype([("prefix", np.int32), ("token", np.int32), ("mass", np.float64), ("end", np.float64)])
_STATE = np.dtype([("frame", np.int32), ("next", np.int32), ("log_mass", np.float64)])
_ARC = np.dtype(
    [
        ("source", np.int32),
        ("target", np.int32),
        ("word", np.int32),
        ("acoustic", np.float64),
        ("language", np.float64),
    ]
)


class WordArcs(NamedTuple):
    """States in topological order, and arcs between them, some of which lead nowhere.

    A state has a `frame`, and as `next` itself where a word starts, or the state after the pause where one
    ends. An arc's `word` counts the spellings, which follow each other in `letters`, each ended by BLANK;
    the first is empty.
    """

    states: Records
    arcs: Records
    letters: NDArray[np.int32]


def search_words(trellis: Trellis, min_posterior: float) -> WordArcs:
    room = 32 * len(trellis.layer)
    while True:
        prefixes, states, arcs = np.empty(2 * room, _PREFIX), np.empty(room, _STATE), np.empty(room, _ARC)
        live, following = np.empty((2, room), _HYPOTHESIS)
        state_count, arc_count = _search(trellis, min_posterior, live, following, prefixes, states, arcs)
        if state_count:
            return WordArcs(states[:state_count], arcs[:arc_count], _spell(prefixes, arcs[:arc_count]))
        room *= 4


@njit(nogil=True, cache=True)
def _set_prefix(prefixes: Records, index: int, state: int, parent: int, unit: int, language: float) -> None:
    prefix = prefixes[index]
    prefix["state"], prefix["parent"], prefix["unit"], prefix["language"] = state, parent, unit, language
    prefix["child"] = prefix["sibling"] = -1
    prefix["spelling"] = prefix["on_unit"] = prefix["on_blank"] = 0
    if parent >= 0:
        prefix["sibling"] = prefixes[parent]["child"]
        prefixes[parent]["child"] = index


@njit(nogil=True, cache=True)
def _set_hypothesis(hypotheses: Records, index: int, prefix: int, token: int, mass: float) -> None:
    hypothesis = hypotheses[index]
    hypothesis["prefix"], hypothesis["token"], hypothesis["mass"], hypothesis["end"] = (
        prefix,
        token,
        mass,
        0.0,
    )


@njit(nogil=True, cache=True)
def _add_arcs(
    live: Records,
    count: int,
    token: int,
    frame: int,
    offset: float,
    prefixes: Records,
    states: Records,
    state_count: int,
    arcs: Records,
    arc_count: int,
) -> tuple[int, int, float]:
    """End the hypotheses in `token` at a new state, through one state for each frame where a word ends.

    An arc's word is still a prefix. Returns the new counts and the hypotheses' mass.
    """
    first, mass = state_count, 0.0
    for index in range(count):
        hypothesis = live[index]
        if hypothesis["token"] != token:
            continue
        prefix, end = prefixes[hypothesis["prefix"]], int(hypothesis["end"] + 0.5)
        state = first
        while state < state_count and states[state]["frame"] != end:
            state += 1
        if state == state_count:
            states[state]["frame"] = end
            state_count += 1
        score = math.log(hypothesis["mass"]) + offset - states[prefix["state"]]["log_mass"]
        arc = arcs[arc_count]
        arc["source"], arc["target"], arc["word"] = prefix["state"], state, prefix["parent"]
        arc["acoustic"], arc["language"] = score - prefix["language"], prefix["language"]
        arc_count += 1
        mass += hypothesis["mass"]
    for state in range(first, state_count):
        arc = arcs[arc_count]
        arc["source"], arc["target"], arc["word"], arc["acoustic"], arc["language"] = (
            state,
            state_count,
            0,
            0.0,
            0.0,
        )
        states[state]["next"] = state_count
        arc_count += 1
    joint = states[state_count]
    joint["frame"], joint["next"], joint["log_mass"] = frame, state_count, math.log(mass) + offset
    return state_count + 1, arc_count, mass


@njit(nogil=True, cache=True)
def _search(
    trellis: Trellis,
    min_posterior: float,
    live: Records,
    following: Records,
    prefixes: Records,
    states: Records,
    arcs: Records,
) -> tuple[int, int]:
    """Fill `states` and `arcs` and return their counts, or zeros if an array is too small."""
    silence, layer, log_scale, unit, future, edges, target, weight, language = trellis
    frames = len(log_scale) - 1
    states[0]["frame"], states[0]["next"], states[0]["log_mass"] = 0, 0, 0.0
    # A prefix that ends in SPACE or CLOSED is a finished word; these two finish the empty one.
    _set_prefix(prefixes, 0, 0, -1, BLANK, 0.0)
    for token in range(2):
        _set_prefix(prefixes, token + 1, 0, 0, unit[token], 0.0 if token else silence)
        _set_hypothesis(following, token, token + 1, token, 1.0 if token else math.exp(silence))
    found, prefix_count, state_count, arc_count = 2, 3, 1, 0
    offset = 0.0  # the log of what the masses have been divided by
    paused = np.empty(len(unit), np.float64)  # the mass of the hypotheses in each token of a layer

    for frame in range(frames + 2):
        # Rescale so that a hypothesis's mass times its future is its posterior among those left.
        total, best, top = 0.0, 0.0, 0
        for index in range(found):
            posterior = following[index]["mass"] * future[following[index]["token"]]
            total += posterior
            if posterior > best:
                best, top = posterior, index
        offset += math.log(total)
        first, tokens, count, leader = layer[frame], layer[frame + 1] - layer[frame], 0, 0
        for index in range(tokens):
            paused[index] = 0.0
        for index in range(found):
            hypothesis = following[index]
            token, mass = hypothesis["token"], hypothesis["mass"] / total
            if index == top:
                leader = count
            elif mass * future[token] < min_posterior:
                continue
            _set_hypothesis(live, count, hypothesis["prefix"], token, mass)
            live[count]["end"] = hypothesis["end"] / hypothesis["mass"]
            paused[token - first] += mass
            count += 1
        if max(count, arc_count) + 2 * count + tokens > len(arcs) or prefix_count + tokens > len(prefixes):
            return 0, 0

        # The leader always goes on, here and below, so that the lattice has a path.
        second_leader = -1
        for token in range(first, first + tokens):
            if frame <= frames:
                if unit[token] != SPACE or not paused[token - first]:
                    continue
                speaking = 0.0
                for edge in range(edges[token], edges[token + 1]):
                    if unit[target[edge]] > SPACE:
                        speaking += weight[edge] * future[target[edge]]
                if token == live[leader]["token"] and 2 * speaking > future[token]:
                    second_leader = count
                elif paused[token - first] * speaking < min_posterior:
                    continue
            state_count, arc_count, mass = _add_arcs(
                live, count, token, min(frame, frames), offset, prefixes, states, state_count, arcs, arc_count
            )
            _set_prefix(prefixes, prefix_count, state_count - 1, -1, BLANK, 0.0)
            _set_hypothesis(live, count, prefix_count, token, mass)
            prefix_count += 1
            count += 1
        if frame > frames:
            break

        found = 0
        for index in range(count):
            hypothesis = live[index]
            token, origin = hypothesis["token"], hypothesis["prefix"]
            steps = edges[token + 1] - edges[token]
            if found + steps > len(following) or prefix_count + steps > len(prefixes):
                return 0, 0
            least = 0.0 if index in (leader, second_leader) else min_posterior * _STEP_SHARE
            last, fresh = unit[token], prefixes[origin]["parent"] < 0
            for edge in range(edges[token], edges[token + 1]):
                mass, reached = hypothesis["mass"] * weight[edge], target[edge]
                heard = unit[reached]
                # Only a new state's own hypothesis leaves a pause, and it does nothing else.
                if mass * future[reached] <= least or (last == SPACE and fresh != (heard > SPACE)):
                    continue
                prefix = origin
                if heard != last and heard != BLANK:
                    prefix = prefixes[origin]["child"]
                    while prefix >= 0 and prefixes[prefix]["unit"] != heard:
                        prefix = prefixes[prefix]["sibling"]
                    if prefix < 0:
                        prefix, parent = prefix_count, prefixes[origin]
                        score = parent["language"] + language[edge]
                        _set_prefix(prefixes, prefix, parent["state"], origin, heard, score)
                        prefix_count += 1
                record = prefixes[prefix]
                here = record["on_blank"] if heard == BLANK else record["on_unit"]
                if (
                    here >= found
                    or following[here]["prefix"] != prefix
                    or following[here]["token"] != reached
                ):
                    here = found
                    found += 1
                    _set_hypothesis(following, here, prefix, reached, 0.0)
                    if heard == BLANK:
                        record["on_blank"] = here
                    else:
                        record["on_unit"] = here
                following[here]["mass"] += mass
                following[here]["end"] += mass * (frame + 1 if heard > SPACE else hypothesis["end"])
        offset += log_scale[frame]
    return state_count, arc_count


@njit(nogil=True, cache=True)
def _spell(prefixes: Records, arcs: Records) -> NDArray[np.int32]:
    """Turn the arcs' prefixes into the numbers of spellings, and return those as `WordArcs.letters`."""
    spelled = np.empty(len(arcs), np.int32)
    count, size = 0, 1
    for index in range(len(arcs)):
        prefix = arcs[index]["word"]
        record = prefixes[prefix]
        if not record["spelling"] and record["parent"] >= 0:
            spelled[count] = prefix
            count += 1
            record["spelling"] = count
            while prefix >= 0:
                prefix = prefixes[prefix]["parent"]
                size += 1
        arcs[index]["word"] = record["spelling"]
    letters = np.full(size, BLANK, np.int32)
    for index in range(count - 1, -1, -1):
        prefix = spelled[index]
        size -= 1
        while prefixes[prefix]["parent"] >= 0:
            size -= 1
            letters[size] = prefixes[prefix]["unit"]
            prefix = prefixes[prefix]["parent"]
    return letters
