"""N-gram models from counts that may be fractional.

The default is interpolated modified Kneser-Ney smoothing (Chen and Goodman, 1998), with every count
replaced by its expectation (Zhang and Chiang, 2014). On certain text the two are the same.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from earmark.language.counts import Counts, Doubt, count_ngrams, tally
from earmark.language.ngram import BEGIN, MARKS, NEVER, ROOT, NGram, levels

# For counts of 1, 2 and more, where the text is too small or too regular to estimate them.
_USUAL_DISCOUNTS = np.array([0.5, 1.0, 1.5])
_TINY = 1e-12

Reals = NDArray[np.float64]


def train_ngram(
    sentences: Sequence[Sequence[str]],
    order: int,
    vocabulary: Iterable[str] = (),
    doubt: Doubt | None = None,
    smoothing: str = "interpolated",
) -> NGram:
    """A model of the sentences. Tokens of `vocabulary` that they lack get a share of their own."""
    return SMOOTHINGS[smoothing](count_ngrams(sentences, order, vocabulary, doubt))


def interpolated(counts: Counts) -> NGram:
    return _interpolate(counts, *_kneser_ney(counts))


def add_one(counts: Counts) -> NGram:
    """Each context gets one more count for each token, shared out as the next shorter context would."""
    extra = np.full(len(counts.count), MARKS + len(counts.vocabulary) - 1.0)
    return _interpolate(counts, counts.count, extra)


def back_off(counts: Counts) -> NGram:
    """A shorter context is asked only about the tokens that the longer one has not seen."""
    return _interpolate(counts, *_kneser_ney(counts), only_unseen=True)


SMOOTHINGS: dict[str, Callable[[Counts], NGram]] = {
    "interpolated": interpolated,
    "back-off": back_off,
    "add-one": add_one,
}


def _kneser_ney(counts: Counts) -> tuple[Reals, Reals]:
    """The count that each n-gram keeps, and the count that each context has to spare."""
    entries = len(counts.count)
    # An n-gram counts once for each token seen before it. The longest ones, and those that open a
    # sentence, have no such token and keep their own count.
    adjusted, chances = tally(counts.suffix, 1.0 - counts.chances[:, 0].astype(np.float64), entries)
    own = np.bincount(counts.suffix, minlength=entries) == 0
    adjusted[own], chances[own] = counts.count[own], counts.chances[own]
    discount = np.zeros(entries)
    for level in levels(counts.parent):
        once, twice, more = _discounts(chances[level].sum(axis=0, dtype=np.float64)[1:])
        never, one, two = chances[level, :3].T
        discount[level] = once * one + twice * two + more * np.maximum(1 - never - one - two, 0)
    return np.maximum(adjusted - discount, 0), _by_context(counts, discount)


def _by_context(counts: Counts, values: Reals) -> Reals:
    return np.bincount(counts.parent[1:], values[1:], len(values)).astype(np.float64)


def _discounts(seen: Reals) -> Reals:
    """From how many n-grams were seen once, twice, three and four times."""
    if not seen.all():
        return _USUAL_DISCOUNTS
    times = np.arange(1, 4)
    estimate = times - (times + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
    return estimate if (estimate > 0).all() else _USUAL_DISCOUNTS


def _interpolate(counts: Counts, kept: Reals, spare: Reals, only_unseen: bool = False) -> NGram:
    """Each context gives what it has to spare to the next shorter context's distribution."""
    parent, entries = counts.parent, len(kept)
    total = _by_context(counts, kept)
    spare = np.where(total > 0, spare, 1.0)
    total += spare
    backoff = spare / total
    # Below the unigrams, every token but BEGIN is equally likely.
    probability = np.full(entries, 1 / (MARKS + len(counts.vocabulary) - 1))
    for level in levels(parent):
        context, below = parent[level], probability[counts.suffix[level]]
        if only_unseen and context[0] != ROOT:
            below = np.where(kept[level] > 0, 0.0, below)
            asked = 1 - np.bincount(context, probability[counts.suffix[level]] - below, entries)
            backoff /= np.maximum(asked, _TINY)
        probability[level] = kept[level] / total[context] + backoff[context] * below
    log_prob = np.log(probability)
    log_prob[1 + BEGIN] = NEVER
    return NGram.from_entries(counts.vocabulary, parent, counts.token, log_prob, np.log(backoff))
