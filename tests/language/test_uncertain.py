import random
from itertools import product

import numpy as np
import pytest

from earmark.language.counts import WEIGHTINGS, Doubt, count_ngrams, tally
from earmark.language.ngram import BEGIN, MARKS, step
from earmark.language.training import SMOOTHINGS, train_ngram


def drafts(seed):
    rng = random.Random(seed)
    sentences = [rng.choices("abc", k=rng.randrange(7)) for _ in range(40)]
    return sentences, [[rng.random() for _ in sentence] for sentence in sentences]


def count_of(counts, gram):
    entry = 0
    for token in gram:
        number = MARKS + counts.vocabulary.index(token)
        (entry,) = np.flatnonzero((counts.parent == entry) & (counts.token == number))
    return counts.count[entry], counts.chances[entry]


def test_chances_equal_those_from_enumerating_the_outcomes():
    weights = np.random.default_rng(0).random(6)
    wanted = np.zeros(7)
    for happened in product([0, 1], repeat=6):
        wanted[sum(happened)] += np.where(happened, weights, 1 - weights).prod()
    expected, chances = tally(np.zeros(6, np.int64), weights, 1)
    assert (expected[0], *chances[0]) == pytest.approx((weights.sum(), *wanted[:5]), abs=1e-6)


@pytest.mark.parametrize(
    ("weighting", "count"), [("mean", 0.6 + 0.8), ("last", 0.9 + 0.8), ("least", 0.4 + 0.8), ("threshold", 1)]
)
def test_the_weightings(weighting, count):
    doubt = Doubt([[0.4, 0.9], [0.8, 0.8]], weighting)
    assert count_of(count_ngrams(["ab", "ab"], 2, doubt=doubt), "ab")[0] == pytest.approx(count)


def test_rival_readings_make_their_shared_part_certain():
    counts = count_ngrams(["abc", "abb"], 2, doubt=Doubt([[0.5] * 3] * 2, "last", groups=[0, 0]))
    assert count_of(counts, "ab")[1].tolist() == [0, 1, 0, 0, 0]
    assert count_of(counts, "bc")[1].tolist() == [0.5, 0.5, 0, 0, 0]


@pytest.mark.parametrize(("smoothing", "weighting"), list(product(SMOOTHINGS, WEIGHTINGS)))
def test_every_context_sums_to_one(smoothing, weighting):
    sentences, confidences = drafts(1)
    model = train_ngram(sentences, 4, "d", Doubt(confidences, weighting), smoothing)
    tokens = [token for token in range(MARKS + 4) if token != BEGIN]
    for state in set(model.trie.state.tolist()):
        assert sum(np.exp(step(model.trie, state, token)[0]) for token in tokens) == pytest.approx(
            1, abs=1e-4
        )


def test_full_confidence_is_plain_counting():
    sentences, confidences = drafts(2)
    sure = train_ngram(sentences, 3, doubt=Doubt([[1.0] * len(row) for row in confidences]))
    assert sure.trie.log_prob == pytest.approx(train_ngram(sentences, 3).trie.log_prob)


def test_add_one_unigrams():
    model = train_ngram(["aab"], 1, smoothing="add-one")
    # Four events, and four tokens: a, b, the end and the unknown.
    assert np.exp(step(model.trie, 0, model.encode("a")[0])[0]) == pytest.approx((2 + 1) / (4 + 4))
