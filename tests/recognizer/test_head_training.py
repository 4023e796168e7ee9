from dataclasses import replace

import numpy as np
import pytest
import torch
from rapidfuzz.distance import Levenshtein

from earmark.errors import EarmarkError
from earmark.progress import finish
from earmark.recognizer import head_training
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.examples import Example
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.head import load_head
from earmark.recognizer.head_training import train_head
from tests.recognizer.toy_speech import UNITS, spoken

TRAINING = [spoken(4, seed)[0] for seed in range(30)]
UNSEEN = [spoken(4, seed)[0] for seed in range(100, 110)]


@pytest.fixture(autouse=True)
def few_steps(monkeypatch):
    """Effort counts the steps themselves, of a narrow head."""
    monkeypatch.setattr(head_training, "_steps_for", lambda minutes: 1)
    monkeypatch.setattr(head_training, "_BLOCKS", 2)
    monkeypatch.setattr(head_training, "_WIDTH", 64)


def error_rate(weights, units=UNITS):
    drafts = map(Alphabet(units).greedy, load_head(weights).log_probs([one.features for one in UNSEEN]))
    texts = ["".join(UNITS[label] for label in one.labels) for one in UNSEEN]
    return sum(map(Levenshtein.distance, drafts, texts)) / sum(map(len, texts))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_it_learns_and_reports_each_step(monkeypatch, dtype):
    monkeypatch.setattr(head_training, "fast_dtype", lambda device: dtype)
    reports = []
    assert error_rate(finish(train_head(TRAINING, UNITS, 0, effort=150), reports.append)) < 0.02
    assert [(report.done, report.total) for report in reports[1:]] == [(n + 1, 150) for n in range(150)]


def test_the_seed_alone_decides_and_no_global_state_changes():
    state = torch.get_rng_state()
    first, again, other = (finish(train_head(TRAINING, UNITS, seed)) for seed in (1, 1, 2))
    assert all((first[name] == again[name]).all() for name in first)
    assert (first["output"] != other["output"]).any()
    assert torch.equal(torch.get_rng_state(), state)


def test_a_warm_start_keeps_each_letter_when_the_alphabet_grows():
    earlier = finish(train_head(TRAINING, UNITS, 0, effort=150))
    kept = {name: array.copy() for name, array in earlier.items()}
    units = ("", " ", "ng", "ɛ", "b", "á", "a")
    numbers = np.int32([units.index(unit) for unit in UNITS])
    examples = [replace(one, labels=numbers[one.labels]) for one in TRAINING]
    warm, cold = (finish(train_head(examples, units, 0, start)) for start in ((earlier, UNITS), None))
    assert error_rate(warm, units) < 0.05 < error_rate(cold, units)
    assert all((kept[name] == earlier[name]).all() for name in kept)


def test_a_start_that_does_not_suit_is_passed_over():
    narrow = [Example(Features.of(one.features.dense()[:, :5]), one.labels) for one in TRAINING]
    cold = finish(train_head(TRAINING, UNITS, 0))
    for weights in ({}, finish(train_head(narrow, UNITS, 0))):
        assert (finish(train_head(TRAINING, UNITS, 0, (weights, UNITS)))["input"] == cold["input"]).all()


@pytest.mark.parametrize("trusted", [True, False])
def test_the_heavier_of_two_spellings_wins(trusted):
    swap = np.int32([0, 1, 3, 2, 5, 4])
    rivals = [Example(one.features, swap[one.labels], 0.1 if trusted else 10) for one in TRAINING]
    rate = error_rate(finish(train_head(TRAINING + rivals, UNITS, 0, effort=150)))
    assert rate < 0.05 if trusted else rate > 0.4


def test_a_long_recording_teaches_a_letter_that_the_short_ones_lack():
    short = [spoken(4, seed, letters=(2, 3, 4))[0] for seed in range(60)]
    long, _ = spoken(400, seed=0)
    assert long.features.frames > 7000
    assert error_rate(finish(train_head([*short, long], UNITS, 0, effort=150))) < 0.03


@pytest.mark.parametrize(("frames", "labels"), [(1, [2]), (40, []), (3, [2, 2]), (1900, [2, 3]), (5000, [4])])
def test_one_odd_example_gives_a_usable_head(frames, labels):
    silence = Features.of(np.zeros((frames, 24)))
    weights = finish(train_head([Example(silence, np.int32(labels))], UNITS, 0))
    assert np.isfinite(load_head(weights).log_probs([UNSEEN[0].features])[0]).all()


def test_nothing_to_learn_from():
    overfull = Example(Features.of(np.ones((2, 24))), np.int32([2, 2]))
    for examples in ([], [overfull], [replace(TRAINING[0], weight=0)]):
        with pytest.raises(EarmarkError, match="nothing to learn from"):
            finish(train_head(examples, UNITS, 0))


def test_the_nce_term_makes_the_head_decide_between_drafts_that_disagree():
    swap = np.array([0, 1, 3, 2, *range(4, len(UNITS))], np.int32)
    rivals = [Example(one.features, swap[one.labels], 0.4) for one in TRAINING]
    drafted = [replace(one, drafted=True) for one in TRAINING + rivals]
    start = (finish(train_head(TRAINING, UNITS, 0, effort=80)), UNITS)

    def entropy(decisiveness):
        weights = finish(train_head(drafted, UNITS, 0, start, 40, decisiveness))
        log_probs = np.concatenate(load_head(weights).log_probs([one.features for one in UNSEEN]))
        return -(np.exp(log_probs) * log_probs).sum()

    assert entropy(1) < 0.8 * entropy(0)
