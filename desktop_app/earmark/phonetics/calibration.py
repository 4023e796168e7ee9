"""Scores into probabilities, by the one factor that best fits held-out scores."""

from math import log

import numpy as np

from earmark.probabilities import fitted_sharpness


def best_sharpness(scores: np.ndarray, labels: np.ndarray, least: float, most: float) -> float:
    """`scores` is (segments, classes). One label is taken to be wrong, so a few cannot give certainty."""
    return fitted_sharpness(scores, labels, (log(least), log(most)), wrong=1 / (len(labels) + 2))
