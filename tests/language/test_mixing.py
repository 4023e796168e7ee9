import random

import numpy as np
import pytest

from earmark.language.mixing import fit_weights, mix
from earmark.language.ngram import BEGIN, MARKS, step
from earmark.language.training import train_ngram


def text(seed, letters, count=30):
    rng = random.Random(seed)
    return [rng.choices(letters, k=rng.randrange(8)) for _ in range(count)]


@pytest.mark.parametrize("seed", range(4))
def test_a_mixture_is_a_distribution_in_every_context(seed):
    mixed = mix([train_ngram(text(seed, "abc"), 4), train_ngram(text(seed + 9, "bcde"), 2)], [0.7, 0.3])
    tokens = [token for token in range(MARKS + 5) if token != BEGIN]
    for state in set(mixed.trie.state.tolist()):
        assert sum(np.exp(step(mixed.trie, state, token)[0]) for token in tokens) == pytest.approx(
            1, abs=1e-4
        )


def test_listed_ngrams_get_the_exact_mixture():
    one, other = train_ngram([list("ab")], 3, "abc"), train_ngram([list("ac")], 3, "abc")

    def chance(model):
        first, second = model.encode("ab")
        return np.exp(step(model.trie, step(model.trie, model.start, first)[1], second)[0])

    assert chance(mix([one, other], [3, 1])) == pytest.approx(
        0.75 * chance(one) + 0.25 * chance(other), rel=1e-5
    )


def test_weights_follow_the_held_out_text():
    models = [train_ngram(text(0, "ab"), 2), train_ngram(text(1, "xy"), 2)]
    assert fit_weights(models, text(2, "ab", 90) + text(3, "xy", 10))[0] == pytest.approx(0.9, abs=0.08)
