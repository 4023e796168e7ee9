from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from earmark.corpus.records import Item
from earmark.loop.labels.guesses import predictions
from earmark.selection.labels import LABEL_STRATEGIES
from earmark.selection.pool import DISAGREEMENT, Pool
from earmark.selection.strategies import rank


def pool_of(chances, priors=(1 / 3,) * 3, more=None):
    items = [Item(name) for name in chances]
    return Pool(items, predictions(items, "abc", np.array([*chances.values()]), np.array(priors), more))


def order(name, pool):
    return [pick.item.id for pick in rank(LABEL_STRATEGIES[name], pool)]


@pytest.mark.parametrize("name", LABEL_STRATEGIES)
@pytest.mark.parametrize("classes", [1, 3])
def test_every_strategy_offers_each_candidate_once_with_a_reason(name, classes):
    chances = np.random.default_rng(0).dirichlet(np.ones(classes), 20)
    guessed = pool_of({f"i{at}": row for at, row in enumerate(chances)}, np.ones(classes) / classes)
    pool = replace(guessed, items=[*guessed.items, Item("unread")])
    picks = list(rank(LABEL_STRATEGIES[name], pool))
    assert sorted(pick.item.id for pick in picks) == sorted(item.id for item in pool.items)
    assert all(pick.reason for pick in picks)
    assert order(name, pool) == [pick.item.id for pick in picks]
    assert order(name, Pool([], {})) == []
    passage = {item.id: str(at // 4) for at, item in enumerate(guessed.items)}
    assert len(list(groupby(order(name, replace(guessed, passage=passage)), passage.get))) == 5


def test_the_three_certainties_differ_as_defined():
    pool = pool_of(
        {"usual": (0.8, 0.1, 0.1), "torn": (0.5, 0.5, 0), "flat": (0.3, 0.3, 0.4)}, (0.8, 0.1, 0.1)
    )
    assert order("top", pool) == ["flat", "torn", "usual"]
    assert order("margin", pool) == ["torn", "flat", "usual"]
    assert order("divergence", pool) == ["usual", "torn", "flat"]
    assert next(rank(LABEL_STRATEGIES["margin"], pool)).reason == "a or b?"


def test_disagreement_leads_and_the_margin_orders_the_rest():
    chances = {"sure": (0.8, 0.1, 0.1), "torn": (0.5, 0.5, 0), "disputed": (1, 0, 0)}
    pool = pool_of(chances, more={DISAGREEMENT: np.array([0, 0, 1])})
    assert order("committee", pool) == ["disputed", "torn", "sure"]


def test_repeats_of_one_utterance_do_not_fill_a_batch():
    pool = pool_of({"yes": (0.5, 0.5, 0), "yes again": (0.5, 0.5, 0), "other": (0.7, 0.3, 0)})
    assert order("varied", pool) == ["yes", "other", "yes again"]
