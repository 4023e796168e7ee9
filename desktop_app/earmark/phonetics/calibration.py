"""Scores into probabilities, by the one factor that best fits held-out scores (Guo et al. 2017)."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax


def best_sharpness(scores: np.ndarray, labels: np.ndarray, least: float, most: float) -> float:
    """`scores` is (segments, classes). One label is taken to be wrong, so a few cannot give certainty."""
    doubt = 1 / (len(labels) + 2)

    def loss(log_sharpness: float) -> float:
        logs = log_softmax(np.exp(log_sharpness) * scores, axis=1)
        return -((1 - doubt) * logs[np.arange(len(labels)), labels].mean() + doubt * logs.mean())

    found = minimize_scalar(loss, bounds=np.log([least, most]), method="bounded", options={"xatol": 0.01})
    return float(np.exp(found.x))
