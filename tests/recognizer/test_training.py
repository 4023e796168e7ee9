from dataclasses import replace

import numpy as np
import pytest

from earmark.lattice.network import Word
from earmark.progress import finish
from earmark.recognizer import training
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.lessons import Drafted, Material, Transcribed
from earmark.recognizer.model import half_of
from earmark.recognizer.recipe import Recipe
from earmark.recognizer.self_training import draft_examples
from earmark.recognizer.spelling import Speller

RECIPE = Recipe("log-mel", effort=0.01)


def sound(seed, frames=60):
    return Features.of(np.random.default_rng(seed).normal(size=(frames, 8)))


def draft(name, *words, seed=0):
    timed = [Word(word, 0.6 * at, 0.6 * at + 0.6, confidence) for at, (word, confidence) in enumerate(words)]
    return Drafted(name, timed, sound(seed, 30 * len(words)), [" ".join(word for word, _ in words)])


def test_no_head_learns_what_it_will_draft_or_be_tuned_on(monkeypatch):
    transcribed = [Transcribed(f"t{n}", f"ab {'ab' * n}", sound(n, 300)) for n in range(60)]
    drafted = [draft(f"d{n}", ("ba", 0.9), seed=100 + n) for n in range(30)]
    owners = {one.features.scales.tobytes(): one.id for one in [*transcribed, *drafted]}
    learned, fold, train_head, tuned = [], [], training.train_head, training.tuned

    def watching_head(examples, *rest):
        learned.append({owners[example.features.scales.tobytes()] for example in examples})
        return train_head(examples, *rest)

    monkeypatch.setattr(training, "train_head", watching_head)
    monkeypatch.setattr(
        training, "tuned", lambda model, own, method: fold.extend(own) or tuned(model, own, method)
    )
    model, _ = finish(training.train_model(Material(transcribed, drafted), RECIPE, None))
    assert fold
    for half in (0, 1):
        unheard = {one.id for one in fold} | {one.id for one in drafted if half_of(one.id) == half}
        assert learned[half] == set(owners.values()) - unheard
        own_words = {one.text.split()[-1] for one in fold} - {"ab"}
        assert own_words.isdisjoint(model.half_wordings[half].lexicon.counts)


def test_only_confident_stretches_are_learned():
    alphabet = Alphabet(("", " ", "a", "b"))
    one = draft("d", ("a", 0.9), ("b", 0.8), ("ab", 0.1), ("ba", 0.9))
    first, second = draft_examples([one], 1000, alphabet, 0.5, 0.02)
    assert (first.labels.tolist(), first.features.frames) == ([2, 1, 3], 60)
    assert (second.labels.tolist(), second.features.values.tolist()) == (
        [3, 2],
        one.features.values[90:].tolist(),
    )
    assert draft_examples([one], 9, alphabet, 0.5, 0.02)[0].weight == pytest.approx(21 / 90)


@pytest.mark.parametrize("weighting", ["mean", "last", "least", "threshold", "lattice"])
def test_drafts_teach_the_spelling(weighting):
    material = Material([Transcribed("t", "ab ba c", None)], [draft(f"d{n}", ("cab", 0.9)) for n in range(5)])
    speller = Speller(material, replace(RECIPE, weighting=weighting))
    with_drafts, without = (speller.wording(material.transcribed, d).letters for d in (material.drafted, []))
    assert with_drafts.log_prob("cab") > without.log_prob("cab") + 1


def test_a_background_text_teaches_spelling_and_words_but_no_letters():
    material = Material([Transcribed("t", "ab ba c", None)], texts=["cab cab.", "cab", "ŋa"])
    speller = Speller(material, RECIPE)
    wording = speller.wording(material.transcribed, [])
    plain = Speller(Material(material.transcribed), RECIPE).wording(material.transcribed, [])
    assert wording.letters.log_prob("cab") > plain.letters.log_prob("cab") + 1
    assert "cab" in wording.lexicon.counts
    assert "ŋ" not in speller.alphabet.units


@pytest.mark.parametrize(
    ("known", "awaited", "respelled", "expected"),
    [
        (38, True, False, (0.01, True)),
        (20, True, False, (0.005, False)),
        (38, True, True, (0.005, False)),
        (38, False, False, (0.01, False)),
    ],
)
def test_a_few_new_transcripts_get_a_light_touch_while_someone_waits(
    monkeypatch, known, awaited, respelled, expected
):
    transcribed = [Transcribed(f"t{n}", "ab ba", sound(n, 900)) for n in range(40)]
    previous, _ = finish(training.train_model(Material(transcribed[:known], []), RECIPE, None))
    asked, train_head = [], training.train_head

    def watching_head(examples, units, seed, start, effort, decisiveness, lightly):
        asked.append((effort, lightly))
        return train_head(examples, units, seed, start, effort, decisiveness, lightly)

    monkeypatch.setattr(training, "train_head", watching_head)
    recipe = replace(RECIPE, orthography=replace(RECIPE.orthography, fold_case=respelled))
    finish(training.train_model(Material(transcribed, []), recipe, previous, awaited))
    assert asked == [expected] * 2
