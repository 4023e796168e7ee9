from math import exp, log, sqrt

import numpy as np
import pytest
from scipy.sparse import csr_array

from earmark.loop.insights.bounds import bound, kernel_reach
from earmark.loop.insights.classes import thresholds


@pytest.mark.parametrize("delta", [0.05, 0.5])
@pytest.mark.parametrize(("n", "error"), [(10, 0.5), (30, 0.2), (300, 0.5)])
def test_hoeffding_fails_no_more_often_than_it_says(n, error, delta):
    samples = np.random.default_rng(n).random((2000, n)) < error
    bounds = [bound(losses.tolist(), delta) for losses in samples]
    gaps = np.array([abs(one.sample_error - 100 * error) / one.slack for one in bounds])
    assert np.mean(gaps > 1) <= delta
    assert np.mean(gaps > 1 / 3) > delta  # so the bound is not idly wide


def test_the_bound_has_the_papers_value():
    one = bound([0, 1] * 50, 0.05, log(8), 0.5)
    assert one.limit == pytest.approx(50 + 100 * 0.5 * sqrt((log(16) - log(0.05)) / 200))
    assert bound([1.0], 0.05).limit == 100


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_kernel_reach_follows_its_definition(form):
    points = np.random.default_rng(0).normal(size=(12, 3))
    unlabelled, labelled = points[:7], points[7:]
    distances = [[np.linalg.norm(x - y) for y in labelled] for x in unlabelled]
    width = np.median(distances)
    means = [np.mean([exp(-(d**2) / (2 * width**2)) ** 2 for d in row]) for row in distances]
    expected = np.mean([1 / mean for mean in means]) ** -0.5
    assert kernel_reach(form(unlabelled), form(labelled)) == pytest.approx(expected)
    assert kernel_reach(form(np.ones((2, 2))), form(np.ones((3, 2)))) == 1


def test_threshold_measures_match_counting():
    random = np.random.default_rng(0)
    confidences = random.random(60).round(1)
    right = random.random(60) < confidences
    found = thresholds(confidences, right)
    assert len(found) == len(set(confidences)) - 1
    for one in found:
        taken = confidences >= one.threshold
        precision, recall = right[taken].mean(), (right & taken).mean()
        expected = precision, recall, 2 / (1 / precision + 1 / recall), 1 - precision, right[~taken].mean()
        assert tuple(vars(one).values())[1:] == pytest.approx(expected)
    assert thresholds([], []) == []
