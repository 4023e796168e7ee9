"""The forward-backward pass of connectionist temporal classification (Graves et al. 2006).

It works on probabilities rescaled at each frame, which needs no logarithms and is much faster than torch's
loss. Their range does not hold a long transcript under a poor model: that is detected, and left to torch.
"""

import numba
import numpy as np
import torch

_FLOOR = 1e-140  # its square times the least probability is still a normal float64
_LEAST_PROBABILITY = 1e-20
_LEAST_TOTAL = 1e-125  # of a frame's paths, for those that the floor let in not to count


def occupancy(probabilities: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each unit's share of each frame over all alignments of `labels`: float32 (frames, units), 0 is blank.

    The gradient of the CTC loss with respect to the log-probabilities is its negative. Labels that the
    frames cannot hold give the probabilities back, and so teach nothing.
    """
    states = np.zeros(2 * len(labels) + 1, np.int32)
    states[1::2] = labels
    shares = np.zeros(probabilities.shape, np.float32)
    return shares if _add_shares(shares, probabilities, states) else _from_logarithms(probabilities, labels)


@torch.enable_grad()
def _from_logarithms(probabilities: np.ndarray, labels: np.ndarray) -> np.ndarray:
    log_probs = torch.from_numpy(probabilities).double().clamp(min=_LEAST_PROBABILITY).log().requires_grad_()
    frames, count = torch.tensor(len(probabilities)), torch.tensor(len(labels))
    loss = torch.nn.functional.ctc_loss(
        log_probs, torch.tensor(labels), frames, count, reduction="sum", zero_infinity=True
    )
    [gradient] = torch.autograd.grad(loss, log_probs)
    return probabilities - gradient.float().numpy()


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
def _add_shares(shares: np.ndarray, probabilities: np.ndarray, states: np.ndarray) -> bool:
    """False if the result would not be exact."""
    forward = _sweep(probabilities, states)
    backward = _sweep(probabilities[::-1].copy(), states[::-1].copy())[::-1, ::-1]
    for frame in range(len(probabilities)):
        paths = forward[frame]
        total = 0.0
        for state in range(len(states)):
            paths[state] *= backward[frame, state] * max(
                probabilities[frame, states[state]], _LEAST_PROBABILITY
            )
            total += paths[state]
        if total < _LEAST_TOTAL:
            return False
        scale = 1 / total
        for state in range(len(states)):
            shares[frame, states[state]] += paths[state] * scale
    return True
