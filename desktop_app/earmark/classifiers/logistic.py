"""Multinomial logistic regression by stochastic gradient descent, with most terms hidden at every step.

The dropout is what makes self-training pay: to repeat its own label from a part of the utterance, the model
has to learn the utterance's other terms (Xie, Luong, Hovy and Le, 2020). scikit-learn has no such learner.
"""

import numpy as np
from numba import njit

from earmark.classifiers.scorers import Linear
from earmark.classifiers.terms import Matrix

_DROPOUT = 0.6
_RATE = 1.6  # for rows of length 1; it falls to 0 in a straight line
_EPOCHS = 12
_LEAST_STEPS = 2000


def fit_logistic(rows: Matrix, shares: np.ndarray, rng: np.random.Generator) -> Linear:
    weights = shares.sum(axis=1, dtype=float)
    steps = max(_LEAST_STEPS, round(_EPOCHS * weights.sum()))
    # A row's weight sets how often it is visited, which keeps the steps of one size.
    visits = np.searchsorted(np.cumsum(weights), (np.arange(steps) + 0.5) * weights.sum() / steps)
    found = np.zeros((rows.shape[1], shares.shape[1]), np.float32)
    seed = np.uint64(rng.integers(2**63))
    _descend(rows.indptr, rows.indices, rows.data, shares, rng.permutation(visits), found, seed)
    return Linear.of(found, np.zeros(shares.shape[1]))


@njit(cache=True, nogil=True, fastmath=True)
def _descend(
    starts: np.ndarray,
    terms: np.ndarray,
    values: np.ndarray,
    shares: np.ndarray,
    visits: np.ndarray,
    weights: np.ndarray,
    state: np.uint64,
) -> None:
    classes = weights.shape[1]
    slope = np.empty(classes, np.float32)
    shown = np.empty(np.diff(starts).max() + 1, np.int64)
    boost, hidden = np.float32(1 / (1 - _DROPOUT)), np.uint64(_DROPOUT * 2**16)
    for step, row in enumerate(visits):
        count = 0
        for at in range(starts[row], starts[row + 1]):
            # Knuth's linear congruential generator: numba's own would take longer than the sums.
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            shown[count] = at
            count += int(state >> np.uint64(48) >= hidden)
        slope[:] = 0
        for at in shown[:count]:
            value, own = values[at] * boost, weights[terms[at]]
            for c in range(classes):
                slope[c] += value * own[c]
        top = slope.max()
        for c in range(classes):
            slope[c] = np.exp(slope[c] - top)
        total, wanted = slope.sum(), shares[row].sum()
        rate = np.float32(_RATE * (1 - step / len(visits))) * boost
        for c in range(classes):
            slope[c] = rate * (slope[c] / total - shares[row, c] / wanted)
        for at in shown[:count]:
            value, own = values[at], weights[terms[at]]
            for c in range(classes):
                own[c] -= value * slope[c]
