import math
from dataclasses import replace
from itertools import groupby

import pytest

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Kind
from earmark.errors import EarmarkError
from earmark.formats.table import write_table
from earmark.loop import rounds, simulation
from earmark.loop.comparison import compare_strategies
from earmark.loop.item_features import features_folder
from earmark.loop.settings import change_settings
from earmark.loop.simulation import simulate
from earmark.loop.transcript_learner import TranscriptLearner
from earmark.progress import finish
from earmark.selection.pool import ENTROPY
from tests.factories import QUICK, answer, bring, demo_project, demo_rows, demo_table
from tests.loop.test_lattice_projects import archive, drafts

HASTY = QUICK | {"effort": 0.005}


def test_the_simulator_reveals_only_what_it_selected(tmp_path, monkeypatch):
    """Each transcript carries a mark of its own, which is looked for in the project at each round."""
    rows = [replace(row, text=f"{row.text} <{n}>") for n, row in enumerate(demo_rows()[:50])]
    pool, test = demo_table(tmp_path / "pool.tsv", rows[:40]), demo_table(tmp_path / "test.tsv", rows[40:])
    train, seen = rounds.Round.train, []

    def spying(work):
        stored = (work.project.folder / "project.sqlite").read_bytes()
        revealed = {answer.value for answer in work.project.answers.current(TRANSCRIPT).values()}
        assert {row.text for n, row in enumerate(rows) if f"<{n}>".encode() in stored} == revealed
        seen.append(revealed)
        return train(work)

    monkeypatch.setattr(rounds.Round, "train", spying)
    monkeypatch.setattr(simulation, "_FIRST_MINUTES", 0.4)
    points = finish(simulate(pool, test, [0.4, 0.8], HASTY)).points
    assert 0 < len(seen[0]) < len(seen[-1]) < 40
    assert seen[-1] <= {row.text for row in rows[:40]}
    assert [0.3 < points[0].minutes <= 0.4, 0.7 < points[1].minutes <= 0.8] == [True, True]
    assert points[1].characters == sum(map(len, seen[-1]))
    assert points[1].words == len({word for text in seen[-1] for word in text.split()})
    assert 0 < points[0].ngrams < points[1].ngrams


def recorded_trainings(monkeypatch):
    """For each training: what the project held, what was transcribed, and whether drafts were at hand."""
    train, seen = TranscriptLearner.train, []

    def spying(learner, lesson, previous):
        labelled = [item for item, _ in lesson.labelled]
        seen.append((labelled + list(lesson.unlabelled), labelled, (bool(lesson.drafts), lesson.idle)))
        return train(learner, lesson, previous)

    monkeypatch.setattr(TranscriptLearner, "train", spying)
    return seen


def test_random_and_guided_runs_train_alike(tmp_path, monkeypatch):
    rows = demo_rows()
    pool, test = demo_table(tmp_path / "pool.tsv", rows[:20]), demo_table(tmp_path / "test.tsv", rows[20:22])
    seen, procedures = recorded_trainings(monkeypatch), []
    monkeypatch.setattr(simulation, "_FIRST_MINUTES", 0.15)
    for strategy in ("random", "gain"):
        finish(simulate(pool, test, [0.3], HASTY | {"strategy": strategy}))
        procedures.append([how for *_, how in seen])
        seen.clear()
    assert procedures[0] == procedures[1]
    assert procedures[0] == [(False, False), (False, False), (False, True), (True, True)]


def test_a_window_replays_arrival_in_time_order(tmp_path, monkeypatch):
    rows = demo_rows()
    cells = [(r.audio, r.start, r.end, r.text, f"2020-0{3 - n % 3}-01") for n, r in enumerate(rows[:36])]
    write_table(tmp_path / "pool.tsv", ["audio", "start", "end", "text", "recorded"], cells)
    test, seen = demo_table(tmp_path / "test.tsv", rows[36:38]), recorded_trainings(monkeypatch)
    settings = HASTY | {"window_days": 7, "forget_days": 10, "self_training": False, "strategy": "random"}
    finish(simulate(tmp_path / "pool.tsv", test, [0.15, 0.8], settings))
    assert {item.recorded for item in seen[0][0]} == {"2020-01-01"}
    present, labelled, _ = seen[-1]
    assert len(present) == 36
    assert [month for month, _ in groupby(item.recorded[6] for item in labelled)] == ["1", "2", "3"]


def test_strategies_are_compared_on_a_projects_own_transcripts(tmp_path, monkeypatch):
    monkeypatch.setattr(TranscriptLearner, "passes", lambda *_: 0)
    folder = demo_project(tmp_path / "project", transcribed=55, untranscribed=1)
    with Project(folder) as project:
        change_settings(project, self_training=False, effort=HASTY["effort"])
        before = project.answers.current(TRANSCRIPT)
    stages = []
    curves = finish(compare_strategies(folder, ["random", "gain"]), lambda p: stages.append(p.stage))
    assert {name: len(points) for name, points in curves.items()} == {"random": 3, "gain": 3}
    assert [stages[0], stages[-1]] == ["At random: round 1 of 3", "Most gain for the effort: round 3 of 3"]
    with Project(folder) as project:
        assert (project.answers.current(TRANSCRIPT), project.models.all(TRANSCRIPT)) == (before, [])
        assert 0 < curves["gain"][-1].minutes < project.answers.work(TRANSCRIPT).minutes / 2
        assert any(features_folder(project).iterdir())


def test_too_little_to_compare_is_said_plainly(tmp_path):
    with pytest.raises(EarmarkError, match="so far there are 8 utterances and 2 checks"):
        finish(compare_strategies(demo_project(tmp_path / "project", 10, 1), ["gain"]))


def test_imported_lattices_have_an_entropy_and_can_be_compared(tmp_path):
    bring(folder := tmp_path / "project", archive(tmp_path / "in", 60).parent)
    assert drafts(folder)["u0"].scores[ENTROPY] == pytest.approx(math.log(2) / 2, abs=0.002)
    with Project(folder) as project:
        for item in project.items.all(Kind.UTTERANCE):
            answer(project, item.id, "wa obia")
    points = finish(compare_strategies(folder, ["entropy"]))["entropy"]
    assert [round(point.minutes * 60) for point in points] == [6, 12, 24]
    assert points[-1].wer == 0
