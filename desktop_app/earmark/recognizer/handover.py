"""What the worker leaves in the cache so that the window can decode without torch.

Parsing a model file's ARPA would hold the interpreter's lock for long enough to stall the window, so the
n-gram is handed over as the arrays that the decoder uses.
"""

import json
import zlib
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np
import safetensors.numpy

from earmark.atomic import atomic_path
from earmark.corpus.orthography import Orthography
from earmark.language.lexicon import Lexicon
from earmark.language.ngram import NGram, Trie
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.decoder import DecoderSettings
from earmark.recognizer.model import Model, Wording
from earmark.seal import sealed, unsealed

_STEPS = 8  # to a natural logarithm
_FLOOR = 16  # below a frame's best unit, where nothing more is told apart; the floor compresses well


def pack_frames(log_probs: np.ndarray, alphabet: Alphabet) -> bytes:
    """With their alphabet, since they may outlive their model."""
    behind = np.minimum(log_probs.max(axis=1, keepdims=True) - log_probs, _FLOOR)
    levels = np.rint(behind * _STEPS).astype(np.uint8)
    return zlib.compress(json.dumps(alphabet.units).encode() + b"\n" + levels.T.tobytes(), 1)


def unpack_frames(packed: bytes) -> tuple[np.ndarray, Alphabet]:
    """Float32 (frames, units), in which each frame's best unit scores 0."""
    header, _, levels = zlib.decompress(packed).partition(b"\n")
    alphabet = Alphabet(tuple(json.loads(header)))
    behind = np.frombuffer(levels, np.uint8).reshape(len(alphabet.units), -1).T
    return np.ascontiguousarray(behind, np.float32) / -_STEPS, alphabet


def wording_path(cache: Path, half: int) -> Path:
    return cache / f"wording-{half}.safetensors"


def write_wording(model: Model, half: int, cache: Path) -> None:
    wording = model.half_wordings[half] if model.half_wordings else model.wording
    description = {
        "encoder": model.encoder,
        "orthography": asdict(model.orthography),
        "units": model.alphabet.units,
        "decoder": asdict(model.settings),
        "vocabulary": wording.letters.vocabulary,
        "lexicon": {f.name: getattr(wording.lexicon, f.name) for f in fields(Lexicon)},
    }
    arrays = wording.letters.trie._asdict()
    arrays["description"] = np.frombuffer(json.dumps(description).encode(), np.uint8)
    with atomic_path(wording_path(cache, half)) as partial:
        partial.write_bytes(sealed(safetensors.numpy.save(arrays)))


def read_wording(cache: Path, half: int) -> Model | None:
    """A model with no heads; None if the file is gone or damaged."""
    try:
        arrays = safetensors.numpy.load(unsealed(wording_path(cache, half).read_bytes()))
        description = json.loads(arrays.pop("description").tobytes())
        letters = NGram(tuple(description["vocabulary"]), Trie(**arrays))
        return Model(
            description["encoder"],
            Orthography.from_json(description["orthography"]),
            Alphabet(tuple(description["units"])),
            (),
            Wording(letters, Lexicon(**description["lexicon"])),
            settings=DecoderSettings(**description["decoder"]),
        )
    except (OSError, safetensors.SafetensorError, KeyError, TypeError, ValueError):
        return None
