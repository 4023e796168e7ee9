import itertools

import numpy as np
import pytest

from earmark.lattice.network import ConfusionNetwork, Slot
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.calibration import Calibration, calibrate, right_words
from earmark.recognizer.committee import vote_entropy
from earmark.recognizer.evidence import COLUMNS, deficit


@pytest.mark.parametrize("seed", range(6))
def test_the_likelihood_ratio_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    log_probs = np.log(rng.dirichlet(np.ones(4), 5)).astype(np.float32)
    letters = rng.integers(2, 4, 2).astype(np.int32)
    costs = log_probs.max(axis=1, keepdims=True) - log_probs
    best = min(
        costs[np.arange(start, end), path].sum()
        for start, end in itertools.combinations(range(6), 2)
        for path in map(list, itertools.product(range(4), repeat=end - start))
        if [unit for unit, _ in itertools.groupby(path) if unit] == letters.tolist()
    )
    assert deficit(log_probs, letters) == pytest.approx(best, abs=1e-5)


def invented_drafts(count, seed):
    """One word each, which is right by a chance that depends on two columns."""
    rng = np.random.default_rng(seed)
    evidence = rng.normal(size=(count, len(COLUMNS)))
    chances = 1 / (1 + np.exp(-(1.5 * evidence[:, 0] + evidence[:, COLUMNS.index("known")] - 0.5)))
    right = rng.random(count) < chances
    return [
        (row[None], ["abcd"], "abcd" if ok else "abxy") for row, ok in zip(evidence, right, strict=True)
    ], chances


def test_calibration_recovers_the_true_chances_and_errors():
    fitted = calibrate(invented_drafts(10000, 0)[0], "hybrid")
    drafts, chances = invented_drafts(1000, 1)
    evidence = np.vstack([draft[0] for draft in drafts])
    assert np.abs(fitted.confidences(evidence) - chances).mean() < 0.03
    assert fitted.expected_edits(evidence, ["abcd"] * 1000) == pytest.approx(
        2 * (1 - chances).sum(), rel=0.07
    )


@pytest.mark.parametrize("method", ["posterior", "ratio"])
def test_the_rivals_look_at_one_column(method):
    weights = calibrate(invented_drafts(200, 0)[0], method).right
    assert [name for name, weight in zip(COLUMNS, weights, strict=False) if weight] == [method]


def test_nothing_to_fit_on_keeps_the_usual_weights():
    assert calibrate([(np.empty((0, len(COLUMNS))), [], "a")], "hybrid") == Calibration()


def test_right_words_follow_the_alignment():
    assert right_words(["a", "x", "b", "c"], ["a", "b", "d"]).tolist() == [True, False, True, False]


def test_a_calibrated_slot_keeps_its_word_and_at_most_all_the_mass():
    network = ConfusionNetwork((Slot(0, 1, (("a", 0.6), ("b", 0.4))), Slot(1, 2, (("c", 0.6), ("d", 0.4)))))
    raised, lowered = network.with_confidences([0.9, 0.2]).slots
    assert (raised.alternatives, raised.word) == ((("a", 0.9), ("b", 0.1)), "a")
    assert (lowered.alternatives, lowered.word) == ((("c", 0.2), ("d", 0.1333)), "c")


def test_vote_entropy():
    assert [vote_entropy(list(votes)) for votes in ("aaaa", "aabb", "abcd")] == pytest.approx([0, 0.5, 1])


def test_a_draft_is_spelled_in_the_alphabets_own_units():
    assert Alphabet(("", " ", "n", "g", "ng", "ɡ́", "ɡ", "nɡ")).spell("ngn nɡ́") == ["ng", "n", " ", "n", "ɡ́"]
