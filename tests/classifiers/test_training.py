import json
from dataclasses import replace

import numpy as np
import pytest

from earmark.classifiers.model import packed, unpacked
from earmark.classifiers.recipe import CHOICES, METHODS, TITLES, Recipe
from earmark.classifiers.terms import Utterance
from earmark.classifiers.training import train_classifier
from earmark.progress import finish
from earmark.selection.labels import LABEL_STRATEGIES

RECIPES = {name: Recipe(**fields) for name, fields in METHODS.items()}
RECIPES |= {name: Recipe(priors=name) for name in ("pool", "costs")}


def talk(labels, seed=0, clear=0.8):
    """Six words each, from the class's own thirty with the chance `clear`, and else from anyone's."""
    rng = np.random.default_rng(seed)
    words = [chr(0x4E00 + at) + chr(0x5E00 + at) for at in range(90)]
    topics = [np.where(rng.random(6) < clear, label, rng.integers(3, size=6)) for label in labels]
    return [Utterance(" ".join(words[at] for at in 30 * own + rng.integers(30, size=6))) for own in topics]


def trained(utterances, labels, recipe, classes=3):
    return finish(train_classifier(utterances, np.array(labels), classes, list, recipe, 0))


def chances(classifier, utterances, familiar=False):
    return classifier.probabilities(
        classifier.rows(classifier.vocabulary.presence(utterances, list)), familiar
    )


def test_every_choice_is_named_and_every_method_is_made_of_choices():
    assert set(TITLES) == set(vars(Recipe()))
    for recipe in RECIPES.values():
        assert all(getattr(recipe, name) in known for name, known in CHOICES.items())
        assert recipe.strategy in LABEL_STRATEGIES


@pytest.mark.parametrize("name", RECIPES)
def test_every_method_learns_and_is_the_same_once_stored(name):
    truth = np.arange(240) % 3
    classifier, tests = trained(talk(truth), truth[:75], RECIPES[name]), talk(truth, 1)
    found = chances(classifier, tests)
    assert found.sum(axis=1) == pytest.approx(1)
    assert np.mean(found.argmax(axis=1) == truth) > (0.55 if name == "tree" else 0.8)
    description, arrays = packed(classifier)
    again = unpacked(json.loads(json.dumps(description)), arrays)
    assert (chances(again, tests) == found).all()
    assert len(again.committee) == 2 * (RECIPES[name].strategy == "committee")
    if again.committee:
        split = again.disagreement(again.rows(again.vocabulary.presence(talk(truth, 1, clear=0.4), list)))
        assert 0 < split.mean() < 0.6


@pytest.mark.parametrize("name", RECIPES)
@pytest.mark.parametrize(
    ("texts", "labels", "classes"),
    [
        (["aa", "ab", "cd"], [0, 0], 1),
        (["aa", "ab", "cd"], [0, 0], 3),
        (["aa", "cd"], [0, 1], 2),
        (["aa", "aa", "cd", "", "aa"], [0, 0, 1, 1], 2),
        (["", "", ""], [0, 1], 2),
    ],
    ids=["one class", "one class labelled", "one example each", "an empty text", "only empty texts"],
)
def test_scant_material_gives_modest_probabilities(name, texts, labels, classes):
    classifier = trained([Utterance(text) for text in texts], labels, RECIPES[name], classes)
    found = chances(classifier, [Utterance("aa"), Utterance("new"), Utterance()])
    assert found.sum(axis=1) == pytest.approx(1)
    assert classifier.priors.sum() == pytest.approx(1)
    assert found[0, 0] == found[0].max()
    assert classes == 1 or found[1:].max() < 0.95


def test_confidence_matches_accuracy_in_the_pool_and_outside_it():
    truth = np.arange(1500) % 3
    pool, new = talk(truth, 0, clear=0.45), talk(truth, 1, clear=0.45)
    classifier = trained(pool, truth[:600], Recipe())
    for found in chances(classifier, pool, familiar=True)[600:], chances(classifier, new)[600:]:
        right = np.mean(found.argmax(axis=1) == truth[600:])
        assert 0.6 < right < 0.9
        assert found.max(axis=1).mean() == pytest.approx(right, abs=0.07)


@pytest.mark.parametrize("priors", ["pool", "costs"])
def test_correction_undoes_a_class_asked_about_too_often(priors):
    labels, even = [0] * 240 + [1, 2] * 40, np.arange(600) % 3
    utterances, plain = talk([*labels, *even], clear=0.5), RECIPES["svm" if priors == "pool" else "logistic"]
    before, after = (
        chances(trained(utterances, labels, recipe), utterances[320:])[:, 0].mean()
        for recipe in (plain, replace(plain, priors=priors))
    )
    assert abs(after - 1 / 3) < 0.7 * (before - 1 / 3)
