"""From a word's evidence to the chance that it is right, and to the number of its letters that are wrong.

Both are logistic regressions, fitted on drafts of transcripts that the drafting head has not learned.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from scipy.special import expit

from earmark.recognizer.evidence import COLUMNS

Reals = NDArray[np.float64]

METHODS = {"hybrid": COLUMNS, "posterior": ("posterior",), "ratio": ("ratio",)}
# Starting weights, from Mboshi's dev set. They describe the model more than the language, and a fold of a
# few dozen utterances is too small to find a dozen weights unaided.
_USUAL_RIGHT = (0.37, 0.2, -0.25, -1.5, 1.4, 0.4, 0.25, 1.2, 0.25, 0.4, -0.3, -3.3)
_USUAL_WRONG_LETTERS = (-0.27, -0.2, 0.1, 1.6, -1.0, -0.15, -0.3, -0.5, 0.05, -0.2, -0.3, -0.25)
# How firmly a weight is held to its starting value, as the worth of about six times so many words.
_FIRMNESS = 40.0
_NEWTON_STEPS = 12


@dataclass(frozen=True)
class Calibration:
    """A weight for each of COLUMNS, then the bias. The defaults serve until there is a fold."""

    right: tuple[float, ...] = _USUAL_RIGHT
    wrong_letters: tuple[float, ...] = _USUAL_WRONG_LETTERS

    def __post_init__(self) -> None:
        if not np.isfinite(
            np.array([self.right, self.wrong_letters], float).reshape(2, len(COLUMNS) + 1)
        ).all():
            raise ValueError("A calibration's weights must be finite.")

    def confidences(self, evidence: Reals) -> Reals:
        return _chances(evidence, np.array(self.right))

    def expected_edits(self, evidence: Reals, words: Sequence[str]) -> float:
        return float(_chances(evidence, np.array(self.wrong_letters)) @ [len(word) + 1 for word in words])


def calibrate(drafts: Sequence[tuple[Reals, Sequence[str], str]], method: str) -> Calibration:
    """From each draft's evidence, its words, and the transcript that a person typed."""
    drafts = [draft for draft in drafts if draft[1]]
    usual = Calibration()
    if not drafts:
        return usual
    evidence = np.vstack([draft[0] for draft in drafts])
    right = np.concatenate([right_words(words, truth.split()) for _, words, truth in drafts])
    edits = np.concatenate([_edits_by_word(words, truth) for _, words, truth in drafts])
    sizes = np.array([len(word) + 1.0 for _, words, _ in drafts for word in words])
    used = np.array([*(name in METHODS[method] for name in COLUMNS), True])
    return Calibration(
        _fit(evidence, right.astype(float), np.ones(len(right)), np.array(usual.right), used),
        # A word's letters go wrong together, so each is worth less than an observation of its own.
        _fit(
            evidence, edits / sizes, sizes / sizes.mean(), np.array(usual.wrong_letters), np.ones_like(used)
        ),
    )


def right_words(draft: Sequence[str], truth: Sequence[str]) -> NDArray[np.bool_]:
    right = np.zeros(len(draft), bool)
    for block in Levenshtein.editops(list(draft), list(truth)).as_matching_blocks():
        right[block.a : block.a + block.size] = True
    return right


def _edits_by_word(words: Sequence[str], truth: str) -> Reals:
    ends = np.cumsum([len(word) + 1 for word in words])
    places = [edit.src_pos for edit in Levenshtein.editops(" ".join(words), truth)]
    return np.bincount(np.searchsorted(ends, places, "right"), minlength=len(words)).astype(float)


def _chances(evidence: Reals, weights: Reals) -> Reals:
    return expit(evidence @ weights[:-1] + weights[-1])


def _fit(
    evidence: Reals, targets: Reals, worth: Reals, start: Reals, used: NDArray[np.bool_]
) -> tuple[float, ...]:
    """Newton's method on standardised columns. Targets are rates, which rules out a classifier library."""
    mean, spread = evidence.mean(axis=0), evidence.std(axis=0) + 0.05
    rows = np.column_stack([(evidence - mean) / spread, np.ones(len(evidence))]) * used
    prior = np.append(start[:-1] * spread, start[-1] + start[:-1] @ mean) * used
    # A column on its own must carry what the others did, so its starting value means little.
    firmness = np.append(np.full(len(mean), _FIRMNESS if used.all() else 1.0), 1.0)
    weights = prior.copy()
    for _ in range(_NEWTON_STEPS):
        chances = expit(rows @ weights)
        slope = rows.T @ (worth * (chances - targets)) + firmness * (weights - prior)
        curvature = (rows.T * (worth * chances * (1 - chances))) @ rows + np.diag(firmness)
        weights -= np.linalg.solve(curvature, slope).clip(-1, 1)
    slopes = weights[:-1] / spread
    return (*slopes.tolist(), float(weights[-1] - slopes @ mean))
