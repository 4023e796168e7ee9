"""A mixture of two full-covariance Gaussians for each class, fitted by maximum likelihood.

A few dozen segments cannot fix a covariance in 66 dimensions, so each is shrunk toward the one pooled over
all classes, and a rare class has a single component.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

_TWO_COMPONENTS = 100  # segments that a class needs for a second component
_POOLED = 3.0  # the pooled covariance counts as this many segments for each dimension
_SPHERE = 0.5  # and a sphere counts as this many in the pooled one
_ROUNDS = 8


@dataclass(frozen=True, eq=False)
class Mixtures:
    owners: np.ndarray  # (components,): the class of each, ascending
    log_weights: np.ndarray  # (components,): the class's prior times the component's share of it
    means: np.ndarray  # (components, dimensions)
    whiteners: np.ndarray  # (components, dimensions, dimensions): triangular, W @ W.T is the precision

    def log_joint(self, points: np.ndarray) -> np.ndarray:
        """(points, components): ln p(x, component), but for a constant."""
        distances = [
            np.square((points - mean) @ whitener).sum(axis=1)
            for mean, whitener in zip(self.means, self.whiteners, strict=True)
        ]
        volumes = np.log(np.diagonal(self.whiteners, axis1=1, axis2=2)).sum(axis=1)
        return self.log_weights + volumes - 0.5 * np.column_stack(distances)

    def by_class(self, log_joint: np.ndarray) -> np.ndarray:
        """(points, components) -> (points, classes): ln p(x, class)."""
        firsts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        peaks = np.maximum.reduceat(log_joint, firsts, axis=1)
        return peaks + np.log(np.add.reduceat(np.exp(log_joint - peaks[:, self.owners]), firsts, axis=1))

    def scores(self, points: np.ndarray) -> np.ndarray:
        return self.by_class(self.log_joint(points))


def fit_mixtures(points: np.ndarray, labels: np.ndarray) -> Mixtures:
    """The labels count from 0 with none missing. The points' total variance is about 1."""
    groups = [points[labels == label].astype(float) for label in range(labels.max() + 1)]
    residuals = np.vstack([group - group.mean(axis=0) for group in groups])
    width = points.shape[1]
    pooled = (residuals.T @ residuals + _SPHERE * np.eye(width)) / (
        len(points) - len(groups) + _SPHERE * width
    )
    fitted = [_fit_class(group, pooled) for group in groups]
    return Mixtures(
        np.repeat(np.arange(len(groups)), [len(one.means) for one in fitted]),
        np.concatenate([one.log_weights - np.log(len(points)) for one in fitted], dtype=np.float32),
        np.concatenate([one.means for one in fitted], dtype=np.float32),
        np.concatenate([one.whiteners for one in fitted], dtype=np.float32),
    )


def _fit_class(points: np.ndarray, pooled: np.ndarray) -> Mixtures:
    """EM, from a split across the direction of greatest spread. Its weights are counts."""
    whole = _estimate(points, np.ones((len(points), 1)), pooled)
    if len(points) < _TWO_COMPONENTS:
        return whole
    centred = points - whole.means
    side = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1] > 0
    shares = np.column_stack([side, ~side]).astype(float)
    for _ in range(_ROUNDS):
        if shares.sum(axis=0).min() < 2:  # the points are all alike, or all but a stray one
            return whole
        halves = _estimate(points, shares, pooled)
        shares = softmax(halves.log_joint(points), axis=1)
    return halves


def _estimate(points: np.ndarray, shares: np.ndarray, pooled: np.ndarray) -> Mixtures:
    counts = shares.sum(axis=0)
    means = shares.T @ points / counts[:, None]
    prior = _POOLED * len(pooled)
    covariances = [
        (((points - mean).T * share) @ (points - mean) + prior * pooled) / (count - 1 + prior)
        for mean, share, count in zip(means, shares.T, counts, strict=True)
    ]
    whiteners = np.linalg.cholesky(np.linalg.inv(covariances))
    return Mixtures(np.zeros(len(counts), int), np.log(counts), means, whiteners)
