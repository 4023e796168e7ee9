"""How high the true error can be (Hasegawa-Johnson, Huang and Zhuang, 2011).

Both bounds are taken over the check items, the only answers that are a random sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log, sqrt
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from earmark.loop.curve import Curve, curve_of
from earmark.progress import Job
from earmark.selection.pool import ENTROPY

_SAMPLE = 2000  # unlabelled items that stand for the rest


@dataclass(frozen=True)
class Bound:
    """In percent."""

    sample_error: float
    slack: float
    n: int

    @property
    def limit(self) -> float:
        return min(self.sample_error + self.slack, 100.0)


def bound(losses: Sequence[float], delta: float, log_hypotheses: float = 0.0, reach: float = 1.0) -> Bound:
    """For losses in [0, reach]. With one hypothesis, it fails with a probability of at most `delta`."""
    slack = reach * sqrt((log(2) + log_hypotheses - log(delta)) / (2 * len(losses)))
    return Bound(100 * fmean(losses), 100 * slack, len(losses))


def hoeffding(curve: Curve, delta: float = 0.05) -> Bound | None:
    return bound(curve.losses, delta) if curve.losses else None


def semi_supervised(folder: Path, task: str, delta: float = 0.05) -> Job[Bound | None]:
    """A diagnostic: it holds its confidence only on average over the items. None without a sample."""
    from earmark.loop.rounds import open_round  # the window asks only for Hoeffding's

    with open_round(folder, task) as work:
        project, model = work.project, work.drafting_model()
        learner: Any = work.learner
        curve = curve_of(project, work.task)
        if not (model and curve.losses):
            return None
        sample = learner.ready(project.items.unanswered(task, _SAMPLE))
        guesses = yield from learner.predict(model, sample)
        if not guesses:
            return None
        unlabelled = yield from learner.vectors(model, [item for item in sample if item.id in guesses])
        checks = project.items.some(answer.item for answer, _ in curve.drafts)
        labelled = yield from learner.vectors(model, list(checks.values()))
    if not labelled.shape[0]:
        return None
    entropy = fmean(guess.scores[ENTROPY] for guess in guesses.values())
    return bound(curve.losses, delta, entropy, kernel_reach(unlabelled, labelled))


def kernel_reach(unlabelled: Any, labelled: Any) -> float:
    """What stands in for the range of the loss, under a Gaussian kernel as wide as the median distance."""
    from sklearn.metrics.pairwise import euclidean_distances  # slow to import

    squares = euclidean_distances(unlabelled, labelled, squared=True).astype(float)
    nearness = np.exp(-squares / (np.median(squares) or 1.0)).mean(axis=1)  # the kernel, squared
    return float(np.mean(1 / np.maximum(nearness, 1e-12)) ** -0.5)
