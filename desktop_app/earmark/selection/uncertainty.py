"""Least certain first (Riccardi, Hakkani-Tür and Tur, 2003). Ties keep the pool's random order."""

from collections.abc import Callable, Iterator
from statistics import fmean

from earmark.lattice.network import UNSURE
from earmark.selection.pool import Pick, Pool, Prediction
from earmark.wording import counted


def by_mean(pool: Pool) -> Iterator[Pick]:
    return least_certain(pool, lambda prediction: fmean(prediction.confidences))


def by_voting(pool: Pool) -> Iterator[Pick]:
    return least_certain(pool, lambda prediction: fmean(c >= UNSURE for c in prediction.confidences))


def least_certain(pool: Pool, certainty: Callable[[Prediction], float]) -> Iterator[Pick]:
    """Passes over items in which the model heard no words: they are mostly silence."""
    heard = [(item, p) for item in pool.items if (p := pool.predictions.get(item.id)) and p.confidences]
    for item, prediction in sorted(heard, key=lambda pair: certainty(pair[1])):
        yield Pick(item, unsure_words(prediction))


def unsure_words(prediction: Prediction) -> str:
    count = sum(confidence < UNSURE for confidence in prediction.confidences)
    return counted(count, "unsure word") if count else "No unsure words"
