"""N-gram models from text, by interpolated modified Kneser-Ney smoothing (Chen and Goodman, 1998)."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from earmark.language.counts import Counts, count_ngrams
from earmark.language.ngram import BEGIN, MARKS, NEVER, NGram, levels

# For counts of 0, 1, 2 and more, where the text is too small or too regular to estimate them.
_USUAL_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])


def train_ngram(sentences: Sequence[Sequence[str]], order: int, vocabulary: Iterable[str] = ()) -> NGram:
    """A model of the sentences. Tokens of `vocabulary` that they lack get a share of their own."""
    return kneser_ney(count_ngrams(sentences, order, vocabulary))


def kneser_ney(counts: Counts) -> NGram:
    # An n-gram counts once for each token seen before it. The longest ones, and those that open a
    # sentence, have no such token and keep their own count.
    preceded = np.bincount(counts.suffix, minlength=len(counts.count))
    adjusted = np.where(preceded > 0, preceded, counts.count)
    discount = np.zeros(len(adjusted))
    for level in levels(counts.parent):
        discount[level] = _discounts(adjusted[level])[np.minimum(adjusted[level], 3)]
    return _interpolate(counts, adjusted - discount, discount)


def _discounts(adjusted: NDArray[np.int64]) -> NDArray[np.float64]:
    seen = np.bincount(np.minimum(adjusted, 5), minlength=6)[1:5]
    if not seen.all():
        return _USUAL_DISCOUNTS
    times = np.arange(1, 4)
    estimate = times - (times + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
    return np.append(0.0, estimate) if (estimate > 0).all() else _USUAL_DISCOUNTS


def _interpolate(counts: Counts, kept: NDArray[np.float64], given: NDArray[np.float64]) -> NGram:
    """Each n-gram keeps part of its count and gives the rest to the next shorter context's distribution."""
    parent, entries = counts.parent, len(kept)
    total = np.bincount(parent[1:], (kept + given)[1:], entries)
    spare = np.bincount(parent[1:], given[1:], entries)
    spare[total == 0] = total[total == 0] = 1.0
    backoff = spare / total
    # Below the unigrams, every token but BEGIN is equally likely.
    probability = np.full(entries, 1 / (MARKS + len(counts.vocabulary) - 1))
    for level in levels(parent):
        context = parent[level]
        probability[level] = (
            kept[level] / total[context] + backoff[context] * probability[counts.suffix[level]]
        )
    log_prob = np.log(probability)
    log_prob[1 + BEGIN] = NEVER
    return NGram.from_entries(counts.vocabulary, parent, counts.token, log_prob, np.log(backoff))
