"""From scores to probabilities that can be believed, for the classifiers of utterances and of sounds."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

LogRange = tuple[float, float]


def fitted_sharpness(
    scores: np.ndarray, labels: np.ndarray, within: LogRange, caution: float = 0.0, wrong: float = 0.0
) -> float:
    """The factor on held-out scores (rows, classes) that makes their labels likeliest (Guo et al., 2017).

    Two things keep a few lucky guesses from giving certainty: `caution`, the cost in nats of a factor e times
    off 1, and `wrong`, the share of the labels that are taken to be wrong.
    """

    def cost(log: float) -> float:
        logs = log_softmax(np.exp(log) * scores, axis=1)
        smoothing = wrong * logs.mean(axis=1).sum() if wrong else 0.0
        return caution * log**2 - (1 - wrong) * logs[np.arange(len(labels)), labels].sum() - smoothing

    return best_factor(cost, within)


def best_factor(cost_of_log: Callable[[float], float], within: LogRange) -> float:
    return float(np.exp(minimize_scalar(cost_of_log, bounds=within, options={"xatol": 0.01}).x))


def doubt_of(counts: np.ndarray, classes: int) -> float:
    """The chance of a class that a model with these counts of labels cannot know yet.

    Good and Turing's estimate: new classes come about as often as those that have come once.
    """
    return float((np.count_nonzero(counts == 1) + (classes > len(counts))) / (counts.sum() + 2))


def with_doubt(known: np.ndarray, doubt: float, classes: int) -> np.ndarray:
    """The last axis grows from the classes that have a label to all, and the doubt is spread over them."""
    unknown = np.zeros((*known.shape[:-1], classes - known.shape[-1]))
    return (1 - doubt) * np.concatenate([known, unknown], axis=-1) + doubt / classes
