"""Ridge regression on one-hot labels with a Gaussian kernel (Rifkin and Klautau 2004).

Past a few thousand labels only some are centres (Williams and Seeger 2001), so the cost grows in step with
the labels. Each label's score without that label has a closed form, so calibration needs no more training.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular

from earmark.phonetics.calibration import best_sharpness
from earmark.progress import Job, Progress

_MOST_CENTRES = 3000
_BLOCK = 2000  # rows at a time; the first block also calibrates
_GAMMA = 0.5  # for points whose total variance is 1
_RIDGE = 0.03
_JITTER = 0.01  # keeps identical centres apart in single precision
_SHARPNESS = (1.0, 30.0)


@dataclass(frozen=True, eq=False)
class KernelModel:
    centres: np.ndarray  # (centres, dimensions)
    weights: np.ndarray  # (centres, classes)

    def scores(self, points: np.ndarray) -> np.ndarray:
        """(points, classes): log probabilities, but for a constant in each row."""
        return _kernel(points, self.centres) @ self.weights


def train_kernel(points: np.ndarray, labels: np.ndarray) -> Job[KernelModel]:
    """The rows come in a random order, and the labels count from 0 with none missing."""
    centres = points[_fair_sample(labels, _MOST_CENTRES)]
    targets = np.float32(labels[:, None] == np.arange(labels.max() + 1))
    root = cholesky(_kernel(centres, centres) + _JITTER * np.eye(len(centres), dtype=np.float32), lower=True)
    gram, moments = _RIDGE * np.eye(len(centres)), np.zeros((len(centres), targets.shape[1]))
    for at in reversed(range(0, len(points), _BLOCK)):
        yield Progress("Learning the sounds")
        basis = solve_triangular(root, _kernel(points[at : at + _BLOCK], centres).T, lower=True)
        gram += basis @ basis.T
        moments += basis @ targets[at : at + _BLOCK]
    factor = np.float32(cholesky(gram, lower=True, overwrite_a=True))
    solution = cho_solve((factor, True), np.float32(moments))
    yield Progress("Learning the sounds")
    leverage = np.square(solve_triangular(factor, basis, lower=True)).sum(axis=0)[:, None]
    left_out = (basis.T @ solution - leverage * targets[:_BLOCK]) / (1 - leverage)
    sharpness = best_sharpness(left_out, labels[:_BLOCK], *_SHARPNESS)
    return KernelModel(centres, solve_triangular(root, solution, lower=True, trans="T") * sharpness)


def _fair_sample(labels: np.ndarray, most: int) -> np.ndarray:
    """The first rows of each class, in proportion, and at least one."""
    places = np.zeros(len(labels))
    for label, count in enumerate(np.bincount(labels)):
        places[labels == label] = np.arange(count) / count
    return np.argsort(places, kind="stable")[:most]


def _kernel(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    exponent = points @ (2 * _GAMMA * centres.T)
    exponent -= _GAMMA * np.square(points).sum(axis=1, keepdims=True)
    exponent -= _GAMMA * np.square(centres).sum(axis=1)
    return np.exp(exponent.clip(-30, 0, out=exponent), out=exponent)  # smaller numbers are slow to multiply
