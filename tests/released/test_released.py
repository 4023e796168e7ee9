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
from earmark.loop.rounds import retrain
from earmark.progress import finish
from tests.factories import bring, transcripts
from tests.released.make import human_work


@pytest.fixture(params=range(1, schema.VERSION + 1))
def stored(request, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{request.param}.zip"), tmp_path)
    return tmp_path, json.loads((tmp_path / "expected.json").read_text())


def test_a_project_keeps_all_its_work_and_its_models(stored):
    folder, expected = stored
    with Project(folder / "project") as project:
        assert human_work(project) == expected["work"]
        with Lattices(project) as lattices:
            assert len(lattices.items()) == 1
    for task in expected["work"]["curves"]:
        outcome = finish(retrain(folder / "project", task))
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
