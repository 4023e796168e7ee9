"""The encoders that Earmark knows, and where their weights are kept. Quick to import, and offline."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs
from safetensors import SafetensorError, safe_open

from earmark.atomic import atomic_path
from earmark.bundled import CARRIED_ENCODERS
from earmark.errors import EarmarkError
from earmark.recognizer.encoder_description import described
from earmark.recognizer.encoder_spec import MEL_BANDS, W2V_BERT
from earmark.recognizer.encoder_spec import EncoderSpec as EncoderSpec

DEFAULT_ENCODER = "whisper-small"
BUILT_IN_ENCODER = "log-mel"

_ENCODERS = (
    EncoderSpec(
        DEFAULT_ENCODER,
        "Whisper small",
        width=768,
        download_bytes=182_519_808,
        repository="openai/whisper-small",
        revision="973afd24965f72e36ca33b3055d56a652f456b4d",
        layers=6,
        checksum="ff634740c89065096cef1b4d1b67528b7452fdff0e057babfccf0052342dab88",
    ),
    EncoderSpec(
        "w2v-bert",
        "w2v-BERT 2.0",
        width=1024,
        download_bytes=1_548_199_168,
        repository="facebook/w2v-bert-2.0",
        revision="da985ba0987f70aaeb84a80f2851cfac8c697a7b",
        layers=16,
        checksum="feb1e88bb4d701482444d62b60a73470fe7e634e07868f537191a91624723c58",
        family=W2V_BERT,
    ),
    EncoderSpec(BUILT_IN_ENCODER, "Built-in spectrogram", width=2 * MEL_BANDS),
)


def known_encoders() -> tuple[EncoderSpec, ...]:
    """Every encoder: the default first, and those that were added last."""
    added = []
    for path in sorted(_folder().glob("*.json")):
        with suppress(OSError, ValueError):  # a damaged one is put right by whatever carries it
            added.append(described(path.read_text("utf-8")))
    return (*_ENCODERS, *dict.fromkeys(added))


def find_encoder(name: str) -> EncoderSpec | None:
    """The encoder with this name or hub name, whatever its case and punctuation."""
    for spec in _ENCODERS:
        if _letters(name) in {_letters(spec.name), _letters(spec.repository or spec.name)}:
            return spec
    # Between hub names, punctuation can be all the difference.
    typed = name.strip().casefold()
    found = [spec for spec in known_encoders() if typed in {spec.name, spec.repository.casefold() or None}]
    return max(found, key=is_installed, default=None)


def encoder_spec(name: str) -> EncoderSpec:
    if spec := find_encoder(name):
        return spec
    choices = ", ".join(spec.name for spec in known_encoders())
    raise EarmarkError(
        f"There is no encoder called {name!r}: choose {choices}, or a wav2vec2 model's hub name or folder."
    )


def register(description: str) -> EncoderSpec:
    """Make an added encoder known on this computer. Raises ValueError if the description is not one."""
    spec = described(description)
    if not find_encoder(spec.name):
        with atomic_path(_folder() / f"{spec.name}.json") as partial:
            partial.write_text(spec.description, "utf-8")
    return spec


def home() -> Path:
    """Where Earmark keeps what belongs to no project."""
    return Path(os.environ.get("EARMARK_HOME") or platformdirs.user_data_dir("Earmark", appauthor=False))


def install_path(spec: EncoderSpec) -> Path:
    return _folder() / f"{spec.name}.safetensors"


def weights_path(spec: EncoderSpec) -> Path:
    """The user's own copy, or failing that the one that the portable program carries."""
    own = install_path(spec)
    carried = CARRIED_ENCODERS / own.name
    return carried if carried.is_file() and not _is_whole(spec, own) else own


def is_installed(spec: EncoderSpec) -> bool:
    """Whether the encoder can run without a download. A file that was cut short does not count."""
    return spec.built_in or _is_whole(spec, weights_path(spec))


def _is_whole(spec: EncoderSpec, path: Path) -> bool:
    try:
        with safe_open(path, "numpy") as stored:
            return spec.tensor_shapes().keys() <= set(stored.keys())
    except (OSError, SafetensorError):
        return False


def _folder() -> Path:
    return home() / "encoders"


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
