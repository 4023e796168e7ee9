"""The decoder's first pass: a beam search over letters, which keeps every step between its survivors.

Hypotheses with the same n-gram state and the same last unit have the same future, so they merge into
one *token*. Probabilities are plain numbers, rescaled at each frame, which spares a logarithm per step.

Spaces before the first word, after the last and after another space count as silence. Since the last
word is followed by the n-gram's END and not by a space, a space leads both to a pause between words
and to the one *closed* token, which stands for "nothing more is said" and is never pruned.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.language.ngram import END, Trie, step
from earmark.recognizer.alphabet import BLANK, SPACE

CLOSED = -1  # the closed token's unit
_FAINTEST = -100.0  # scores are floored here, so that no frame leaves every token at probability 0


class Trellis(NamedTuple):
    """Layer t holds the tokens after t frames: first the closed one, then the best.

    The last layer, after one step more than there are frames, holds the closed token alone.
    """

    silence: float  # the language score of the empty transcript, with which the closed token opens
    layer: NDArray[np.int32]  # (frames + 3,) each layer's first token
    log_scale: NDArray[np.float64]  # (frames + 1,) the log of what each step's weights were divided by
    unit: NDArray[np.int32]  # per token: a letter, BLANK inside a word, SPACE in a pause, or CLOSED
    future: NDArray[np.float64]  # per token: the summed weight of all ways to the end
    edges: NDArray[np.int32]  # token i is left by edges[i]:edges[i + 1]
    target: NDArray[np.int32]  # per edge
    weight: NDArray[np.float64]  # per edge: acoustic and language together
    language: NDArray[np.float32]  # per edge: the log of the language part


@njit(nogil=True, cache=True)
def likely_units(
    log_probs: NDArray[np.float32], margin: float, most: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """For each frame the `most` best units within `margin` of its best, then the blank; and how many."""
    frames, size = log_probs.shape
    units = np.full((frames, most + 1), BLANK, np.int32)
    counts = np.full(frames + 1, 1, np.int32)
    for frame in range(frames):
        best = log_probs[frame, BLANK]
        for unit in range(1, size):
            best = max(best, log_probs[frame, unit])
        count = 0
        for unit in range(1, size):
            score = log_probs[frame, unit]
            if score >= best - margin:
                place = count
                while place and log_probs[frame, units[frame, place - 1]] < score:
                    units[frame, place] = units[frame, place - 1]
                    place -= 1
                units[frame, place] = unit
                count = min(count + 1, most)
        units[frame, count] = BLANK
        counts[frame] = count + 1
    return units, counts


@njit(nogil=True, cache=True)
def _cutoff(mass: NDArray[np.float64], count: int, low: float, high: float, beam: int) -> float:
    """About the lowest threshold between `low` and `high` that at most `beam` of mass[1:count] reach."""
    threshold = low
    for _ in range(8):
        reaching = 0
        for index in range(1, count):
            reaching += mass[index] >= threshold
        if reaching > beam:
            low = threshold
        elif threshold == low or reaching == beam:
            return threshold
        else:
            high = threshold
        threshold = math.sqrt(low * high)
    return high


@njit(nogil=True, cache=True)
def search_letters(
    log_probs: NDArray[np.float32],
    units: NDArray[np.int32],
    counts: NDArray[np.int32],
    trie: Trie,
    start: int,
    tokens: NDArray[np.int32],
    language_weight: float,
    letter_bonus: float,
    beam: int,
    margin: float,
) -> Trellis:
    """`units` and `counts` come from `likely_units`; `tokens` holds each unit's number in the n-gram."""
    frames = len(log_probs)
    room = 1
    for count in counts:
        room += (beam + 1) * (count + 1)
    layer, log_scale = np.full(frames + 3, 0, np.int32), np.full(frames + 1, 0.0, np.float64)
    unit = np.empty((frames + 2) * (beam + 1), np.int32)
    edges = np.empty(len(unit) + 1, np.int32)
    target, weight, language = (
        np.empty(room, np.int32),
        np.empty(room, np.float64),
        np.empty(room, np.float32),
    )

    # The current layer's tokens, and the candidates for the next, which are found again by hashing.
    state, mass = np.empty(beam + 1, np.int32), np.empty(beam + 1, np.float64)
    width = (beam + 1) * (units.shape[1] + 1)
    new_state, new_unit = np.full(width, 0, np.int32), np.full(width, CLOSED, np.int32)
    new_mass, number = np.empty(width, np.float64), np.empty(width, np.int32)
    buckets = 64
    while buckets < 2 * width:
        buckets *= 2
    table, bucket_of = np.full(buckets, 0, np.int32), np.empty(width, np.int32)
    acoustic = np.empty(units.shape[1], np.float64)
    least, gain = math.exp(-margin), math.exp(max(letter_bonus, 0.0))

    # The search opens both closed, which is the empty transcript, and in a pause.
    silence = max(language_weight * step(trie, start, END)[0], _FAINTEST)
    unit[0], state[0], mass[0] = CLOSED, start, math.exp(silence)
    unit[1], state[1], mass[1] = SPACE, start, 1.0
    layer[1], size = 2, 0
    for frame in range(frames):
        first, alive = layer[frame], layer[frame + 1] - layer[frame]
        for index in range(counts[frame]):
            acoustic[index] = math.exp(max(log_probs[frame, units[frame, index]], _FAINTEST))
        found, best, top = 1, 0.0, 1
        new_mass[0] = 0.0
        for token in range(alive):
            edges[first + token] = size
            last = unit[first + token]
            for index in range(counts[frame]):
                heard = units[frame, index]
                if last == CLOSED:
                    if heard <= SPACE:
                        target[size], weight[size], language[size] = 0, acoustic[index], 0.0
                        new_mass[0] += mass[token] * acoustic[index]
                        size += 1
                    continue
                if mass[token] * acoustic[index] * gain < best * least:
                    continue
                if heard == SPACE and last != SPACE:
                    score = max(language_weight * step(trie, state[token], END)[0], _FAINTEST)
                    target[size], weight[size], language[size] = 0, acoustic[index] * math.exp(score), score
                    new_mass[0] += mass[token] * weight[size]
                    size += 1
                after, score, factor = state[token], 0.0, acoustic[index]
                if heard == BLANK:
                    heard = SPACE if last == SPACE else BLANK
                elif heard != last:
                    score, after = step(trie, state[token], tokens[heard])
                    score = max(language_weight * score + letter_bonus, _FAINTEST)
                    factor *= math.exp(score)
                bucket = ((after * 40503 + heard) * 2654435761 >> 12) & (buckets - 1)
                here = table[bucket]
                while here and (new_state[here] != after or new_unit[here] != heard):
                    bucket = (bucket + 1) & (buckets - 1)
                    here = table[bucket]
                if not here:
                    table[bucket] = here = found
                    bucket_of[here], new_state[here], new_unit[here], new_mass[here] = (
                        bucket,
                        after,
                        heard,
                        0.0,
                    )
                    found += 1
                new_mass[here] += mass[token] * factor
                if new_mass[here] > best:
                    best, top = new_mass[here], here
                target[size], weight[size], language[size] = here, factor, score
                size += 1

        cutoff = _cutoff(new_mass, found, best * least, best, beam)
        following, kept, scale = first + alive, 2, 1.0 / best
        for here in range(found):
            if here:
                table[bucket_of[here]] = 0
            place = 0 if not here else 1 if here == top else kept
            if place > 1:
                if new_mass[here] < cutoff or kept > beam:
                    number[here] = -1
                    continue
                kept += 1
            number[here] = following + place
            state[place], unit[following + place], mass[place] = (
                new_state[here],
                new_unit[here],
                new_mass[here] * scale,
            )
        layer[frame + 2], log_scale[frame] = following + kept, math.log(best)

        edges[following], size = size, edges[first]
        for token in range(first, following):
            opening, edges[token] = edges[token], size
            for edge in range(opening, edges[token + 1]):
                if number[target[edge]] >= 0:
                    target[size], weight[size], language[size] = (
                        number[target[edge]],
                        weight[edge] * scale,
                        language[edge],
                    )
                    size += 1

    first, final = layer[frames], layer[frames + 1]
    for token in range(first, final):
        edges[token] = size
        if unit[token] != SPACE:  # ending in a pause is what the closed token stands for
            score = 0.0
            if unit[token] != CLOSED:
                score = max(language_weight * step(trie, state[token - first], END)[0], _FAINTEST)
            target[size], weight[size], language[size] = final, math.exp(score), score
            size += 1
    unit[final], edges[final], layer[frames + 2] = CLOSED, size, final + 1

    future = np.full(final + 1, 1.0, np.float64)
    for token in range(final - 1, -1, -1):
        total = 0.0
        for edge in range(edges[token], edges[token + 1]):
            total += weight[edge] * future[target[edge]]
        future[token] = total
    return Trellis(silence, layer, log_scale, unit, future, edges, target, weight, language)
