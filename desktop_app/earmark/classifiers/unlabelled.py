"""Learning from unlabelled rows, with any learner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import softmax

from earmark.classifiers.learners import Fit
from earmark.classifiers.scorers import Scorer
from earmark.classifiers.terms import Matrix

_GENERATIONS = 2
_EVENING = 0.4  # how far a class's score is lowered for the log of its size; without it large classes grow
_EM_STEPS = 3
_CO_TRAINING_STEPS = 4
_CO_TRAINED = 0.5  # the share of each class's machine labels that a view has handed over by the last step


@dataclass(frozen=True)
class Study:
    """One learner's material."""

    fit: Fit
    labelled: Matrix
    shares: np.ndarray  # (labelled rows, classes)
    unlabelled: Matrix
    weight: float  # of an unlabelled row
    rng: np.random.Generator

    def supervised(self) -> Scorer:
        return self.fit(self.labelled, self.shares, self.rng)

    def taught(self, beliefs: np.ndarray) -> Scorer:
        """With these labels for the unlabelled rows. A row of zeros is left out."""
        shares = np.vstack([self.shares, self.weight * beliefs], dtype=np.float32)
        used = shares.any(axis=1)
        return self.fit(self._rows if used.all() else self._rows[used], shares[used], self.rng)

    def seen_through(self, view: slice) -> "Study":
        return replace(self, labelled=self.labelled[:, view], unlabelled=self.unlabelled[:, view])

    @cached_property
    def _rows(self) -> Matrix:
        return sparse.vstack([self.labelled, self.unlabelled], format="csr")


def self_train(study: Study) -> Scorer:
    """Every unlabelled row takes its likeliest class: the doubtful ones teach the most."""
    scorer = study.supervised()
    for _ in range(_GENERATIONS):
        scores = scorer.scores(study.unlabelled)
        sizes = _hard(scores).sum(axis=0) + study.shares.sum(axis=0)
        scorer = study.taught(_hard(scores - _EVENING * np.log(sizes)))
    return scorer


def weighted_em(study: Study, steps: int = _EM_STEPS) -> Scorer:
    """Nigam, McCallum, Thrun and Mitchell (2000). With naive Bayes no step lowers the weighted likelihood."""
    scorer = study.supervised()
    for _ in range(steps):
        scorer = study.taught(_beliefs(scorer, study))
    return scorer


def co_train(views: Sequence[Study]) -> list[Scorer]:
    """Each of two views labels the rows that it is surest of for the other (Blum and Mitchell, 1998)."""
    scorers = [view.supervised() for view in views]
    for step in range(1, _CO_TRAINING_STEPS + 1):
        share = _CO_TRAINED * step / _CO_TRAINING_STEPS
        handed = [_surest(_beliefs(*pair), share) for pair in zip(scorers, views, strict=True)]
        scorers = [view.taught(labels) for view, labels in zip(views, reversed(handed), strict=True)]
    return scorers


def co_em(views: Sequence[Study]) -> list[Scorer]:
    """Each of two views learns from the other's probabilities for all the rows (Nigam and Ghani, 2000)."""
    one, other = views
    first = one.supervised()
    for _ in range(_EM_STEPS):
        second = other.taught(_beliefs(first, one))
        first = one.taught(_beliefs(second, other))
    return [first, second]


def _beliefs(scorer: Scorer, study: Study) -> np.ndarray:
    """None for a row with no terms, such as the text of an utterance that has only sound."""
    readable = np.diff(study.unlabelled.indptr) > 0
    return softmax(scorer.scores(study.unlabelled), axis=1) * readable[:, None]


def _hard(scores: np.ndarray) -> np.ndarray:
    return np.eye(scores.shape[1], dtype=np.float32)[scores.argmax(axis=1)]


def _surest(beliefs: np.ndarray, share: float) -> np.ndarray:
    """Labels for the same share of every class, so that the easy classes do not take over."""
    labels, best = np.zeros_like(beliefs), beliefs.argmax(axis=1)
    for c in np.unique(best):
        own = np.flatnonzero((best == c) & (beliefs[:, c] > 0))
        labels[own[np.argsort(-beliefs[own, c], kind="stable")[: round(share * len(own))]], c] = 1
    return labels
