import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from earmark.classifiers.recipe import METHODS
from earmark.classifiers.terms import SOUND
from earmark.corpus.answers import new_answer
from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, Item, Kind
from earmark.errors import EarmarkError
from earmark.lattice.network import ConfusionNetwork, Slot
from earmark.loop.labels.guesses import ranked_guesses
from earmark.loop.labels.model_file import read_label_model, write_label_model
from earmark.loop.labels.recipes import change_recipe
from earmark.loop.learner import Lesson
from earmark.loop.predictions import Predictions
from earmark.loop.rounds import retrain
from earmark.loop.settings import change_settings
from earmark.loop.tasks import task_of
from earmark.progress import finish
from earmark.selection.pool import DISAGREEMENT, Prediction
from tests.factories import add_items, answer, demo_project

TAUGHT = {"Mo fẹ́ jẹun.": "food", "jẹun dáadáa": "food", "我想回家": "home", "回家吧": "home"}


@pytest.fixture
def task(project):
    return project.label_sets.add("topic", False, ["food", "home", "weather"]).task


def texts(project, *said):
    items = [Item(f"text {text}", kind=Kind.TEXT) for text in said]
    project.items.add(items)
    for item, text in zip(items, said, strict=True):
        answer(project, item.id, text)
    return items


def draft(project, item, *slots, model="first"):
    network = ConfusionNetwork(tuple(Slot(None, None, tuple(slot.items())) for slot in slots))
    with Predictions(project, TRANSCRIPT) as predictions:
        predictions.put(model, {item.id: Prediction(network.text, [], detail=network.to_json())})


def taught(project, task):
    lesson = Lesson(list(zip(texts(project, *TAUGHT), TAUGHT.values(), strict=True)), [])
    learner = task_of(project, task).learner()
    return learner, finish(learner.train(lesson, None))


def test_it_reads_any_script_as_the_orthography_cleans_it(project, task):
    items = texts(project, "JẸUN!", "Je\u0323un [laughs]", "他回家了")
    learner, model = taught(project, task)
    guesses = list(finish(learner.predict(model, items)).values())
    assert [guess.value for guess in guesses] == ["food", "food", "home"]
    assert guesses[0] == guesses[1]
    assert [name for name, _ in ranked_guesses(guesses[0])] == ["food", "home", "weather"]


def test_a_draft_counts_by_its_posteriors_until_there_is_a_transcript(project, task):
    items = likely, doubtful, rival, typed, silent, unheard = add_items(project, 6)
    draft(project, likely, {"jẹun": 0.9, "回家": 0.1})
    draft(project, doubtful, {"jẹun": 0.6, "回家": 0.1, "x": 0.3})
    draft(project, rival, {"x": 0.55, "回家": 0.45})
    draft(project, typed, {"jẹun": 1.0})
    draft(project, silent, {"": 1.0})
    answer(project, typed.id, "回家")
    learner, model = taught(project, task)
    guesses = finish(learner.predict(model, items))
    assert [guesses[item.id].value for item in items[:4]] == ["food", "food", "home", "home"]
    assert guesses[likely.id].confidences > guesses[doubtful.id].confidences
    assert not {silent.id, unheard.id} & guesses.keys()
    assert learner.ready(items) == items[:4]
    assert finish(learner.vectors(model, items)).shape[0] == 4


def test_it_is_out_of_date_when_what_it_reads_has_changed(project, task):
    (item,), states = add_items(project, 1), []
    for change in (
        lambda: None,
        lambda: draft(project, item, {"a": 1.0}),
        lambda: draft(project, item, {"a": 1.0}, model="second"),
        lambda: answer(project, item.id, "a"),
        lambda: answer(project, item.id, "b"),
        lambda: change_settings(project, orthography=Orthography(ignored="b")),
        lambda: change_recipe(project, task, strategy="top"),
    ):
        change()
        learner = task_of(project, task).learner()
        states.append((str(learner.recipe()), str(learner.drafting())))
    assert [len(set(own)) for own in zip(*states, strict=True)] == [6, 6]
    assert states[-1] == states[-2]


def test_a_saved_model_guesses_the_same_and_a_damaged_one_is_refused(project, task, tmp_path):
    change_settings(project, orthography=Orthography(merged=(("q", "j"),)))
    items, path = texts(project, "qẹun", "jẹun", "回家吧"), tmp_path / "model.earmark"
    learner, model = taught(project, task)
    learner.save(model, path)
    change_settings(project, orthography=Orthography())
    other = task_of(project, task).learner()
    assert finish(other.predict(other.load(path), items)) == finish(learner.predict(model, items))
    stored = read_label_model(path)
    for damaged in (replace(stored, description={}), replace(stored, classes=["food"])):
        write_label_model(damaged, path)
        with pytest.raises(EarmarkError, match="damaged"):
            other.load(path)


def test_labels_on_wordless_utterances_get_a_plain_message(project, task):
    items = add_items(project, 2) + texts(project, "[laughs]", "...")
    project.checks.fix(task)
    project.answers.add(new_answer(item.id, task, "food", How.TYPED, "") for item in items)
    outcome = finish(retrain(project.folder, task))
    assert not outcome.model
    assert "no transcript or draft" in outcome.problems[0]


def test_sound_labels_utterances_that_have_no_text_and_is_a_view_of_its_own(tmp_path):
    with Project(demo_project(tmp_path / "project", 40, 30)) as project:
        task, found = project.label_sets.add("voice", False).task, []
        items = project.items.asked(task)
        lesson = Lesson([(item, item.speaker) for item in items[:35]], items[35:])
        for changes in ({"views": "sound"}, METHODS["co-emt"]):
            change_recipe(project, task, **changes)
            learner = task_of(project, task).learner()
            assert finish(learner.prepare(items)) == items
            model = finish(learner.train(lesson, None))
            found.append(finish(learner.predict(model, items[40:])))
    assert np.mean([found[0][item.id].value == item.speaker for item in items[40:]]) > 0.4  # of seven voices
    assert model.classifier.committee[1].view == model.classifier.vocabulary.columns(SOUND, SOUND)
    assert {guess.scores[DISAGREEMENT] for guess in found[1].values()} == {0, 1}


def test_text_needs_no_torch():
    code = "import sys, earmark.loop.labels.utterance_learner; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
