"""How well confidence tells right words from wrong ones (Riccardi, Hakkani-Tür and Tur, 2003).

Every function takes each word's confidence, from 0 to 1, and whether the word was right.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmark.selection.pool import EDITS, Prediction

BINS = 10


@dataclass(frozen=True)
class TradeOff:
    """What comes of accepting the words that have at least this confidence."""

    threshold: float
    false_acceptance: float  # wrong accepted / accepted
    false_rejection: float  # right rejected / rejected


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    words: int
    confidence: float  # their mean
    right: float  # their share


def roc_auc(confidences: ArrayLike, right: ArrayLike) -> float:
    """The chance that a right word outranks a wrong one, a tie counting half. NaN without both kinds."""
    _, rights, wrongs = _by_confidence(confidences, right)
    pairs = rights.sum() * wrongs.sum()
    return float(rights @ (np.cumsum(wrongs) - wrongs / 2) / pairs) if pairs else nan


def calibration_error(confidences: ArrayLike, right: ArrayLike) -> float:
    """The gap between confidence and the share right in a word's bin, on average. NaN without words."""
    bins = reliability(confidences, right)
    words = sum(b.words for b in bins)
    return sum(b.words * abs(b.confidence - b.right) for b in bins) / words if words else nan


def reliability(confidences: ArrayLike, right: ArrayLike) -> list[Bin]:
    """Those of the equal-width bins that hold a word. A confidence of 1 is in the last."""
    values, rights, wrongs = _by_confidence(confidences, right)
    places = np.clip((values * BINS).astype(int), 0, BINS - 1)
    words = rights + wrongs
    sums = (np.bincount(places, each, BINS).tolist() for each in (words, words * values, rights))
    return [
        Bin(at / BINS, (at + 1) / BINS, round(count), confidence / count, correct / count)
        for at, (count, confidence, correct) in enumerate(zip(*sums, strict=True))
        if count
    ]


def trade_offs(confidences: ArrayLike, right: ArrayLike) -> list[TradeOff]:
    """For every threshold that accepts some words and rejects others, the lowest first."""
    values, rights, wrongs = _by_confidence(confidences, right)
    right_below, wrong_below = np.cumsum(rights)[:-1], np.cumsum(wrongs)[:-1]
    rejected = right_below + wrong_below
    false_acceptance = (wrongs.sum() - wrong_below) / (rights.sum() + wrongs.sum() - rejected)
    return list(
        map(TradeOff, values[1:].tolist(), false_acceptance.tolist(), (right_below / rejected).tolist())
    )


def _by_confidence(confidences: ArrayLike, right: ArrayLike) -> tuple[NDArray, NDArray, NDArray]:
    """The distinct confidences, rising, with the numbers of right and of wrong words at each."""
    values, places, counts = np.unique(np.asarray(confidences, float), False, True, True)
    rights = np.bincount(places, np.asarray(right, float), len(values))
    return values, rights, counts - rights


def predicted_error(drafts: Iterable[Prediction]) -> float | None:
    """The percentage of wrong letters that the model expects in these drafts."""
    judged = [draft for draft in drafts if EDITS in draft.scores]
    letters = sum(len(draft.value) for draft in judged)
    return 100 * sum(draft.scores[EDITS] for draft in judged) / letters if letters else None
