import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import soundfile
from rapidfuzz.distance import Levenshtein

import earmark
from earmark.cli.main import main
from earmark.corpus.project import Project
from earmark.formats.table import read_table
from earmark.loop.settings import change_settings
from tests.factories import demo_rows, demo_table


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """A project taken through import, train and export."""
    place, rows = tmp_path_factory.mktemp("commands"), demo_rows()
    order = np.random.default_rng(0).permutation(len(rows))
    demo_table(place / "done.tsv", [rows[at] for at in order[:100]])
    demo_table(place / "rest.tsv", [rows[at] for at in order[100:130]], text=False)
    demo_table(place / "test.tsv", [rows[at] for at in order[130:150]])
    assert main(["import", str(place / "p"), str(place / "done.tsv"), str(place / "rest.tsv")]) == 0
    with Project(place / "p") as project:
        change_settings(project, effort=0.25, self_training=False)
    assert main(["train", str(place / "p"), "--encoder", "log-mel"]) == 0
    assert main(["export", str(place / "p"), str(place / "m.earmark"), "--format", "model"]) == 0
    return place


def test_status_counts(run, place):
    status = run("status", place / "p")
    assert [status[key] for key in ("utterances", "transcribed", "checks", "models")] == [130, 100, 20, 1]


def test_select_fits_its_budget_and_changes_nothing(run, place):
    before = (place / "p" / "project.sqlite").read_bytes()
    batch = run("select", place / "p", "--minutes", 0.5)
    assert 25 < sum(row["end"] - row["start"] for row in batch) <= 30
    assert (place / "p" / "project.sqlite").read_bytes() == before


def test_the_exported_model_has_learned_and_evaluate_agrees(run, place):
    rows = read_table(place / "test.tsv")
    drafts = run("transcribe", place / "m.earmark", place / "test.tsv")
    assert [(d["audio"], d["start"]) for d in drafts] == [(str(row.audio), row.start) for row in rows]
    words = [(draft, word) for draft in drafts for word in draft["words"]]
    assert all(
        d["start"] <= w["start"] <= w["end"] <= d["end"] and 0 <= w["confidence"] <= 1 for d, w in words
    )
    wrong = sum(
        Levenshtein.distance(row.text, draft["text"]) for row, draft in zip(rows, drafts, strict=True)
    )
    cer = 100 * wrong / sum(len(row.text) for row in rows)
    assert cer < 60
    assert run("evaluate", place / "m.earmark", place / "test.tsv")["cer"] == pytest.approx(cer)


def test_the_python_interface_takes_long_files_and_silence(place, tmp_path):
    model = earmark.load_model(place / "m.earmark")
    transcript = model.transcribe(demo_rows()[0].audio)
    assert transcript.words[-1].end > 0.8 * transcript.end > 25
    soundfile.write(tmp_path / "silence.wav", np.zeros(32000), 16000)
    assert model.transcribe(tmp_path / "silence.wav").text == ""


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("status {}/nowhere", "nowhere is not an Earmark project"),
        ("import {}/new {}/absent.wav", "absent.wav does not exist"),
        ("train {}/p --encoder whisper-small", "--download"),
        ("train {}/p --encoder ears", "no encoder called"),
        ("export {}/p {}/p/project.sqlite --format tsv", "will not be overwritten"),
        ("export {}/p {}/done.tsv/x --format tsv", "could not be written"),
        ("transcribe {}/done.tsv {}/test.tsv", "done.tsv is not an Earmark model"),
        ("transcribe {}/m.earmark {}/absent.wav", "absent.wav"),
        ("evaluate {}/m.earmark {}/rest.tsv", "rest.tsv has no text"),
        ("simulate {}/done.tsv --test {}/test.tsv --minutes 1 --encoder log-mel --strategy x", "no strategy"),
    ],
)
def test_a_fault_is_one_sentence(place, capsys, words, cause):
    assert main([word.replace("{}", str(place)) for word in words.split()]) == 1
    printed = capsys.readouterr()
    assert cause in printed.err.splitlines()[-1]
    assert not printed.out


def test_a_newer_model_is_refused(place, tmp_path):
    with zipfile.ZipFile(tmp_path / "new.earmark", "w") as archive:
        archive.writestr("model.json", '{"format": "earmark-model", "version": 99}')
    with pytest.raises(earmark.EarmarkError, match="newer Earmark"):
        earmark.load_model(tmp_path / "new.earmark")


def test_json_stands_alone_on_standard_output(place):
    command = [sys.executable, "-m", "earmark", "import", place / "p", place / "done.tsv", "--json"]
    assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["utterances"] == 0
