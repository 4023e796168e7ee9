"""What keeps a large project quick and small, tried with small limits."""

import pytest

from earmark.corpus import items as items_module
from earmark.corpus.models import EXPENDABLE
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Kind, ModelRecord, now
from earmark.errors import EarmarkError
from earmark.loop import predictions as predictions_module
from earmark.loop import rounds
from earmark.loop.importing import intake
from earmark.loop.learner import read_lesson
from earmark.loop.passages import Layout
from earmark.loop.predictions import Predictions
from earmark.loop.rounds import Round
from earmark.loop.tasks import task_of
from earmark.progress import finish
from earmark.selection.pool import Pick, Prediction
from tests.factories import add_items, answer, bring, noise_file


class Parrot:
    """A learner that has everything ready, and needs no training."""

    name = "parrot"

    def __init__(self):
        self.problems, self.drafted = [], []

    def untrained(self):
        return "model"

    def drafting(self):
        return ""

    def ready(self, items):
        return list(items)

    def prepare(self, items):
        yield from ()
        return list(items)

    def predict(self, model, items):
        yield from ()
        self.drafted += items
        return {item.id: Prediction(item.id, [0.5]) for item in items}


def test_a_round_drafts_the_top_of_the_last_ranking_and_idle_time_the_rest(project, monkeypatch):
    for name, seconds in (("_WHOLE_SECONDS", 50), ("_PROMISING_SECONDS", 20), ("_UNPREPARED_SECONDS", 4)):
        monkeypatch.setattr(rounds, name, seconds)
    monkeypatch.setattr(items_module, "_PAGE", 7)
    monkeypatch.setattr(predictions_module, "_PAGE", 7)
    items = add_items(project, 40)
    with Predictions(project, TRANSCRIPT) as predictions:
        predictions.put_ranking(Pick(item, "") for item in items[::-2])
    work = Round(project, task_of(project), learner := Parrot())
    finish(work.score(finish(work.promising())))
    assert learner.drafted == items[::-2][:10]
    finish(work.catch_up())
    assert sorted(item.id for item in learner.drafted) == sorted(item.id for item in items)
    with Predictions(project, TRANSCRIPT) as predictions:
        assert predictions.all().keys() == predictions.ranking().keys() == {item.id for item in items}


def test_the_desk_can_save_and_import_while_a_lesson_is_read(project, monkeypatch):
    monkeypatch.setattr(items_module, "_PAGE", 7)
    items = add_items(project, 20)
    job = read_lesson(project, TRANSCRIPT)
    next(job)
    with Project(project.folder) as other:
        other.database.rows("PRAGMA busy_timeout = 0")
        answer(other, items[0].id, "a")
        add_items(other, 30, first=20)  # some of these may yet become checks
    checks = project.checks.all(TRANSCRIPT)
    assert finish(job).unlabelled == [item for item in items if item.id not in checks]


def test_one_recording_is_laid_out_as_it_is_among_all(project):
    items = add_items(project, 100)
    alone, whole = Layout(project), Layout(project)
    assert len(whole.stretches) == 3
    assert {item.id: alone.stretch_of[item.id] for item in items} == dict(whole.stretch_of)
    assert alone.stretch_of.get("unknown") is None


def test_old_model_files_are_thinned_out_but_never_the_first_releases(project):
    models = project.models
    for number in range(1, 31):
        details = {"learner": "parrot"} | ({EXPENDABLE: True} if number > 5 else {})
        record = ModelRecord(f"m{number}", TRANSCRIPT, number, now(), 0, 0, 0, 0, "", details)
        models.path(record.id).parent.mkdir(exist_ok=True)
        models.path(record.id).touch()
        models.add(record, {})
    records = models.all(TRANSCRIPT)
    models.use(records[8])
    models.thin_out(TRANSCRIPT)
    kept = [record.number for record in records if models.path(record.id).exists()]
    assert kept == [1, 2, 3, 4, 5, 6, 8, 9, 12, 16, *range(21, 31)]
    assert models.all(TRANSCRIPT) == records
    work = Round(project, task_of(project), learner := Parrot())
    assert (work.load(records[6]), learner.problems) == (None, [])


def test_an_import_past_the_limit_is_refused_and_adds_nothing(project, tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "MOST_UTTERANCES", 3)
    for name, rows in (("full", "abc"), ("long", "abcd"), ("more", "z")):
        (tmp_path / f"{name}.csv").write_text("text,speaker\n" + "".join(f"{row},x\n" for row in rows))
    refusal = "would bring the project to 4 utterances, and one holds at most 3"
    assert refusal in bring(project.folder, tmp_path / "long.csv").problems[0]
    assert [bring(project.folder, tmp_path / "full.csv").problems for _ in range(2)] == [[], []]
    assert refusal in bring(project.folder, tmp_path / "more.csv").problems[0]
    with pytest.raises(EarmarkError, match=refusal):
        bring(project.folder, noise_file(tmp_path / "one.wav"))
    assert project.items.totals(Kind.UTTERANCE, Kind.TEXT)[0] == 3
