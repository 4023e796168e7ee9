import pytest
from safetensors.numpy import save_file

from earmark.progress import finish
from earmark.recognizer import encoder_catalog
from earmark.recognizer.encoder_catalog import home, install_path, is_installed, weights_path
from earmark.recognizer.encoder_download import install_from
from tests.recognizer.tiny_whisper import tiny_whisper

SPEC, TENSORS = tiny_whisper()


@pytest.fixture
def carried(tmp_path, monkeypatch):
    monkeypatch.setattr(encoder_catalog, "CARRIED_ENCODERS", tmp_path)
    path = tmp_path / install_path(SPEC).name
    save_file(TENSORS, path)
    return path


def test_it_is_used_where_it_lies(carried):
    assert is_installed(SPEC)
    assert weights_path(SPEC) == carried
    assert not list(home().iterdir())


def test_installing_leaves_the_program_alone_and_a_broken_copy_does_not_hide_it(carried):
    before = carried.stat()
    finish(install_from(SPEC, carried))
    assert carried.stat().st_mtime_ns == before.st_mtime_ns
    assert weights_path(SPEC).is_relative_to(home())
    weights_path(SPEC).write_bytes(b"cut short")
    assert weights_path(SPEC) == carried
