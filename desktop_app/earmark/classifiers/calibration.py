"""From scores to probabilities that can be believed."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

_CAUTION = 2.0  # the cost, in nats, of a sharpness e times off 1: a few lucky guesses must not give certainty
_PRIOR_STEPS = 30


def sharpness_of(scores: np.ndarray, labels: np.ndarray) -> float:
    """The factor on held-out scores (rows, classes) that makes their labels likeliest (Guo et al., 2017)."""

    def cost(log: float) -> float:
        likelihood = log_softmax(np.exp(log) * scores, axis=1)[np.arange(len(labels)), labels].sum()
        return _CAUTION * log**2 - likelihood

    return _best_factor(cost)


def matching_sharpness(scores: np.ndarray, others: np.ndarray) -> float:
    """The factor on `scores` that makes them as confident as `others`, on average."""
    wanted = _confidences(others).mean()
    return _best_factor(lambda log: (_confidences(np.exp(log) * scores).mean() - wanted) ** 2 + 1e-6 * log**2)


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


def _best_factor(cost_of_log: Callable[[float], float]) -> float:
    return float(np.exp(minimize_scalar(cost_of_log, bounds=(-5, 3), options={"xatol": 0.01}).x))
