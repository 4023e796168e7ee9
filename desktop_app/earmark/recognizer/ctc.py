"""The forward-backward pass of connectionist temporal classification (Graves et al. 2006).

It works on probabilities rescaled at each frame, which needs no logarithms and is many times faster than
torch's loss. No state falls under a floor, so a transcript that cannot be aligned still gives finite shares.
"""

import numba
import numpy as np

_FLOOR = 1e-140  # its square times the least probability is still a normal float64
_LEAST_PROBABILITY = 1e-20


def occupancy(probabilities: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each unit's share of each frame over all alignments of `labels`: float32 (frames, units), 0 is blank.

    The gradient of the CTC loss with respect to the log-probabilities is its negative.
    """
    states = np.zeros(2 * len(labels) + 1, np.int32)
    states[1::2] = labels
    return _occupancy(probabilities, states)


@numba.njit(nogil=True, cache=True, fastmath=True)
def _sweep(probabilities: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Each state's weight on entering each frame, before that frame is emitted."""
    count = len(states)
    may_skip = np.zeros(count)
    may_skip[2:] = states[2:] != states[:-2]
    weights = np.zeros((len(probabilities), count))
    weights[0, :2] = 1
    emitted = np.zeros(count + 2)
    for frame in range(len(probabilities) - 1):
        total = 0.0
        for state in range(count):
            weight = weights[frame, state] * max(probabilities[frame, states[state]], _LEAST_PROBABILITY)
            emitted[state + 2] = weight
            total += weight
        scale = 1 / total
        for state in range(count):
            weight = emitted[state + 2] + emitted[state + 1] + may_skip[state] * emitted[state]
            weights[frame + 1, state] = max(weight * scale, _FLOOR)
    return weights


@numba.njit(nogil=True, cache=True, fastmath=True)
def _occupancy(probabilities: np.ndarray, states: np.ndarray) -> np.ndarray:
    forward = _sweep(probabilities, states)
    backward = _sweep(probabilities[::-1].copy(), states[::-1].copy())[::-1, ::-1]
    shares = np.zeros(probabilities.shape, np.float32)
    for frame in range(len(probabilities)):
        paths = forward[frame]
        total = 0.0
        for state in range(len(states)):
            paths[state] *= backward[frame, state] * max(
                probabilities[frame, states[state]], _LEAST_PROBABILITY
            )
            total += paths[state]
        scale = 1 / total
        for state in range(len(states)):
            shares[frame, states[state]] += paths[state] * scale
    return shares
