from http.server import BaseHTTPRequestHandler

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import load_file, save

from earmark.errors import EarmarkError
from earmark.progress import finish
from earmark.recognizer.encoder_catalog import is_installed, weights_path
from earmark.recognizer.encoder_download import download, install_from
from tests.recognizer.local_hub import local_hub
from tests.recognizer.tiny_whisper import tiny_whisper

SPEC, TENSORS = tiny_whisper()
HUB_FILE = save(TENSORS | {"model.decoder.embed_tokens.weight": np.ones(1_000_000, np.float32)})
NEEDED_BYTES = sum(tensor.nbytes for tensor in TENSORS.values())


class RangeHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self.headers)
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        body = hub.file[first : last + 1]
        self.send_response(hub.status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        hub.sent += self.wfile.write(body[: hub.breaks_after])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def hub(monkeypatch):
    with local_hub(RangeHandler, monkeypatch) as server:
        server.file, server.status, server.breaks_after = HUB_FILE, 206, None
        server.requests, server.sent = [], 0
        yield server


def assert_installed():
    assert is_installed(SPEC)
    stored = load_file(weights_path(SPEC))
    assert stored.keys() == TENSORS.keys()
    assert all(stored[name].dtype == np.float16 and (stored[name] == TENSORS[name]).all() for name in stored)


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_only_the_needed_bytes_are_fetched_and_counted(hub):
    reports = []
    finish(download(SPEC), reports.append)
    assert_installed()
    assert NEEDED_BYTES < hub.sent < NEEDED_BYTES + 10_000
    done = [report.done for report in reports]
    assert done == sorted(done)
    assert done[-1] == reports[-1].total == NEEDED_BYTES


def test_no_token_or_description_of_the_computer_is_sent(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    finish(download(SPEC))
    assert {(sent["User-Agent"], sent["Authorization"]) for sent in hub.requests} == {("earmark", None)}


def test_a_dropped_connection_is_taken_up_again(hub):
    hub.breaks_after = 100_000
    finish(download(SPEC))
    assert_installed()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 404}, "answered 404"),
        ({"status": 200}, "answered 200"),  # a hotel's sign-in page
        ({"breaks_after": 0}, "connect to the internet"),
        ({"breaks_after": 10_000}, "keeps breaking"),
        ({"file": HUB_FILE[:-1000]}, "keeps breaking"),
        ({"file": HUB_FILE[:-1000] + bytes(1000)}, "is damaged"),
    ],
)
def test_a_broken_download_says_why_and_leaves_nothing(hub, home, fault, cause):
    vars(hub).update(fault)
    with pytest.raises(EarmarkError, match=f"Tiny Whisper.*{cause}"):
        finish(download(SPEC))
    assert not files_in(home)


def test_offline_mode_is_respected(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(EarmarkError, match="take the encoder from a folder"):
        finish(download(SPEC))
    assert not hub.requests


def test_stopping_leaves_nothing(hub, home):
    job = download(SPEC)
    while not next(job).done:
        pass
    job.close()
    assert not files_in(home)


@pytest.mark.parametrize("chosen", ["stick", "stick/models--tiny", "stick/models--tiny/snapshots/one"])
def test_a_hub_snapshot_is_found_among_other_files(tmp_path, chosen):
    snapshot = tmp_path / "stick/models--tiny/snapshots/one"
    snapshot.mkdir(parents=True)
    (snapshot / "model.safetensors").write_bytes(HUB_FILE)
    (snapshot / "another.safetensors").write_bytes(save({"other": np.ones(3)}))
    finish(install_from(SPEC, tmp_path / chosen))
    assert_installed()


def test_earmarks_own_file_travels_and_a_cut_one_is_not_installed(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(HUB_FILE)
    finish(install_from(SPEC, tmp_path / "model.safetensors"))
    own = weights_path(SPEC).read_bytes()
    (tmp_path / "ωδ copy").write_bytes(own)
    weights_path(SPEC).write_bytes(own[:-1])
    assert not is_installed(SPEC)
    finish(install_from(SPEC, tmp_path / "ωδ copy"))
    assert_installed()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a safetensors file"),
        (b"version https://git-lfs", "not a safetensors file"),
        (HUB_FILE[:50], "does not hold the weights"),
        (HUB_FILE[:-1], "is cut short"),
        (save({name: tensor[:1] for name, tensor in TENSORS.items()}), "does not hold the weights"),
        (save({name: 2 * tensor for name, tensor in TENSORS.items()}), "retrained"),
    ],
    ids=["empty", "pointer", "cut header", "cut data", "other shapes", "other values"],
)
def test_a_wrong_file_is_named_and_the_installed_one_stays(tmp_path, content, cause):
    file = tmp_path / "model.safetensors"
    file.write_bytes(HUB_FILE)
    finish(install_from(SPEC, file))
    file.write_bytes(content)
    with pytest.raises(EarmarkError, match=rf"model\.safetensors .*{cause}"):
        finish(install_from(SPEC, file))
    assert_installed()


def test_an_empty_or_absent_folder(tmp_path):
    with pytest.raises(EarmarkError, match="holds neither"):
        finish(install_from(SPEC, tmp_path))
    with pytest.raises(EarmarkError, match="absent could not be read"):
        finish(install_from(SPEC, tmp_path / "absent"))
