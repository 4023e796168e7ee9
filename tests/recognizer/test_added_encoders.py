import json
import re
import shutil
from http.server import BaseHTTPRequestHandler

import pytest
import torch
from safetensors.torch import load_file, save_file

from earmark.cli.terminal import require_encoder
from earmark.errors import EarmarkError
from earmark.progress import finish
from earmark.recognizer.encoder_catalog import encoder_spec, is_installed, known_encoders, register
from earmark.recognizer.encoder_download import add_encoder, download, install_from
from earmark.recognizer.encoders import load_encoder
from tests.recognizer.local_hub import local_hub
from tests.recognizer.test_encoders import sound
from tests.recognizer.tiny_wav2vec import tiny_wav2vec


class FolderHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        self.server.sent += self.wfile.write(self.answer())

    def answer(self):
        self.server.requests += 1
        file = self.server.folder / self.path.rpartition("/")[2]
        found = self.path.startswith("/lab/tiny/") and file.exists()
        body = file.read_bytes() if found else b""
        if span := self.headers["Range"]:
            first, last = map(int, span.removeprefix("bytes=").split("-"))
            body = body[first : last + 1]
        self.send_response((206 if span else 200) if found else 404)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def folder(tmp_path):
    tiny_wav2vec(tmp_path / "Ana's models")
    return tmp_path / "Ana's models"


@pytest.fixture(autouse=True)
def hub(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path / "home"))
    with local_hub(FolderHandler, monkeypatch) as server:
        server.folder, server.requests, server.sent = folder, 0, 0
        yield server


def configure(folder, **changes):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))


def test_a_hub_model_is_described_first_and_fetched_after(hub, folder):
    spec = finish(add_encoder("lab/tiny"))
    assert spec == encoder_spec("Lab/Tiny") == encoder_spec(spec.name) == known_encoders()[-1]
    assert not is_installed(spec)
    assert hub.sent < spec.download_bytes / 4
    reports = []
    finish(download(spec), reports.append)
    assert reports[-1].done == spec.download_bytes < (folder / "model.safetensors").stat().st_size
    [fetched], [copied] = (
        load_encoder(one).encode([sound(1)]) for one in (spec, finish(add_encoder(str(folder))))
    )
    assert (fetched == copied).all()


def test_a_hub_model_comes_from_a_folder_only_with_the_same_weights(folder, tmp_path):
    spec = finish(add_encoder("lab/tiny"))
    tiny_wav2vec(tmp_path / "other", seed=1)
    with pytest.raises(EarmarkError, match="retrained"):
        finish(install_from(spec, tmp_path / "other"))
    finish(install_from(spec, folder))
    assert is_installed(spec)


def test_the_terminal_leaves_the_network_alone_until_told(hub, folder):
    with pytest.raises(EarmarkError, match="--download"):
        require_encoder("lab/tiny", may_download=False)
    assert is_installed(encoder_spec(require_encoder(str(folder), may_download=False)))
    assert not hub.requests
    assert is_installed(encoder_spec(require_encoder("lab/tiny", may_download=True)))
    with pytest.raises(EarmarkError, match="no public model"):
        require_encoder("lab/absent", may_download=True)


def test_the_name_follows_the_weights_and_not_the_folder(folder, tmp_path):
    configure(folder, _name_or_path=str(folder), auto_map={"AutoModel": "theirs.Model"})
    spec = finish(add_encoder(str(folder)))
    assert re.fullmatch("[a-z0-9-]+", spec.name)
    assert not re.search("Ana|theirs", spec.title + spec.description)
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert finish(add_encoder(str(copy))) == spec
    tensors = load_file(folder / "model.safetensors")
    tensors["wav2vec2.feature_projection.projection.bias"][-1] += 1
    save_file(tensors, copy / "model.safetensors")
    assert finish(add_encoder(str(copy))).name != spec.name


def test_bfloat16_is_read_like_float32(folder):
    tensors = {name: t.bfloat16() for name, t in load_file(folder / "model.safetensors").items()}
    specs = set()
    for dtype in (torch.bfloat16, torch.float32):
        save_file({name: t.to(dtype) for name, t in tensors.items()}, folder / "model.safetensors")
        specs.add(finish(add_encoder(str(folder))))
    assert len(specs) == 1


@pytest.mark.parametrize("from_hub", [False, True])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "has no model.safetensors"),
        (lambda f: (f / "model.safetensors").write_text("version https://git-lfs"), "not a safetensors"),
        (lambda f: (f / "config.json").write_text("{"), "damaged config.json"),
        (lambda f: configure(f, model_type="bert"), "not a wav2vec2"),
        (lambda f: configure(f, conv_stride=[5, 2, 2, 2, 2, 2, 1]), "20 ms"),
        (lambda f: configure(f, num_hidden_layers=24), "another model"),
        (lambda f: (f / "preprocessor_config.json").write_text('{"sampling_rate": 8000}'), "16 kHz"),
    ],
)
def test_an_unusable_model_is_a_sentence_and_is_not_listed(folder, from_hub, spoil, cause):
    before = known_encoders()
    spoil(folder)
    with pytest.raises(EarmarkError, match=cause):
        finish(add_encoder("lab/tiny" if from_hub else str(folder)))
    assert known_encoders() == before


@pytest.mark.parametrize("change", [{"hidden_size": 64}, {"num_attention_heads": 5}, {"conv_dim": [8]}])
def test_weights_that_do_not_fit_the_config_are_a_sentence(folder, change):
    configure(folder, **change)
    with pytest.raises(EarmarkError, match="do not fit"):
        load_encoder(finish(add_encoder(str(folder))))


@pytest.mark.parametrize(
    "change",
    [
        {"family": "bert"},
        {"name": "whisper-small"},
        {"repository": "../tiny"},
        {"revision": "main"},
        {"download_bytes": 1},
        {"config": []},
        {"shapes": {"encoder.huge": [60000, 60000]}},
        {"checksum": "0" * 10**6},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_description_from_elsewhere_is_checked(change):
    description = json.loads(finish(add_encoder("lab/tiny")).description)
    with pytest.raises(ValueError, match=r"."):
        register(json.dumps(description | change))
