"""From scores to probabilities that can be believed."""

import numpy as np
from scipy.special import softmax

from earmark.probabilities import best_factor, fitted_sharpness

_CAUTION = 2.0  # the cost, in nats, of a sharpness e times off 1: a few lucky guesses must not give certainty
_LOG_RANGE = (-5.0, 3.0)
_PRIOR_STEPS = 30


def sharpness_of(scores: np.ndarray, labels: np.ndarray) -> float:
    return fitted_sharpness(scores, labels, _LOG_RANGE, _CAUTION)


def matching_sharpness(scores: np.ndarray, others: np.ndarray) -> float:
    """The factor on `scores` that makes them as confident as `others`, on average."""
    wanted = _confidences(others).mean()
    return best_factor(
        lambda log: (_confidences(np.exp(log) * scores).mean() - wanted) ** 2 + 1e-6 * log**2, _LOG_RANGE
    )


def pool_priors(probabilities: np.ndarray, taught: np.ndarray) -> np.ndarray:
    """The classes' shares among rows that a model with the priors `taught` has scored.

    By EM (Saerens, Latinne and Decaestecker, 2002), with one row added to each class so that none dies out.
    """
    priors = taught
    for _ in range(_PRIOR_STEPS):
        shifted = probabilities * (priors / taught)
        counts = (shifted / shifted.sum(axis=1, keepdims=True)).sum(axis=0) + 1
        priors = counts / counts.sum()
    return priors


def _confidences(scores: np.ndarray) -> np.ndarray:
    return softmax(scores, axis=1).max(axis=1)
