"""What each released format version stored opens whole."""

import json
import shutil
from pathlib import Path

import pytest
from rapidfuzz.distance import Levenshtein

from earmark.cli.main import main
from earmark.corpus import schema
from earmark.corpus.lattices import Lattices
from earmark.corpus.project import Project
from earmark.loop.rounds import open_round, retrain
from earmark.progress import finish
from tests.factories import bring, transcripts
from tests.released.make import human_work


def unpacked(version, folder):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{version}.zip"), folder)
    return folder, json.loads((folder / "expected.json").read_text())


@pytest.fixture(params=range(1, schema.VERSION + 1))
def stored(request, tmp_path):
    return unpacked(request.param, tmp_path)


def test_a_project_keeps_all_its_work_and_its_models(stored):
    folder, expected = stored
    with Project(folder / "project") as project:
        assert human_work(project) == expected["work"]
        with Lattices(project) as lattices:
            assert len(lattices.items()) == 1
    for task in expected["work"]["curves"]:
        with open_round(folder / "project", task) as work:
            assert work.drafting_model()
    outcome = finish(retrain(folder / "project"))
    assert (outcome.model.number, outcome.trained, outcome.problems) == (1, False, ())


def test_a_colleague_can_merge_a_project(stored):
    folder, _ = stored
    before = (folder / "project" / "project.sqlite").read_bytes()
    assert bring(folder / "mine", folder / "project").problems == []
    assert (folder / "project" / "project.sqlite").read_bytes() == before
    assert transcripts(folder / "mine") == transcripts(folder / "project")


def test_a_model_file_drafts_as_it_did(stored, capsys):
    folder, expected = stored
    assert main(["transcribe", str(folder / "speech.earmark"), str(folder / "calls.tsv"), "--json"]) == 0
    now, then = (
        " ".join(one["text"] for one in json.loads(capsys.readouterr().out)),
        " ".join(expected["drafts"]),
    )
    assert Levenshtein.normalized_distance(now, then) < 0.05  # processors round differently


def test_label_models_guess_as_they_did(tmp_path, capsys):
    for version in range(2, schema.VERSION + 1):
        folder, expected = unpacked(version, tmp_path / str(version))
        assert set(expected["labels"]) == {"call", "sound"}
        for name, then in expected["labels"].items():
            assert (
                main(["label", str(folder / f"{name}.earmark"), str(folder / then["table"]), "--json"]) == 0
            )
            now = [[row["label"], row["confidence"]] for row in json.loads(capsys.readouterr().out)]
            assert now == [[label, pytest.approx(sure, abs=0.02)] for label, sure in then["guesses"]]


@pytest.mark.parametrize("version", range(2, schema.VERSION + 1))
def test_a_backup_restores_every_answer(tmp_path, version):
    folder, expected = unpacked(version, tmp_path)
    assert main(["restore", str(folder / "again"), str(folder / "backup.zip")]) == 0
    with Project(folder / "again") as project:
        assert human_work(project)["answers"] == expected["work"]["answers"]
