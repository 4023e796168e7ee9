import math
import subprocess
import sys

import pytest

from earmark.errors import EarmarkError
from earmark.recognizer.encoder_catalog import (
    BUILT_IN_ENCODER,
    DEFAULT_ENCODER,
    encoder_spec,
    is_installed,
    weights_path,
)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("openai/whisper-small", DEFAULT_ENCODER),
        (" Whisper_Small ", DEFAULT_ENCODER),
        ("logmel", BUILT_IN_ENCODER),
        ("LOG-MEL", BUILT_IN_ENCODER),
    ],
)
def test_names_as_people_type_them(typed, name):
    assert encoder_spec(typed).name == name


@pytest.mark.parametrize("typed", ["", "whisper", "openai/whisper-large"])
def test_an_unknown_name_lists_the_choices(typed):
    with pytest.raises(EarmarkError, match="whisper-small, w2v-bert, log-mel"):
        encoder_spec(typed)


@pytest.mark.parametrize("name", [DEFAULT_ENCODER, "facebook/w2v-bert-2.0"])
def test_the_stated_size_is_that_of_the_float32_tensors(name):
    spec = encoder_spec(name)
    assert spec.download_bytes == 4 * sum(map(math.prod, spec.tensor_shapes().values()))


def test_only_the_built_in_encoder_is_there_at_first(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path))
    assert weights_path(encoder_spec(DEFAULT_ENCODER)).is_relative_to(tmp_path)
    assert not is_installed(encoder_spec(DEFAULT_ENCODER))
    assert is_installed(encoder_spec(BUILT_IN_ENCODER))


def test_what_the_window_imports_leaves_torch_and_the_hub_alone():
    script = (
        "import sys, earmark.recognizer.encoder_download, earmark.recognizer.feature_cache\n"
        "sys.exit(bool({'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
