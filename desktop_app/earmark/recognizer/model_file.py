"""A speech model's file: JSON, safetensors, ARPA and a model card in one zip."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import safetensors.numpy

from earmark import __version__
from earmark.corpus.orthography import Orthography
from earmark.errors import EarmarkError
from earmark.formats.arpa import read_arpa, write_arpa
from earmark.formats.typed_json import typed
from earmark.language.lexicon import Lexicon
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.calibration import Calibration
from earmark.recognizer.decoder import DecoderSettings
from earmark.recognizer.encoder_catalog import encoder_spec, is_installed, register, weights_path
from earmark.recognizer.model import Model, Wording
from earmark.recognizer.model_archive import (
    SPEECH,
    arrays_in,
    checked,
    description_of,
    opened,
    part,
    write_archive,
)

_LARGEST_ENCODER = 3_000_000_000
_WIDEST_BEAM = 2000  # an exported model has 96
_ENCODER = "encoder.safetensors"


def write_model(model: Model, path: Path, with_encoder: bool = False) -> None:
    description = {
        "encoder": model.encoder,
        "units": model.alphabet.units,
        "orthography": model.orthography.for_models(),
        "decoder": asdict(model.settings),
        "calibration": asdict(model.calibration),
        "heads": len(model.heads),
        "half_wordings": len(model.half_wordings),
        "facts": model.facts,
        "taught": sorted(model.taught),
        "drafted": sorted(model.drafted),
    }
    spec = encoder_spec(model.encoder)
    if spec.description:
        description["encoder_description"] = spec.description
    if with_encoder and not is_installed(spec):
        raise EarmarkError(f"The {spec.name} encoder is not on this computer, so it cannot go into {path}.")
    parts: dict[str, str | bytes | Path] = {"README.md": _card(model)}
    for number, head in enumerate(model.heads):
        # Half precision loses nothing that is measurable, but statistics need their range.
        arrays = {name: array.astype(np.float16) if array.ndim > 1 else array for name, array in head.items()}
        parts[f"head-{number}.safetensors"] = safetensors.numpy.save(arrays)
    for suffix, wording in [("", model.wording), *((f"-{n}", w) for n, w in enumerate(model.half_wordings))]:
        parts[f"letters{suffix}.arpa"] = write_arpa(wording.letters)
        parts[f"words{suffix}.json"] = json.dumps(
            {f.name: getattr(wording.lexicon, f.name) for f in fields(Lexicon)}, ensure_ascii=False
        )
    if with_encoder and not spec.built_in:
        parts[_ENCODER] = weights_path(spec)
    write_archive(path, SPEECH, description, parts)


def read_model(path: Path) -> Model:
    with opened(path) as archive:
        description = description_of(archive, SPEECH)
        if (description["heads"], description["half_wordings"]) not in ((2, 0), (2, 2)):
            raise ValueError(description["heads"])
        if "encoder_description" in description:
            register(description["encoder_description"])
        return Model(
            encoder_spec(description["encoder"]).name,
            typed(description["orthography"], Orthography),
            Alphabet(typed(description["units"], tuple[str, ...])),
            tuple(
                _head(archive, number, len(description["units"])) for number in range(description["heads"])
            ),
            _wording(archive, ""),
            tuple(_wording(archive, f"-{number}") for number in range(description["half_wordings"])),
            _settings(description["decoder"]),
            typed(description["calibration"], Calibration),
            frozenset(typed(description["taught"], tuple[str, ...])),
            frozenset(typed(description["drafted"], tuple[str, ...])),
            typed(description["facts"], Mapping[str, float]),
        )


def holds_encoder(path: Path) -> bool:
    with opened(path) as archive:
        return _ENCODER in archive.namelist()


def unpack_encoder(path: Path, folder: Path) -> Path | None:
    """Copy the encoder's weights into `folder`, if the file has them."""
    if not holds_encoder(path):
        return None
    with opened(path) as archive:
        return Path(archive.extract(checked(archive, _ENCODER, _LARGEST_ENCODER), folder))


def _head(archive: ZipFile, number: int, units: int) -> dict[str, np.ndarray]:
    arrays = arrays_in(archive, f"head-{number}.safetensors")
    if len(arrays["output"]) != units or not (arrays["deviation"] > 1e-6).all():
        raise ValueError(units)
    if any(array.dtype.kind != "f" for array in arrays.values()):
        raise ValueError("whole numbers")
    return {name: array.astype(np.float32) for name, array in arrays.items()}


def _wording(archive: ZipFile, suffix: str) -> Wording:
    letters = read_arpa(part(archive, f"letters{suffix}.arpa").decode(), str(archive.filename))
    lexicon: Lexicon = typed(json.loads(part(archive, f"words{suffix}.json")), Lexicon)
    weights = lexicon.recent_weight, lexicon.topic_weight
    if min(weights) < 0 or sum(weights) >= 1:
        raise ValueError(weights)
    for counts in (lexicon.counts, lexicon.recent, *lexicon.topics.values()):
        if min(counts.values(), default=1) < 1e-9 or not counts.keys() <= lexicon.counts.keys():
            raise ValueError("word counts")
    return Wording(letters, lexicon)


def _settings(stored: object) -> DecoderSettings:
    """The decoder's memory follows its beams, and its scores are divided by the temperature."""
    settings: DecoderSettings = typed(stored, DecoderSettings)
    if max(settings.beam, settings.units_per_frame) > _WIDEST_BEAM or settings.temperature < 1e-3:
        raise ValueError(settings)
    return settings


def _card(model: Model) -> str:
    spec = encoder_spec(model.encoder)
    facts = "".join(f"- {name.capitalize()}: {value}\n" for name, value in model.facts.items())
    return f"""# An Earmark speech model

Made with Earmark {__version__}. To use it: `earmark transcribe THIS_FILE recording.wav`.

- Encoder: {spec.title} ({spec.repository or ("built in" if spec.built_in else "from a folder")})
- Alphabet: {" ".join(model.alphabet.units[2:])}

## What it learned from

{facts}
It knows those speakers and that kind of speech best. What it writes is a draft until a person has checked it.

## Before you pass it on

It holds wording from the transcripts that it learned from, though none of their audio.
"""
