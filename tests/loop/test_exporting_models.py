import json
import shutil
import zipfile
from string import ascii_lowercase

import numpy as np
import onnxruntime
import pytest

from earmark.audio.reading import Clip, read
from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.errors import EarmarkError
from earmark.formats.arpa import read_arpa
from earmark.loop.curve import curve_of
from earmark.loop.exporting.run import EXPORTS, export
from earmark.loop.predictions import Predictions
from earmark.loop.rounds import retrain
from earmark.loop.settings import change_settings
from earmark.loop.tasks import task_of
from earmark.progress import finish
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.encoders import load_encoder
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.model_file import read_model
from earmark.recognizer.recognition import Recognizer
from tests.factories import answer, bring, demo_project, demo_rows, demo_table

SECRET = "ʘuzuʘu"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A trained project in which one recording has a word of its own, and its exported model."""
    folder = demo_project(tmp_path_factory.mktemp("models") / "project", 40, 20)
    with Project(folder) as project:
        values = tuple((letter, letter) for letter in ascii_lowercase + SECRET[0])
        change_settings(project, effort=0.3, orthography=Orthography(ipa=values), variants=3)
        item = project.items.unanswered(TRANSCRIPT)[0]
        answer(project, item.id, SECRET)
        finish(retrain(folder))
        change_settings(project, effort=0.01)
    finish(export(folder, folder.parent / "m.earmark", "model"))
    return folder, item.recording


def everything_in(path):
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return b"".join(archive.read(name) for name in archive.namelist() if "head" not in name)
    return b"".join(map(everything_in, path.rglob("*"))) if path.is_dir() else path.read_bytes()


@pytest.mark.parametrize("name", [name for name in EXPORTS if name not in ("onnx", "sounds")])
def test_a_restricted_recording_is_in_no_export(source, tmp_path, name):
    folder, recording = source
    with Project(shutil.copytree(folder, tmp_path / "project")) as project:
        project.recordings.restrict([recording])
        stem = project.recordings.get(recording).path.stem
    target = tmp_path / f"out{EXPORTS[name].suffix}"
    finish(export(project.folder, target, name))
    written = everything_in(target)
    assert written
    assert stem.encode() not in written
    if name not in ("ctm", "slf", "mesh"):  # they hold only drafts of other recordings
        assert SECRET[0].encode() not in written


def test_the_lexicon_and_the_ngram_hold_the_typed_words(source, tmp_path):
    finish(export(source[0], tmp_path / "words.txt", "lexicon"))
    finish(export(source[0], tmp_path / "words.arpa", "arpa"))
    lexicon = dict(line.split("\t") for line in (tmp_path / "words.txt").read_text("utf-8").splitlines())
    assert lexicon[SECRET] == " ".join(SECRET)
    assert set(read_arpa((tmp_path / "words.arpa").read_text("utf-8"), "").vocabulary) == set(lexicon)


def test_onnxruntime_alone_gives_the_greedy_text(source, tmp_path):
    finish(export(source[0], tmp_path / "m.onnx", "onnx"))
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    tokens = (tmp_path / "m.tokens.txt").read_text("utf-8").splitlines()
    model = read_model(source[0].parent / "m.earmark")
    assert json.loads(session.get_modelmeta().custom_metadata_map["tokens"])[2:] == tokens[2:]
    for row in demo_rows()[:3]:
        wave = read(Clip(row.audio, row.start, row.end))
        features = Features.of(load_encoder(encoder_spec("log-mel")).encode([wave])[0])
        (ours,), (theirs,) = (
            Recognizer(model).log_probs([features]),
            session.run(None, {"audio": wave[None]})[0],
        )
        # Earmark rounds features to eight bits, which can tip a frame that is all but tied.
        assert np.abs(np.exp(ours) - np.exp(theirs)).max() < 0.1
        decided = np.diff(np.sort(ours)[:, -2:]).ravel() > 0.2
        assert (ours.argmax(1) == theirs.argmax(1))[decided].all()
        assert model.alphabet.greedy(theirs)


def test_a_model_seeds_a_project_and_is_not_scored_on_what_it_learned(source, tmp_path):
    rows = demo_rows()
    bring(
        tmp_path / "new",
        demo_table(tmp_path / "t.tsv", rows[100:110], text=False),
        source[0].parent / "m.earmark",
    )
    finish(retrain(tmp_path / "new"))
    with Project(tmp_path / "new") as project:
        with Predictions(project, TRANSCRIPT) as predictions:
            assert len(predictions.all()) == 10
        change_settings(project, effort=0.01)
        bring(project.folder, demo_table(tmp_path / "old.tsv", rows[10:40]))
        project.checks.add(TRANSCRIPT, list(project.answers.current(TRANSCRIPT))[:5])
        project.checks.fix(TRANSCRIPT)
        model = read_model(project.models.path(finish(retrain(project.folder)).model.id))
        assert SECRET in model.wording.lexicon.counts
        answered = project.answers.current(TRANSCRIPT).keys() & set(project.checks.all(TRANSCRIPT))
        assert answered & model.taught
        assert curve_of(project, task_of(project)).checks == len(answered - model.taught)


def test_a_damaged_or_overgrown_model_is_a_sentence(source, tmp_path, monkeypatch):
    whole = (source[0].parent / "m.earmark").read_bytes()
    (tmp_path / "cut.earmark").write_bytes(whole[:9000] + whole[10000:])
    with pytest.raises(EarmarkError, match=r"cut\.earmark"):
        read_model(tmp_path / "cut.earmark")
    monkeypatch.setattr("earmark.recognizer.model_archive._LARGEST_PART", 1000)
    with pytest.raises(EarmarkError, match="the limit"):
        read_model(source[0].parent / "m.earmark")
