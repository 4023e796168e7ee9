from collections import Counter

import numpy as np
import pytest

from earmark.language.counts import count_ngrams
from earmark.language.ngram import BEGIN, MARKS, step
from earmark.language.training import train_ngram


def random_text(seed):
    rng = np.random.default_rng(seed)
    shares = rng.dirichlet(np.ones(6))
    return ["".join(rng.choice(list("abcde "), rng.integers(9), p=shares)) for _ in range(seed**2 // 3)]


@pytest.mark.parametrize("order", [1, 2, 3, 6])
def test_every_context_sums_to_one(order):
    for text in [[], [""], ["a"], ["abab"] * 500, *map(random_text, range(0, 25, 3))]:
        model = train_ngram(text, order, vocabulary="xa")
        tokens = [token for token in range(MARKS + len(model.vocabulary)) if token != BEGIN]
        for state in set(model.trie.state.tolist()):
            probabilities = np.exp([step(model.trie, state, token)[0] for token in tokens])
            assert probabilities.sum() == pytest.approx(1, abs=1e-5)
            assert probabilities.min() > 0


def grams_of(text, order):
    marked = [f"^{sentence}$" for sentence in text]
    return Counter(
        s[i : i + n] for s in marked for n in range(1, order + 1) for i in range(len(s) - n + 1)
    ) - Counter({"^": len(text)})


def test_counts_equal_plain_counting():
    counts = count_ngrams(random_text(12), 4)
    symbols, spelled = ["?", "^", "$", *counts.vocabulary], [""]
    for parent, token in zip(counts.parent[1:], counts.token[1:], strict=True):
        spelled.append(spelled[parent] + symbols[token])
    assert +Counter(dict(zip(spelled, counts.count, strict=True))) == grams_of(random_text(12), 4)
    assert [spelled[suffix] for suffix in counts.suffix] == [gram[1:] for gram in spelled]


def test_scores_equal_the_textbook_recursion():
    text, order = random_text(30), 4
    raw = grams_of(text, order)
    preceded = Counter(gram[1:] for gram in raw)
    count = {gram: raw[gram] if len(gram) == order or gram[0] == "^" else preceded[gram] for gram in raw}

    def discount(length, times):
        n = Counter(value for gram, value in count.items() if len(gram) == length)
        if all(n[k] for k in (1, 2, 3, 4)):
            estimates = [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]
            if min(estimates) > 0:
                return [0, *estimates][min(times, 3)]
        return min(times, 3) / 2

    def probability(context, token):
        lower = probability(context[1:], token) if context else 1 / (len(set("".join(text))) + 2)
        seen = [value for gram, value in count.items() if gram[:-1] == context]
        own, length = count.get(context + token, 0), len(context) + 1
        spare = sum(discount(length, value) for value in seen)
        return (own - discount(length, own) + spare * lower) / sum(seen) if seen else lower

    model = train_ngram(text, order)
    for sentence in [*text[:5], "edcba", "a?b"]:
        marked = f"^{sentence}$"
        steps = [probability(marked[max(0, i - order + 1) : i], marked[i]) for i in range(1, len(marked))]
        assert model.log_prob(sentence) == pytest.approx(np.log(steps).sum(), abs=1e-4)
