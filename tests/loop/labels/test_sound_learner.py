import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from earmark.corpus.answers import new_answer
from earmark.corpus.records import How, Item, Kind, span_id
from earmark.errors import EarmarkError
from earmark.loop.clips import examine
from earmark.loop.item_features import ItemFeatures, features_folder
from earmark.loop.labels.model_file import read_label_model, write_label_model
from earmark.loop.labels.recipes import change_recipe
from earmark.loop.labels.sound_features import SoundFeatures, window_around
from earmark.loop.learner import Lesson
from earmark.loop.predictions import Predictions
from earmark.loop.rounds import retrain
from earmark.loop.settings import change_settings
from earmark.loop.tasks import task_of
from earmark.phonetics.recipe import METHODS
from earmark.progress import finish
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.encoders import Encoder

PITCHES = {"a": 400, "A": 1200, "s": 3000}
LOG_MEL = encoder_spec("log-mel")


def sound(recording, start, end, channel=None):
    name = span_id(Kind.SOUND, recording, channel, start, end)
    return Item(name, recording, start, end, channel, "Ama", kind=Kind.SOUND)


def tones(project, name="tones.wav", count=45, seed=0):
    """A recording of tones of 0.1 s, as pairs of item and class."""
    rng = np.random.default_rng(seed)
    labels = [str(label) for label in rng.permutation(np.resize(list(PITCHES), count))]
    hertz = np.repeat([PITCHES[label] * rng.uniform(0.95, 1.05) for label in labels], 1600)
    path = project.folder.parent / name
    soundfile.write(
        path, 0.3 * np.sin(np.cumsum(hertz) / 8000 * np.pi) + rng.normal(0, 0.01, len(hertz)), 16000
    )
    recording = examine(project, path)
    project.recordings.add([recording])
    return [(sound(recording.id, at / 10, (at + 1) / 10), label) for at, label in enumerate(labels)]


@pytest.fixture
def task(project):
    change_settings(project, encoder="log-mel")
    return project.label_sets.add("Tones", True, PITCHES).task


@pytest.fixture
def encoded(monkeypatch):
    """The seconds of each wave that the encoder is given."""
    heard, encode = [], Encoder.encode

    def watched(self, waves):
        heard.extend(len(wave) / 16000 for wave in waves)
        return encode(self, waves)

    monkeypatch.setattr(Encoder, "encode", watched)
    return heard


def taught(project, task, labelled, unlabelled=()):
    learner = task_of(project, task).learner()
    return learner, finish(learner.train(Lesson(labelled, unlabelled), None))


def test_a_round_codes_the_rest(project, task):
    pairs = tones(project)
    project.items.add(item for item, _ in pairs)
    project.label_sets.include(task, [item.id for item, _ in pairs])
    project.answers.add(new_answer(item.id, task, label, How.TYPED, "") for item, label in pairs[:30])
    outcome = finish(retrain(project.folder, task))
    assert (outcome.trained, outcome.problems) == (True, ())
    with Predictions(project, task) as predictions:
        guesses = predictions.some([item.id for item, _ in pairs[30:]])
    assert [guesses[item.id].value for item, _ in pairs[30:]] == [label for _, label in pairs[30:]]
    assert not finish(retrain(project.folder, task)).trained


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_and_its_file_gives_the_same_guesses(project, task, method, tmp_path, encoded):
    pairs = tones(project)
    rest = [item for item, _ in pairs[24:]]
    change_recipe(project, task, **METHODS[method], adaptation="map")
    learner, model = taught(project, task, pairs[:24], rest)
    guesses = finish(learner.predict(model, rest))
    assert [guess.value for guess in guesses.values()] == [label for _, label in pairs[24:]]
    assert bool(encoded) == (method == "default")
    assert len(finish(learner.vectors(model, rest))) == len(rest)
    learner.save(model, tmp_path / "model")
    change_settings(project, encoder="whisper-small")  # not installed: the file names its own
    later = task_of(project, task).learner()
    assert finish(later.predict(later.load(tmp_path / "model"), rest)) == guesses


def test_the_order_of_the_labels_and_what_is_shown_beside_a_sound_change_nothing(project, task):
    pairs = tones(project)
    items = [item for item, _ in pairs]
    learner, model = taught(project, task, pairs[:20])
    _, other = taught(project, task, [(replace(i, extra={"letter": c}), c) for i, c in pairs[19::-1]])
    assert finish(learner.predict(model, items)) == finish(learner.predict(other, items))


def test_one_class_of_three_gives_no_certainty(project, task):
    pairs = tones(project)
    learner, model = taught(project, task, [pair for pair in pairs if pair[1] == "a"][:8])
    (guess,) = finish(learner.predict(model, [pairs[0][0]])).values()
    assert (guess.value, guess.confidences[0]) == ("a", pytest.approx(0.9 + 0.1 / 3))


def test_sounds_have_no_committee(project, task):
    with pytest.raises(EarmarkError, match="committee"):
        change_recipe(project, task, strategy="committee")


def test_neighbours_share_a_window_and_nothing_is_heard_twice(project, encoded):
    items = [item for item, _ in tones(project, count=300)]
    _, vectors = finish(SoundFeatures(project, LOG_MEL, []).load(items[:100]))
    assert encoded == [9, 10]
    (project.folder.parent / "tones.wav").unlink()
    found, again = finish(SoundFeatures(project, LOG_MEL, []).load(items[99::-1]))
    assert found == items[99::-1]
    assert (again[::-1] == vectors).all()


def test_a_window_holds_its_segment_whole(project):
    recording = project.recordings.get(tones(project, count=300)[0][0].recording)
    for start, end in [(0, 0.005), (7.9, 8.2), (7.9, 12.0), (29.9, 30.0)]:
        window = window_around(sound(recording.id, start, end), recording)
        assert window.start <= max(0, start - 0.5)
        assert min(30, end + 0.5) <= window.end <= 30


def test_an_utterance_that_was_encoded_already_is_the_context(project, encoded):
    items = [item for item, _ in tones(project, count=300)][110:130]
    _, from_window = finish(SoundFeatures(project, LOG_MEL, []).load(items))
    shutil.rmtree(features_folder(project))
    utterance = Item("utterance", items[0].recording, 10.5, 13.5)
    project.items.add([utterance])
    finish(ItemFeatures(project, LOG_MEL, []).prepare([utterance]))
    encoded.clear()
    _, from_utterance = finish(SoundFeatures(project, LOG_MEL, []).load(items))
    assert encoded == []
    assert from_utterance == pytest.approx(from_window, abs=0.05)


def test_a_damaged_cache_is_filled_again(project):
    items = [item for item, _ in tones(project)]
    _, vectors = finish(SoundFeatures(project, None, []).load(items))
    (shard,) = features_folder(project).rglob("*.shard")
    shard.write_bytes(bytes(500) + shard.read_bytes()[500:])
    assert (finish(SoundFeatures(project, None, []).load(items))[1] == vectors).all()


def test_tiny_silent_and_outermost_segments_get_a_guess_from_one_class(project, task):
    pairs = tones(project)
    soundfile.write(path := project.folder.parent / "silence.wav", np.zeros(80), 16000)
    project.recordings.add([silence := examine(project, path)])
    tape = pairs[0][0].recording
    odd = [sound(tape, 0, 0.005), sound(tape, 4.495, 4.5), sound(tape, 1, 1), sound(silence.id, 0, 0.005)]
    for labelled in (pairs[:1], [*pairs, (odd[-1], "pause")]):
        learner, model = taught(project, task, labelled)
        guesses = finish(learner.predict(model, odd))
        assert len(guesses) == len(odd)
        assert all(np.isfinite([*one.confidences, *one.scores.values()]).all() for one in guesses.values())


def test_sounds_that_cannot_be_heard_are_left_out_and_named(project, task):
    pairs, lost = tones(project), tones(project, "lost.wav", seed=1)
    (project.folder.parent / "lost.wav").unlink()
    endless = sound(pairs[0][0].recording, 0, 61)
    learner, model = taught(project, task, [*pairs, (lost[0][0], "unheard"), (endless, "a")])
    assert model.classes == ["A", "a", "s"]
    assert list(finish(learner.predict(model, [lost[1][0], pairs[0][0]]))) == [pairs[0][0].id]
    assert finish(learner.predict(model, [lost[1][0]])) == {}
    assert any("lost.wav is missing" in problem for problem in learner.problems)
    assert any("over a minute" in problem for problem in learner.problems)
    with pytest.raises(EarmarkError, match="can be heard"):
        taught(project, task, lost)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda stored: replace(stored, classes=["a"]),
        lambda stored: replace(stored, description={}),
        lambda stored: replace(stored, arrays={"counts": stored.arrays["counts"]}),
        lambda stored: replace(stored, arrays={k: v for k, v in stored.arrays.items() if k[0] in "cp"}),
        lambda stored: replace(stored, arrays=stored.arrays | {"kernel.sharpness": np.array([np.nan])}),
        lambda stored: replace(stored, learner="labels"),
    ],
)
def test_a_file_whose_parts_do_not_fit_is_refused(project, task, tmp_path, spoil):
    learner, model = taught(project, task, tones(project, count=6))
    learner.save(model, path := tmp_path / "spoilt")
    write_label_model(spoil(read_label_model(path)), path)
    with pytest.raises(EarmarkError, match="spoilt"):
        learner.load(path)
