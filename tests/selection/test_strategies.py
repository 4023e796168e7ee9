import random
from dataclasses import replace
from itertools import groupby

import pytest

from earmark.corpus.records import Item
from earmark.selection.pool import DISAGREEMENT, ENTROPY, Pool, Prediction
from earmark.selection.strategies import STRATEGIES, choice, rank


def random_pool(seed):
    rng = random.Random(seed)
    items = [
        Item(f"i{n}", "tape", 9.0 * n, 9.0 * n + rng.uniform(0.2, 8), speaker=rng.choice("ab"))
        for n in range(40)
    ]
    predictions = {}
    for item in items[:30]:
        words = ["".join(rng.choices("abcde", k=3)) for _ in range(rng.randrange(5))]
        predictions[item.id] = Prediction(" ".join(words), [rng.random() for _ in words])
    return Pool(items, predictions, [(Item("done", "tape", 500, 502, speaker="a"), "abc cde")])


@pytest.mark.parametrize("name", STRATEGIES)
@pytest.mark.parametrize("seed", range(3))
def test_every_strategy_offers_each_candidate_once_with_a_reason(name, seed):
    pool = random_pool(seed)
    picks = list(rank(choice(name), pool))
    assert sorted(pick.item.id for pick in picks) == sorted(item.id for item in pool.items)
    assert all(pick.reason for pick in picks)
    assert picks == list(rank(choice(name), pool))
    assert list(rank(choice(name), Pool([], {}))) == []


def test_mean_and_voting_differ_as_defined():
    items = [Item(name, "tape", 0, 2) for name in ("silent", "sure", "one awful", "all doubtful")]
    confidences = [[], [0.9, 0.9], [0.0, 0.9], [0.6, 0.6]]
    pool = Pool(items, {i.id: Prediction("a b", c) for i, c in zip(items, confidences, strict=True)})
    assert [p.item.id for p in rank(choice("mean"), pool)] == ["one awful", "all doubtful", "sure", "silent"]
    assert [p.item.id for p in rank(choice("voting"), pool)] == [
        "all doubtful",
        "one awful",
        "sure",
        "silent",
    ]


def test_the_first_batch_hears_every_speaker():
    items = [Item(f"i{n}", "tape", 0, 3, speaker=speaker) for n, speaker in enumerate("aaaaaaaabc")]
    assert [pick.item.speaker for pick in rank(choice("mean"), Pool(items, {}))][:3] == ["a", "b", "c"]


@pytest.mark.parametrize(("name", "score"), [("entropy", ENTROPY), ("committee", DISAGREEMENT)])
def test_a_score_leads_and_confidence_stands_in_for_it(name, score):
    guesses = {
        "sure": Prediction("a", [0.9]),
        "unsure": Prediction("a", [0.2]),
        "low": Prediction("a", [0.1], {score: 0.1}),
        "high": Prediction("a", [0.9], {score: 0.8}),
    }
    pool = Pool([Item(item) for item in guesses], guesses)
    assert [pick.item.id for pick in rank(choice(name), pool)] == ["high", "low", "unsure", "sure"]


@pytest.mark.parametrize("name", STRATEGIES)
def test_every_strategy_keeps_a_passage_together(name):
    pool = random_pool(0)
    items = [item for item in pool.items[:30] if pool.predictions[item.id].confidences]
    passage = {item.id: str(at // 4) for at, item in enumerate(items)}
    picks = rank(choice(name), replace(pool, items=items, passage=passage))
    assert sorted(key for key, _ in groupby(passage[p.item.id] for p in picks)) == sorted({*passage.values()})
