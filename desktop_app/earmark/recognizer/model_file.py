"""The model file: one zip of JSON, safetensors, ARPA and a model card. Nothing in it is run or unpacked."""

import json
import zlib
from dataclasses import asdict
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import safetensors.numpy
from safetensors import SafetensorError

from earmark import __version__
from earmark.atomic import atomic_path
from earmark.corpus.orthography import Orthography
from earmark.errors import EarmarkError
from earmark.formats.arpa import read_arpa, write_arpa
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.decoder import DecoderSettings
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.model import Model

FORMAT = "earmark-model"
VERSION = 1
_LARGEST_PART = 500_000_000  # bytes unpacked; a model of a hundred transcribed hours needs a tenth of it
_DAMAGE = (BadZipFile, SafetensorError, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError)


def write_model(model: Model, path: Path) -> None:
    description = {
        "format": FORMAT,
        "version": VERSION,
        "encoder": model.encoder,
        "units": model.alphabet.units,
        "orthography": asdict(model.orthography),
        "decoder": asdict(model.settings),
        "facts": model.facts,
    }
    with atomic_path(path) as partial, ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("model.json", json.dumps(description, ensure_ascii=False, indent=1))
        archive.writestr("head.safetensors", safetensors.numpy.save(model.head))
        archive.writestr("letters.arpa", write_arpa(model.letters))
        archive.writestr("README.md", _card(model))


def read_model(path: Path) -> Model:
    try:
        with ZipFile(path) as archive:
            description = json.loads(_part(archive, "model.json"))
            if description["format"] != FORMAT:
                raise ValueError(description["format"])
            if description["version"] > VERSION:
                raise EarmarkError(f"{path} was saved by a newer Earmark; update Earmark to open it.")
            return Model(
                encoder_spec(description["encoder"]).name,
                Orthography.from_json(description["orthography"]),
                Alphabet(tuple(description["units"])),
                safetensors.numpy.load(_part(archive, "head.safetensors")),
                read_arpa(_part(archive, "letters.arpa").decode(), str(path)),
                DecoderSettings(**description["decoder"]),
                description["facts"],
            )
    except OSError as error:
        raise EarmarkError(f"{path} could not be read: {error.strerror or error}.") from error
    except _DAMAGE as error:
        raise EarmarkError(f"{path} is not an Earmark model, or is damaged.") from error


def _part(archive: ZipFile, name: str) -> bytes:
    size = archive.getinfo(name).file_size
    if size > _LARGEST_PART:
        raise EarmarkError(
            f"{archive.filename} holds a {name} of over {_LARGEST_PART // 10**6} MB, the limit."
        )
    with archive.open(name) as part:
        return part.read(size)


def _card(model: Model) -> str:
    spec = encoder_spec(model.encoder)
    facts = "".join(f"- {name.capitalize()}: {value}\n" for name, value in model.facts.items())
    return f"""# An Earmark speech model

Made with Earmark {__version__}. To use it: `earmark transcribe THIS_FILE recording.wav`.

- Encoder: {spec.title} ({spec.repository or "built in"})
- Alphabet: {" ".join(model.alphabet.units[2:])}

## What it learned from

{facts}
It knows those speakers and that kind of speech best. What it writes is a draft until a person has checked it.

## Before you pass it on

It holds wording from the transcripts that it learned from, though none of their audio.
"""
