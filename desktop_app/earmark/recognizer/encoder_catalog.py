"""The encoders that Earmark knows, and where their weights are kept. Quick to import, and offline."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from safetensors import SafetensorError, safe_open

from earmark.errors import EarmarkError

DEFAULT_ENCODER = "whisper-small"
BUILT_IN_ENCODER = "log-mel"
MEL_BANDS = 80
WHISPER_POSITIONS = 1500  # frames in 30 seconds


@dataclass(frozen=True)
class EncoderSpec:
    name: str
    title: str
    width: int  # numbers per frame
    frame_seconds: float = 0.02
    download_bytes: int = 0  # 0 when built in
    repository: str = ""  # on the Hugging Face hub; empty when built in
    revision: str = ""
    layers: int = 0  # how many of the model's first layers are run
    checksum: str = ""  # SHA-256 of the float16 tensors in order of name: other weights give other features

    def tensor_shapes(self) -> dict[str, tuple[int, ...]]:
        """The tensors that this encoder needs, under their names on the hub."""
        if not self.repository:
            return {}
        width = self.width
        weights: dict[str, tuple[int, ...]] = {
            "conv1": (width, MEL_BANDS, 3),
            "conv2": (width, width, 3),
            "embed_positions": (WHISPER_POSITIONS, width),
        }
        for layer in range(self.layers):
            parts = {f"self_attn.{part}_proj": (width, width) for part in ("q", "k", "v", "out")} | {
                "self_attn_layer_norm": (width,),
                "final_layer_norm": (width,),
                "fc1": (4 * width, width),
                "fc2": (width, 4 * width),
            }
            weights |= {f"layers.{layer}.{part}": shape for part, shape in parts.items()}
        return {f"model.encoder.{name}.weight": shape for name, shape in weights.items()} | {
            f"model.encoder.{name}.bias": shape[:1]
            for name, shape in weights.items()
            if not name.endswith(("k_proj", "embed_positions"))
        }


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
    EncoderSpec(BUILT_IN_ENCODER, "Built-in spectrogram", width=2 * MEL_BANDS),
)


def known_encoders() -> tuple[EncoderSpec, ...]:
    """Every encoder, the default first."""
    return _ENCODERS


def encoder_spec(name: str) -> EncoderSpec:
    """The encoder with this name or hub name, whatever its case and punctuation."""
    for spec in _ENCODERS:
        if _letters(name) in {_letters(spec.name), _letters(spec.repository or spec.name)}:
            return spec
    choices = " or ".join(spec.name for spec in _ENCODERS)
    raise EarmarkError(f"There is no encoder called {name!r}: choose {choices}.")


def home() -> Path:
    """Where Earmark keeps what belongs to no project."""
    return Path(os.environ.get("EARMARK_HOME") or platformdirs.user_data_dir("Earmark", appauthor=False))


def weights_path(spec: EncoderSpec) -> Path:
    return home() / "encoders" / f"{spec.name}.safetensors"


def is_installed(spec: EncoderSpec) -> bool:
    """Whether the encoder can run without a download. A file that was cut short does not count."""
    if not spec.repository:
        return True
    try:
        with safe_open(weights_path(spec), "numpy") as stored:
            return spec.tensor_shapes().keys() <= set(stored.keys())
    except (OSError, SafetensorError):
        return False


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
