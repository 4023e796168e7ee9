"""Discriminative training of Gaussian mixtures (Hasegawa-Johnson 2011).

It maximises  mean over labelled of ln p(y|x)  +  alpha * mean over unlabelled of sum_y p(y|x) ln p(y|x):
maximum mutual information (MMI), and negative conditional entropy (NCE).

The means and weights move, held near their start by a Gaussian prior. The covariances stay: there are too
few labels for them. As usual in MMI, log likelihoods are scaled down, or no label would be in any doubt.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from earmark.phonetics.mixtures import Mixtures

SCALE = 0.3
STIFFNESS = 10.0  # the prior's precision, for a step in standard deviations
_ITERATIONS = 30


class Objective:
    """Of steps from `start`, flattened: for each component its mean's whitened step, then its weight's."""

    def __init__(
        self, start: Mixtures, points: np.ndarray, labels: np.ndarray, unlabelled: np.ndarray, alpha: float
    ) -> None:
        self._start, self._labels = start, labels
        self._points = np.vstack([points, unlabelled]) if alpha else points
        self._each_unlabelled = alpha / max(1, len(unlabelled))
        self._log_joint = start.log_joint(self._points)
        self.size = start.means.size + len(start.means)

    def __call__(self, flat: np.ndarray) -> tuple[float, np.ndarray]:
        """The value and its gradient."""
        start, n = self._start, len(self._labels)
        steps, raises = self._split(flat)
        slopes = np.einsum("kde,ke->kd", start.whiteners, steps)
        offsets = raises - (slopes * start.means).sum(axis=1) - 0.5 * np.square(steps).sum(axis=1)
        log_joint = self._log_joint + self._points @ slopes.T + offsets
        scores = start.by_class(log_joint)
        logs = log_softmax(SCALE * scores, axis=1)
        posteriors = np.exp(logs)
        certainty = (posteriors[n:] * logs[n:]).sum(axis=1, keepdims=True)
        right = np.arange(n), self._labels
        value = logs[right].mean(dtype=float) + self._each_unlabelled * certainty.sum(dtype=float)

        by_score = np.vstack([-posteriors[:n] / n, posteriors[n:] * (logs[n:] - certainty)])
        by_score[right] += 1 / n
        by_score[n:] *= self._each_unlabelled
        by_joint = SCALE * by_score[:, start.owners] * np.exp(log_joint - scores[:, start.owners])
        by_joint[np.abs(by_joint) < 1e-20] = 0  # subnormal numbers are slow to multiply
        by_raise = by_joint.sum(axis=0)[:, None]
        pulls = by_joint.T @ self._points - by_raise * start.means
        by_step = np.einsum("kd,kde->ke", pulls, start.whiteners) - by_raise * steps
        gradient = np.hstack([by_step, by_raise]).ravel()
        return value - 0.5 * STIFFNESS / n * flat @ flat, gradient - STIFFNESS / n * flat

    def moved(self, flat: np.ndarray) -> Mixtures:
        start = self._start
        steps, raises = self._split(flat)
        moves = np.linalg.solve(start.whiteners.mT, steps[..., None])[..., 0]
        return replace(start, means=start.means + moves, log_weights=start.log_weights + raises)

    def _split(self, flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        table = flat.reshape(len(self._start.means), -1).astype(self._points.dtype)
        return table[:, :-1], table[:, -1]


def train_mmi(
    start: Mixtures, points: np.ndarray, labels: np.ndarray, unlabelled: np.ndarray, alpha: float
) -> Mixtures:
    """With an alpha of 0 this is plain MMI."""
    objective = Objective(start, points, labels, unlabelled, alpha)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = objective(flat)
        return -value, -gradient

    options = {"maxiter": _ITERATIONS, "maxfun": 2 * _ITERATIONS}
    return objective.moved(
        minimize(loss, np.zeros(objective.size), jac=True, method="L-BFGS-B", options=options).x
    )
