"""AdaBoost.MH with one-term rules that abstain where the term is absent (Schapire and Singer, 2000).

It lowers the sum, over rows and classes, of `positive * exp(-f) + negative * exp(f)`. A rule's vote is scaled
by the term's posterior; the rule is then the best under a bound on that loss, so the loss still falls.
A rule changes only the rows that hold its term, so a round updates the sums instead of making them again.
"""

import numpy as np
from numba import njit
from scipy import sparse
from scipy.special import expit

from earmark.classifiers.scorers import Linear
from earmark.classifiers.terms import Matrix

SMOOTHING = 0.2  # in rows; it keeps the vote of a term that was seen in one class finite
SHRINKAGE = 0.4  # the share of its best vote that a rule casts
_ROUNDS_PER_CLASS = 10
_ROUNDS = (200, 1000)


def fit_boosting(rows: Matrix, shares: np.ndarray, _: object = None) -> Linear:
    positive, negative = _sides(shares)
    bias = np.log((positive.sum(axis=0) + SMOOTHING) / (negative.sum(axis=0) + SMOOTHING)) / 2
    votes = boost(rows, positive * np.exp(-bias), negative * np.exp(bias), _rounds(shares))
    return Linear.of(2 * votes, 2 * bias)


def continue_boosting(labelled: Matrix, shares: np.ndarray, unlabelled: Matrix, weight: float) -> Linear:
    """More rounds, over machine-labelled rows too (Tur and Hakkani-Tür, 2003).

    Such a row counts half for its machine label and half for the first model's own probabilities. The
    second half is least where the model has not moved, and so holds it near the first.
    """
    first = fit_boosting(labelled, shares)
    rows = sparse.vstack([labelled, unlabelled], format="csr")
    odds = first.scores(rows).astype(float)
    guessed = odds[len(shares) :]
    believed = (np.eye(shares.shape[1])[guessed.argmax(axis=1)] + expit(guessed)) / 2
    positive, negative = _sides(shares)
    positive = np.vstack([positive, weight * believed]) * np.exp(-odds / 2)
    negative = np.vstack([negative, weight * (1 - believed)]) * np.exp(odds / 2)
    votes = boost(rows, positive, negative, _rounds(shares) // 4)
    return Linear.of(first.weights * first.step + 2 * votes, first.bias)


def boost(rows: Matrix, positive: np.ndarray, negative: np.ndarray, rounds: int) -> np.ndarray:
    """Each term's summed votes, (terms, classes). `positive` and `negative` are (rows, classes)."""
    votes = np.zeros((rows.shape[1], positive.shape[1]))
    if rows.nnz:
        sides, columns = np.hstack([positive, negative], dtype=np.float32), rows.tocsc()
        by_row, by_term = ((table.indptr, table.indices, table.data) for table in (rows, columns))
        _boost(by_row, by_term, sides, columns.T @ sides, votes, rounds)
    return votes


def _sides(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return shares, shares.sum(axis=1, keepdims=True) - shares


def _rounds(shares: np.ndarray) -> int:
    return int(np.clip(_ROUNDS_PER_CLASS * shares.shape[1], *_ROUNDS))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _boost(
    by_row: tuple[np.ndarray, ...],
    by_term: tuple[np.ndarray, ...],
    sides: np.ndarray,
    sums: np.ndarray,
    votes: np.ndarray,
    rounds: int,
) -> None:
    (row_starts, terms, values), (term_starts, rows, chances) = by_row, by_term
    count, classes = votes.shape
    gains, stale = np.zeros(count), np.ones(count, np.bool_)
    vote, change = np.empty(classes, np.float32), np.empty(2 * classes, np.float32)
    smoothing = np.float32(SMOOTHING)  # and `abs`, as rounding can take a spent sum below 0
    for _ in range(rounds):
        for term in range(count):
            if stale[term]:
                gain, pros, cons = np.float32(0), sums[term, :classes], sums[term, classes:]
                for c in range(classes):  # the fall in the loss under the whole vote
                    pro, con = abs(pros[c]) + smoothing, abs(cons[c]) + smoothing
                    gain += pros[c] + cons[c] - (pros[c] * con + cons[c] * pro) / np.sqrt(pro * con)
                gains[term], stale[term] = gain, False
        best = gains.argmax()
        for c in range(classes):
            odds = (abs(sums[best, c]) + SMOOTHING) / (abs(sums[best, classes + c]) + SMOOTHING)
            vote[c] = SHRINKAGE * np.log(odds) / 2
            votes[best, c] += vote[c]
        for at in range(term_starts[best], term_starts[best + 1]):
            side = sides[rows[at]]
            for c in range(classes):
                factor = np.exp(vote[c] * chances[at])
                change[c], change[classes + c] = side[c] * (1 / factor - 1), side[classes + c] * (factor - 1)
            for c in range(2 * classes):
                side[c] += change[c]
            for entry in range(row_starts[rows[at]], row_starts[rows[at] + 1]):
                own, value = sums[terms[entry]], values[entry]
                for c in range(2 * classes):
                    own[c] += value * change[c]
                stale[terms[entry]] = True
