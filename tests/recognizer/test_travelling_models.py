"""A model and its encoder on a computer that has never seen either."""

import shutil
import zipfile

import numpy as np
import onnxruntime
import pytest
import torch
from safetensors.numpy import save_file

from earmark import load_model
from earmark.audio.reading import Clip
from earmark.cli.main import main
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.errors import EarmarkError
from earmark.loop.rounds import retrain
from earmark.loop.settings import change_settings, settings_of
from earmark.progress import finish
from earmark.recognizer import encoder_catalog, encoders, head
from earmark.recognizer.encoder_catalog import encoder_spec, is_installed, weights_path
from earmark.recognizer.encoder_download import add_encoder
from earmark.recognizer.model_file import read_model, write_model
from earmark.recognizer.onnx_file import write_onnx
from tests.factories import demo_project, demo_rows
from tests.recognizer.test_encoders import SPEC, TENSORS, sound
from tests.recognizer.tiny_wav2vec import tiny_wav2vec


@pytest.fixture(autouse=True)
def two_encoders(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(encoder_catalog, "_ENCODERS", (*encoder_catalog._ENCODERS, SPEC))
    tiny_wav2vec(tmp_path / "private")
    added = finish(add_encoder(str(tmp_path / "private")))
    save_file(TENSORS, weights_path(SPEC))
    return {"whisper": SPEC, "added": added}


def trained(folder, spec):
    with Project(demo_project(folder, 8, 1)) as project:
        change_settings(project, encoder=spec.name, effort=0.01)
        finish(retrain(folder))
        return read_model(project.models.path(project.models.newest(TRANSCRIPT).id)).for_export()


@pytest.mark.parametrize("kind", ["whisper", "added"])
def test_a_model_with_its_encoder_needs_nothing_else(two_encoders, kind, tmp_path, monkeypatch):
    write_model(trained(tmp_path / "p", two_encoders[kind]), tmp_path / "m", with_encoder=True)
    with zipfile.ZipFile(tmp_path / "m") as archive:
        assert not any(b"private" in archive.read(name) for name in archive.namelist())
    clips = [Clip(row.audio, row.start, row.end) for row in demo_rows()[:2]]
    here = finish(load_model(tmp_path / "m").transcribe_clips(clips))
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path / "empty"))
    assert finish(load_model(tmp_path / "m").transcribe_clips(clips)) == here
    assert not is_installed(two_encoders[kind])


def test_a_project_tells_a_colleagues_computer_about_its_encoder(two_encoders, tmp_path, monkeypatch, capsys):
    spec = two_encoders["added"]
    model = trained(tmp_path / "p", spec)
    with pytest.raises(EarmarkError, match="cannot be exported as ONNX"):
        write_onnx(model, tmp_path / "m.onnx")
    stick = shutil.copy(weights_path(spec), tmp_path / "stick")
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path / "empty"))
    with Project(tmp_path / "p") as project:
        assert encoder_spec(settings_of(project).encoder) == spec
    assert main(["train", str(tmp_path / "p"), "--download"])
    assert "--from FOLDER" in capsys.readouterr().err
    assert main(["encoder", spec.name, "--from", str(stick)]) == 0
    assert is_installed(spec)


def test_onnxruntime_agrees_on_whisper_at_any_length(tmp_path, monkeypatch):
    monkeypatch.setattr(encoders, "fast_dtype", lambda device: torch.float32)
    monkeypatch.setattr(encoders, "fast_int8", lambda device: False)
    model = trained(tmp_path / "p", SPEC)
    write_onnx(model, tmp_path / "m.onnx")
    session, encoder = onnxruntime.InferenceSession(tmp_path / "m.onnx"), encoders.load_encoder(SPEC)
    for wave in map(sound, (0.04, 0.51, 2.56, 30)):
        features = torch.tensor(encoder.encode([wave])[0])
        heads = [{name: torch.tensor(array) for name, array in one.items()} for one in model.heads]
        opinions = [head.forward(w, (features - w["mean"]) / w["deviation"], torch.ones(1)) for w in heads]
        ours = torch.stack(opinions).mean(0).log_softmax(1)
        np.testing.assert_allclose(session.run(None, {"audio": wave[None]})[0][0], ours, atol=0.01)
