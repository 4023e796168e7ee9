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
_BLOCK = 1000  # rows at a time
_GAMMA = 0.5  # for points whose total variance is 1
_RIDGE = 0.03
_JITTER = 0.01  # keeps identical centres apart in single precision
_NOISE = 0.1  # of a fitted value
_SHARPNESS = (0.2, 5.0)


@dataclass(frozen=True, eq=False)
class KernelModel:
    centres: np.ndarray  # (centres, dimensions)
    weights: np.ndarray  # (centres, classes)
    sharpness: np.ndarray  # one number

    def scores(self, points: np.ndarray) -> np.ndarray:
        """(points, classes): log probabilities, but for a constant in each row."""
        return self.sharpness * _compressed(_kernel(points, self.centres) @ self.weights)


def train_kernel(points: np.ndarray, labels: np.ndarray) -> Job[KernelModel]:
    """The rows come in a random order, and the labels count from 0 with none missing."""
    order = _interleaved(labels)
    points, labels = points[order], labels[order]
    centres = points[:_MOST_CENTRES]
    targets = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    root = cholesky(_kernel(centres, centres) + _JITTER * np.eye(len(centres), dtype=np.float32), lower=True)
    gram, moments = _RIDGE * np.eye(len(centres)), np.zeros((len(centres), targets.shape[1]))
    for end in reversed(range(len(points), 0, -_BLOCK)):
        yield Progress("Learning the sounds")
        block = slice(max(0, end - _BLOCK), end)
        basis = solve_triangular(root, _kernel(points[block], centres).T, lower=True)
        gram += basis @ basis.T
        moments += basis @ targets[block]
    factor = np.float32(cholesky(gram, lower=True, overwrite_a=True))
    solution = cho_solve((factor, True), np.float32(moments))
    yield Progress("Learning the sounds")
    # Only the last block calibrates: where some rows are not centres, they alone stand for new sounds.
    leverage = np.square(solve_triangular(factor, basis, lower=True)).sum(axis=0)[:, None]
    left_out = (basis.T @ solution - leverage * targets[block]) / (1 - leverage)
    sharpness = best_sharpness(_compressed(left_out), labels[block], *_SHARPNESS)
    weights = solve_triangular(root, solution, lower=True, trans="T")
    return KernelModel(centres, weights, np.array([sharpness]))


def _interleaved(labels: np.ndarray) -> np.ndarray:
    """An order that begins with one of each class, and goes on with the classes in proportion."""
    places = np.zeros(len(labels))
    for label, count in enumerate(np.bincount(labels)):
        places[labels == label] = np.arange(count) / count
    return np.argsort(places, kind="stable")


def _compressed(fitted: np.ndarray) -> np.ndarray:
    """A fitted value is roughly a probability, so a softmax needs its logarithm; but it can be negative."""
    return np.arcsinh(fitted / _NOISE)


def _kernel(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    exponent = points @ (2 * _GAMMA * centres.T)
    exponent -= _GAMMA * np.square(points).sum(axis=1, keepdims=True)
    exponent -= _GAMMA * np.square(centres).sum(axis=1)
    return np.exp(exponent.clip(-30, 0, out=exponent), out=exponent)  # smaller numbers are slow to multiply
