"""What becomes of models and their guesses when classes are renamed, merged, dropped or restricted."""

import zipfile

import pytest

from earmark.corpus.answers import new_answer
from earmark.corpus.records import How, Item
from earmark.loop.exporting.models import export_model
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.labels.guesses import ranked_guesses
from earmark.loop.labels.model_file import read_label_model
from earmark.loop.labels.recipes import change_recipe
from earmark.loop.predictions import Predictions
from earmark.loop.rounds import retrain
from earmark.loop.tasks import task_of
from earmark.progress import finish
from tests.factories import answer
from tests.loop.labels.test_sound_learner import tones


@pytest.fixture(params=[False, True], ids=["utterances", "sounds"])
def trained(request, project):
    """The task, and the items that it has guessed. One recording alone has the class `secret`."""
    of_sounds, sets = request.param, project.label_sets
    pairs = [(item, "secret") for item, _ in tones(project, "closed.wav", 4, 1)]
    pairs += [(item, {"a": "x", "A": "y", "s": "z"}[label]) for item, label in tones(project, count=24)]
    if not of_sounds:
        pairs = [(Item(item.id, item.recording, item.start, item.end), label) for item, label in pairs]
    task = sets.add("Set", of_sounds, ["x", "y", "z", "secret", "spare"]).task
    project.items.add(item for item, _ in pairs)
    if of_sounds:
        sets.include(task, [item.id for item, _ in pairs])
        change_recipe(project, task, features="plp")
    else:
        for item, label in pairs:
            answer(project, item.id, label[-1] * 3)
    project.answers.add(new_answer(item.id, task, label, How.TYPED, "") for item, label in pairs[:22])
    finish(retrain(project.folder, task))
    return task, [item for item, _ in pairs[22:]]


def exported(project, path):
    finish(export_model(project, path, ExportOptions(label_set="Set")))
    return path


def test_old_models_and_guesses_follow_a_swap_a_merge_and_a_drop(project, trained, tmp_path):
    (task, items), sets = trained, project.label_sets
    with Predictions(project, task) as stored:
        before = {i: dict(ranked_guesses(one)) for i, one in stored.some(i.id for i in items).items()}
    assert len(before) == len(items)
    for old, new in [("x", "w"), ("y", "x"), ("w", "y"), ("z", "y")]:
        sets.rename_class(task, old, new)
    sets.drop_class(task, "spare")
    sets.add_classes(task, ["z"], anew=True)
    learner = task_of(project, task).learner()
    files = project.models.path(project.models.current(task).id), exported(project, tmp_path / "out")
    found = [finish(learner.predict(learner.load(path), items)) for path in files]
    with Predictions(project, task) as stored:
        found += [stored.some(before), stored.all()]
        stored.put("again", found[0])
        found.append(stored.some(before))
    for item, was in before.items():
        wanted = {"x": was["y"], "y": was["x"] + was["z"], "secret": was["secret"]}
        for guesses in found:
            assert dict(ranked_guesses(guesses[item])) == pytest.approx(wanted, abs=1e-5)
            assert guesses[item].value == max(wanted, key=wanted.get)
    assert set(read_label_model(files[1]).classes) == {"x", "y", "secret", ""}


def test_a_class_of_restricted_recordings_alone_stays_out_of_the_model(project, trained, tmp_path):
    project.recordings.restrict(i for i, one in project.recordings.all().items() if one.path.stem == "closed")
    path = exported(project, tmp_path / "out")
    assert set(read_label_model(path).classes) == {"x", "y", "z", "spare"}
    with zipfile.ZipFile(path) as archive:
        assert not any(b"secret" in archive.read(name) for name in archive.namelist())
