"""Which labels to ask for: the least certain first (Riccardi, Hakkani-Tür and Tur, 2003).

Ties keep the pool's random order. A stretch or a recording is judged by the mean over its items.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from statistics import fmean

from earmark.selection import opening
from earmark.selection.pool import DISAGREEMENT, DIVERGENCE, MARGIN, Pick, Pool, Prediction
from earmark.selection.strategies import Choice


def by_top(pool: Pool) -> Iterator[Pick]:
    return _least_certain(pool, lambda guess: guess.confidences[0], lambda _: "No class is likely")


def by_margin(pool: Pool) -> Iterator[Pick]:
    return _least_certain(pool, _margin, _torn)


def by_divergence(pool: Pool) -> Iterator[Pick]:
    return _least_certain(
        pool, lambda guess: guess.scores.get(DIVERGENCE, 0.0), lambda _: "It tells the model little"
    )


def by_committee(pool: Pool) -> Iterator[Pick]:
    """Two members either agree or do not, so the margin orders each of the two groups."""
    return _least_certain(
        pool,
        lambda guess: _margin(guess) - 2 * guess.scores.get(DISAGREEMENT, 0.0),
        lambda guess: "The models disagree" if guess.scores.get(DISAGREEMENT) else _torn(guess),
    )


def varied(pool: Pool) -> Iterator[Pick]:
    """By margin, but of the items that get the very same guess, such as fifty times "yes", one at a time."""
    met: Counter[tuple[str, str, float]] = Counter()

    def certainty(guess: Prediction) -> float:
        met[same := (guess.value, guess.rival, _margin(guess))] += 1
        return met[same] + _margin(guess)

    return _least_certain(pool, certainty, _torn)


def _least_certain(
    pool: Pool, certainty: Callable[[Prediction], float], reason: Callable[[Prediction], str]
) -> Iterator[Pick]:
    for passage in sorted(pool.drafted(), key=lambda pairs: fmean([certainty(guess) for _, guess in pairs])):
        yield from (Pick(item, reason(guess)) for item, guess in passage)


def _margin(guess: Prediction) -> float:
    return guess.scores.get(MARGIN, 0.0)


def _torn(guess: Prediction) -> str:
    return f"{guess.value} or {guess.rival}?" if guess.rival else "The model knows only one class so far"


LABEL_STRATEGIES = {
    "varied": Choice("Closest call, without repeats", varied),
    "margin": Choice("Closest call between two classes", by_margin),
    "top": Choice("Least likely best class", by_top),
    "divergence": Choice("Guesses nearest to the classes' overall shares", by_divergence),
    "committee": Choice("Most disagreement between two models", by_committee),
    "random": Choice("At random", opening.at_random, needs_model=False),
}
