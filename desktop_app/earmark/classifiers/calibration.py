"""From scores to probabilities that can be believed."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

_CAUTION = 2.0  # the cost, in nats, of a sharpness e times off 1: a few lucky guesses must not give certainty
_PRIOR_STEPS = 30


def sharpness_of(scores: np.ndarray, labels: np.ndarray) -> float:
    """The factor that makes held-out scores (rows, classes) likeliest (Guo, Pleiss, Sun and Weinberger, 2017)."""

    def cost(log: float) -> float:
        likelihood = log_softmax(np.exp(log) * scores, axis=1)[np.arange(len(labels)), labels].sum()
        return _CAUTION * log**2 - likelihood

    return float(np.exp(minimize_scalar(cost, bounds=(-5, 3), options={"xatol": 0.01}).x))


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
