"""What speaks for and against each word of a draft."""

import math
from collections.abc import Mapping

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.language.ngram import NGram, Trie, step
from earmark.lattice.network import ConfusionNetwork
from earmark.recognizer.alphabet import BLANK, SPACE, Alphabet

COLUMNS = (
    "posterior",  # its log odds
    "ratio",  # the log likelihood ratio of the word against any letters at all over its frames, compressed
    "entropy",  # of its slot
    "wavering",  # how far its frames' best units are from certain, per letter
    "length",  # in letters, as a logarithm
    "pace",  # seconds per letter, as a logarithm
    "spelling",  # its log probability under the letter n-gram, per letter
    "known",  # whether a person has typed it
    "frequency",  # and how often, as a logarithm
    "neighbours",  # the least posterior of the words beside it
    "company",  # the mean posterior of the utterance's words
)
_EDGE = 0.005  # posteriors are kept this far from 0 and 1


def evidence(
    network: ConfusionNetwork,
    log_probs: NDArray[np.float32],
    frame_seconds: float,
    alphabet: Alphabet,
    letters: NGram,
    lexicon: Mapping[str, float],
) -> NDArray[np.float64]:
    """(words, COLUMNS) for the network's draft."""
    words = network.words()
    if not words:
        return np.empty((0, len(COLUMNS)))
    spelled = [alphabet.spell(word.word) for word in words]
    labels = alphabet.encode(unit for units in spelled for unit in (*units, " "))
    lengths = np.array([len(units) for units in spelled])
    bounds = np.append(0, np.cumsum(lengths + 1))
    spans = np.array([(word.start or 0.0, word.end or 0.0) for word in words]) / frame_seconds
    tokens = letters.encode(alphabet.units)
    deficit, wavering, spelling = _measure(
        log_probs, labels, bounds, spans, letters.trie, letters.start, tokens
    )
    posterior = np.array([word.confidence for word in words]).clip(_EDGE, 1 - _EDGE)
    beside = np.concatenate(([1.0], posterior, [1.0]))
    counts = np.array([lexicon.get(word.word, 0) for word in words])
    size = lengths + 1
    return np.column_stack(
        [
            np.log(posterior / (1 - posterior)),
            -np.log1p(deficit),
            [
                -sum(p * math.log(p) for _, p in slot.alternatives if p > 0)
                for slot in network.slots
                if slot.word
            ],
            wavering / size,
            np.log(size),
            np.log((spans[:, 1] - spans[:, 0] + 1) / size),
            spelling / size,
            counts > 0,
            np.log1p(counts),
            np.minimum(beside[:-2], beside[2:]),
            np.full(len(words), posterior.mean()),
        ]
    )


@njit(nogil=True, cache=True)
def _measure(
    log_probs: NDArray[np.float32],
    labels: NDArray[np.int32],
    bounds: NDArray[np.int64],
    spans: NDArray[np.float64],
    trie: Trie,
    state: int,
    tokens: NDArray[np.int32],
) -> NDArray[np.float64]:
    measures = np.zeros((3, len(spans)))
    for word in range(len(spans)):
        letters = labels[bounds[word] : bounds[word + 1] - 1]
        frames = log_probs[max(0, int(spans[word, 0]) - 1) : int(spans[word, 1]) + 2]
        measures[0, word] = deficit(frames, letters)
        for frame in frames:
            measures[1, word] += 1 - math.exp(frame.max())
        for label in letters:
            score, state = step(trie, state, tokens[label])
            measures[2, word] += score
        state = step(trie, state, tokens[SPACE])[1]
    return measures


@njit(nogil=True, cache=True)
def deficit(log_probs: NDArray[np.float32], letters: NDArray[np.int32]) -> float:
    """How much less likely the best alignment of `letters` is than the best of all alignments.

    Frames before the first letter and after the last may hold anything, since word times are rough.
    """
    worst = 50.0
    states = 2 * len(letters) + 1
    cost = np.full(states, worst)
    cost[0] = 0.0
    for frame in log_probs:
        best = frame.max()
        for state in range(states - 1, 0, -1):
            entering = min(cost[state], cost[state - 1])
            if state % 2 and state > 1 and letters[state // 2] != letters[state // 2 - 1]:
                entering = min(entering, cost[state - 2])
            unit = letters[state // 2] if state % 2 else BLANK
            cost[state] = entering + (best - frame[unit] if state < states - 1 else 0.0)
    return min(cost[-1], cost[max(states - 2, 0)], worst)
