from dataclasses import replace

import numpy as np
import pytest
from scipy.special import entr, log_softmax, softmax
from scipy.stats import multivariate_normal

from earmark.phonetics import kernel, mmi
from earmark.phonetics.adaptation import UNLABELLED, component_shares, map_shifts, mllr_shifts
from earmark.phonetics.mixtures import fit_mixtures
from earmark.phonetics.recipe import CHOICES, Recipe
from earmark.phonetics.segment_vectors import PLP_WIDTH
from earmark.phonetics.sound_model import Segments, SoundClassifier, train_classifier
from earmark.progress import finish

CLASSIFIERS = list(CHOICES["classifier"])


def blobs(count, width=3, classes=3, spread=0.5, seed=0):
    labels = np.arange(count) % classes
    centres = np.random.default_rng(99).normal(0, 0.5, (classes, width))
    return centres[labels] + np.random.default_rng(seed).normal(0, spread, (count, width)), labels


def trained(vectors, labels, speakers=None, **choices):
    speakers = np.ones(len(labels), int) if speakers is None else speakers
    segments = Segments(np.float32(vectors), np.array(labels), speakers)
    return finish(train_classifier(segments, Recipe(**choices)))


def guesses(model, vectors, speaker=1):
    return model.probabilities(np.float32(vectors), np.full(len(vectors), speaker))


def test_scores_are_the_mixtures_densities():
    points, labels = blobs(330)
    model = fit_mixtures(points, labels)
    densities = np.zeros((5, 3))
    for owner, weight, mean, whitener in zip(*vars(model).values(), strict=True):
        gaussian = multivariate_normal(mean, np.linalg.inv(whitener @ whitener.T))
        densities[:, owner] += np.exp(weight) * gaussian.pdf(points[:5])
    assert np.exp(model.scores(points[:5])) / (2 * np.pi) ** 1.5 == pytest.approx(densities, rel=1e-4)
    assert np.exp(model.log_weights).sum() == pytest.approx(1)


def test_a_common_class_finds_its_two_modes_and_a_rare_one_borrows_the_pooled_covariance():
    rng = np.random.default_rng(0)
    common = rng.normal(0, 0.3, (400, 2)) + np.repeat([[-2, 0], [2, 0]], [100, 300], axis=0)
    model = fit_mixtures(np.vstack([common, [[0, 5]]]), np.repeat([0, 1], [400, 1]))
    assert list(model.owners) == [0, 0, 1]
    order = np.argsort(model.means[:2, 0])
    assert model.means[order, 0] == pytest.approx([-2, 2], abs=0.1)
    assert np.exp(model.log_weights[order]) == pytest.approx([0.25, 0.75], abs=0.01)
    rare = np.linalg.inv(model.whiteners[2] @ model.whiteners[2].T)
    assert rare == pytest.approx(np.cov(common.T), abs=0.02)


@pytest.mark.parametrize("alpha", [0.0, 0.7])
def test_the_objective_is_mmi_plus_nce_and_its_gradient_matches_finite_differences(alpha):
    (points, labels), (others, _) = blobs(330), blobs(40, seed=1)
    objective = mmi.Objective(fit_mixtures(points, labels), points, labels, others, alpha)
    at = np.random.default_rng(0).normal(0, 0.4, objective.size)
    value, gradient = objective(at)
    moved = objective.moved(at)
    right = log_softmax(mmi.SCALE * moved.scores(points), axis=1)[np.arange(330), labels].mean()
    entropy = entr(softmax(mmi.SCALE * moved.scores(others), axis=1)).sum(axis=1).mean()
    assert value == pytest.approx(right - alpha * entropy - mmi.STIFFNESS / 330 * at @ at / 2)
    steps = 1e-5 * np.eye(objective.size)
    differences = [(objective(at + step)[0] - objective(at - step)[0]) / 2e-5 for step in steps]
    assert gradient == pytest.approx(differences, abs=1e-8)


def test_mmi_raises_the_right_classes_and_nce_makes_the_rest_more_certain():
    (points, labels), (others, _) = blobs(240), blobs(300, seed=1)
    start = fit_mixtures(points, labels)
    plain, decisive = (mmi.train_mmi(start, points, labels, others, alpha) for alpha in (0, 1))

    def posteriors(model, points):
        return softmax(mmi.SCALE * model.scores(points), axis=1)

    before, after = (np.log(posteriors(m, points)[np.arange(240), labels]).mean() for m in (start, plain))
    assert after > before + 0.01
    assert entr(posteriors(decisive, others)).sum() < 0.95 * entr(posteriors(plain, others)).sum()


def test_map_moves_only_the_means_that_a_speaker_said_and_further_with_more():
    model = fit_mixtures(*blobs(90))
    moved = []
    for count in (10, 10_000):
        points = np.tile(model.means[0] + 1, (count, 1))
        shifts = map_shifts(model, points, component_shares(model, points, np.zeros(count, int)))
        assert not shifts[1:].any()
        moved.append(shifts[0, 0])
    assert 0 < moved[0] < 0.3
    assert moved[1] == pytest.approx(1, abs=0.02)


def test_mllr_recovers_an_affine_map_even_for_a_class_that_the_speaker_never_said():
    model = fit_mixtures(*blobs(400, width=2, classes=8, spread=0.2))
    spoken = model.means @ np.array([[1.2, 0.3], [-0.2, 0.9]]) + [0.5, -0.3]
    shifts = mllr_shifts(model, spoken[:7], 1e6 * np.eye(7, 8))
    assert model.means + shifts == pytest.approx(spoken, abs=0.01)


@pytest.mark.parametrize("adaptation", ["map", "mllr"])
def test_adapting_tells_apart_two_speakers_whose_classes_overlap(adaptation):
    rng = np.random.default_rng(0)
    labels, speakers = rng.integers(2, size=1200), rng.integers(1, 3, size=1200)
    vectors = np.float32((labels + speakers)[:, None] + rng.normal(0, 0.4, (1200, PLP_WIDTH)))
    given = np.where(np.arange(1200) < 180, labels, UNLABELLED)
    plain, adapted = (
        trained(vectors, given, speakers, classifier="ml", adaptation=one) for one in ("none", adaptation)
    )
    right = [
        (model.probabilities(vectors, speakers).argmax(axis=1) == labels)[180:].mean()
        for model in (plain, adapted)
    ]
    assert right[1] > right[0] + 0.05
    assert guesses(adapted, vectors[:9], speaker=7).argmax(axis=1).tolist() == (
        guesses(plain, vectors[:9]).argmax(axis=1).tolist()
    )


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_probabilities_are_about_as_high_as_the_accuracy_and_survive_storing(classifier):
    vectors, labels = blobs(2500, PLP_WIDTH, classes=4, spread=2.2)
    model = trained(vectors[:1200], np.r_[labels[:1000], [UNLABELLED] * 200], classifier=classifier)
    found = guesses(model, vectors[1200:])
    accuracy = (found.argmax(axis=1) == labels[1200:]).mean()
    assert accuracy > 0.6
    assert found.max(axis=1).mean() == pytest.approx(accuracy, abs=0.08)
    assert (guesses(SoundClassifier.from_arrays(model.arrays()), vectors[1200:]) == found).all()


def test_with_more_labels_than_centres_every_label_counts_and_a_rare_class_keeps_a_centre(monkeypatch):
    monkeypatch.setattr(kernel, "_MOST_CENTRES", 30)
    monkeypatch.setattr(kernel, "_BLOCK", 70)
    points, labels = blobs(300, spread=0.1)
    points, labels = np.float32(np.vstack([points, [[3, 3, 3]]])), np.append(labels, 3)
    model = finish(kernel.train_kernel(points, labels))
    assert len(model.centres) == 30
    assert (model.scores(points).argmax(axis=1) == labels).all()
    monkeypatch.setattr(kernel, "_BLOCK", 1000)
    whole = replace(finish(kernel.train_kernel(points, labels)), sharpness=model.sharpness)
    assert whole.scores(points) == pytest.approx(model.scores(points), abs=0.02)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("labels", [[0], [0, 0, 0], [0, 1], [0, 0, 0, 1, UNLABELLED], [0, 1] * 110])
@pytest.mark.parametrize("spread", [0, 1])
def test_one_class_one_example_or_identical_sounds_give_probabilities(classifier, labels, spread):
    vectors = np.random.default_rng(0).normal(0, spread, (len(labels), PLP_WIDTH))
    model = trained(vectors, labels, classifier=classifier, adaptation="mllr")
    found = guesses(model, np.vstack([vectors, np.full(PLP_WIDTH, 1e3)]))
    assert found.shape[1] == max(labels) + 1
    assert found.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_one_example_of_each_class_guesses_rightly_without_being_sure(classifier):
    vectors, labels = blobs(40, PLP_WIDTH, classes=2, spread=0.1)
    found = guesses(trained(vectors, np.r_[0, 1, [UNLABELLED] * 38], classifier=classifier), vectors)
    assert (found.argmax(axis=1) == labels).all()
    assert found.max() < 0.9
