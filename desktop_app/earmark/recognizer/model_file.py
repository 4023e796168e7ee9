"""The model file: one zip of JSON, safetensors, ARPA and a model card. Nothing in it is run."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from earmark import __version__
from earmark.atomic import atomic_path
from earmark.corpus.orthography import Orthography
from earmark.errors import EarmarkError
from earmark.formats.arpa import read_arpa, write_arpa
from earmark.language.lexicon import Lexicon
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.calibration import Calibration
from earmark.recognizer.decoder import DecoderSettings
from earmark.recognizer.encoder_catalog import encoder_spec, is_installed, register, weights_path
from earmark.recognizer.model import Model, Wording

FORMAT = "earmark-model"
VERSION = 1
_LARGEST_PART = 500_000_000  # bytes unpacked; a model of a hundred transcribed hours needs a tenth of it
_LARGEST_ENCODER = 3_000_000_000
_ENCODER = "encoder.safetensors"
_DAMAGE = (
    BadZipFile,
    SafetensorError,
    zlib.error,
    EOFError,
    KeyError,
    TypeError,
    ValueError,
    RuntimeError,
    AttributeError,
)


def write_model(model: Model, path: Path, with_encoder: bool = False) -> None:
    description = {
        "format": FORMAT,
        "version": VERSION,
        "encoder": model.encoder,
        "units": model.alphabet.units,
        "orthography": asdict(model.orthography),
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
    parts: dict[str, str | bytes] = {
        "model.json": json.dumps(description, ensure_ascii=False),
        "README.md": _card(model),
    }
    for number, head in enumerate(model.heads):
        # Half precision loses nothing that is measurable, but statistics need their range.
        arrays = {name: array.astype(np.float16) if array.ndim > 1 else array for name, array in head.items()}
        parts[f"head-{number}.safetensors"] = safetensors.numpy.save(arrays)
    for suffix, wording in [("", model.wording), *((f"-{n}", w) for n, w in enumerate(model.half_wordings))]:
        parts[f"letters{suffix}.arpa"] = write_arpa(wording.letters)
        parts[f"words{suffix}.json"] = json.dumps(
            {f.name: getattr(wording.lexicon, f.name) for f in fields(Lexicon)}, ensure_ascii=False
        )
    with atomic_path(path) as partial, ZipFile(partial, "w", strict_timestamps=False) as archive:
        for name, content in parts.items():
            # With no date, one model always gives the same bytes.
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=1)
        if with_encoder and not spec.built_in:
            archive.write(weights_path(spec), _ENCODER)


def read_model(path: Path) -> Model:
    with _opened(path) as archive:
        description = json.loads(_part(archive, "model.json"))
        if description["format"] != FORMAT:
            raise ValueError(description["format"])
        if description["version"] > VERSION:
            raise EarmarkError(f"{path} was saved by a newer Earmark; update Earmark to open it.")
        if (description["heads"], description["half_wordings"]) not in ((2, 0), (2, 2)):
            raise ValueError(description["heads"])
        if "encoder_description" in description:
            register(description["encoder_description"])
        return Model(
            encoder_spec(description["encoder"]).name,
            Orthography.from_json(description["orthography"]),
            Alphabet(tuple(description["units"])),
            tuple(
                _head(archive, number, len(description["units"])) for number in range(description["heads"])
            ),
            _wording(archive, ""),
            tuple(_wording(archive, f"-{number}") for number in range(description["half_wordings"])),
            DecoderSettings(**description["decoder"]),
            Calibration(**{name: tuple(weights) for name, weights in description["calibration"].items()}),
            frozenset(description["taught"]),
            frozenset(description["drafted"]),
            dict(description["facts"]),
        )


def holds_encoder(path: Path) -> bool:
    with _opened(path) as archive:
        return _ENCODER in archive.namelist()


def unpack_encoder(path: Path, folder: Path) -> Path | None:
    """Copy the encoder's weights into `folder`, if the file has them."""
    if not holds_encoder(path):
        return None
    with _opened(path) as archive:
        return Path(archive.extract(_checked(archive, _ENCODER, _LARGEST_ENCODER), folder))


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except OSError as error:
        raise EarmarkError(f"{path} could not be read: {error.strerror or error}.") from error
    except _DAMAGE as error:
        raise EarmarkError(f"{path} is not an Earmark model, or is damaged.") from error


def _head(archive: ZipFile, number: int, units: int) -> dict[str, np.ndarray]:
    arrays = safetensors.numpy.load(_part(archive, f"head-{number}.safetensors"))
    if len(arrays["output"]) != units:
        raise ValueError(units)
    return {name: array.astype(np.float32) for name, array in arrays.items()}


def _wording(archive: ZipFile, suffix: str) -> Wording:
    letters = read_arpa(_part(archive, f"letters{suffix}.arpa").decode(), str(archive.filename))
    return Wording(letters, Lexicon(**json.loads(_part(archive, f"words{suffix}.json"))))


def _part(archive: ZipFile, name: str) -> bytes:
    entry = _checked(archive, name, _LARGEST_PART)
    with archive.open(entry) as part:
        return part.read(entry.file_size)


def _checked(archive: ZipFile, name: str, limit: int) -> ZipInfo:
    """zipfile never yields more than an entry's stated size."""
    entry = archive.getinfo(name)
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError(name)
    if entry.file_size > limit:
        raise EarmarkError(f"{archive.filename} holds a {name} of over {limit // 10**6:,} MB, the limit.")
    return entry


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
