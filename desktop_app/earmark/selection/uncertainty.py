"""Least certain first (Riccardi, Hakkani-Tür and Tur, 2003). Ties keep the pool's random order.

A stretch or a recording is judged by the mean over all its words.
"""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from earmark.lattice.network import UNSURE
from earmark.selection.pool import DISAGREEMENT, ENTROPY, Pick, Pool, Prediction
from earmark.wording import counted

NO_WORDS = "The model heard no words"


def by_mean(pool: Pool) -> Iterator[Pick]:
    return _least_certain(pool, lambda drafts: (_mean_confidence(drafts),), unsure_words)


def by_voting(pool: Pool) -> Iterator[Pick]:
    return _least_certain(
        pool, lambda drafts: (fmean(c >= UNSURE for d in drafts for c in d.confidences),), unsure_words
    )


def by_entropy(pool: Pool) -> Iterator[Pick]:
    return _by_score(pool, ENTROPY, "Several readings compete")


def by_committee(pool: Pool) -> Iterator[Pick]:
    return _by_score(pool, DISAGREEMENT, "The models disagree")


def unsure_words(prediction: Prediction) -> str:
    count = sum(confidence < UNSURE for confidence in prediction.confidences)
    return counted(count, "unsure word") if count else "No unsure words"


def _by_score(pool: Pool, name: str, reason: str) -> Iterator[Pick]:
    """The highest score first. Confidence breaks ties, and orders the drafts that lack the score."""

    def certainty(drafts: Sequence[Prediction]) -> tuple[float, float]:
        scored = [draft for draft in drafts if name in draft.scores]
        score = fmean([d.scores[name] for d in scored], [len(d.confidences) for d in scored]) if scored else 0
        return -score, _mean_confidence(drafts)

    return _least_certain(pool, certainty, lambda d: reason if d.scores.get(name) else unsure_words(d))


def _least_certain(
    pool: Pool,
    certainty: Callable[[Sequence[Prediction]], tuple[float, ...]],
    reason: Callable[[Prediction], str],
) -> Iterator[Pick]:
    """Passes over items in which the model heard no words: they are mostly silence."""
    heard = filter(None, ([pair for pair in passage if pair[1].confidences] for passage in pool.drafted()))
    for passage in sorted(heard, key=lambda pairs: certainty([draft for _, draft in pairs])):
        yield from (Pick(item, reason(draft)) for item, draft in passage)


def _mean_confidence(drafts: Sequence[Prediction]) -> float:
    return fmean(confidence for draft in drafts for confidence in draft.confidences)
