"""The zip that holds any kind of model. Nothing in it is run."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from earmark.atomic import atomic_path
from earmark.errors import EarmarkError

SPEECH = "earmark-model"
LABELS = "earmark-labels"
VERSIONS = {SPEECH: 1, LABELS: 1}
_USES = {SPEECH: "transcribes speech", LABELS: "gives labels"}
_LARGEST_PART = 500_000_000  # bytes unpacked; a model of a hundred transcribed hours needs a tenth of it
_MOST_RATIO, _SMALL_PART = 200, 20_000_000  # of a larger part to the whole file; models shrink by half
_DAMAGE = (
    ArithmeticError,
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


def write_archive(
    path: Path, kind: str, description: Mapping[str, Any], parts: Mapping[str, str | bytes | Path]
) -> None:
    """A part that is a path is copied in as it is."""
    head = json.dumps({"format": kind, "version": VERSIONS[kind], **description}, ensure_ascii=False)
    with atomic_path(path) as partial, ZipFile(partial, "w", strict_timestamps=False) as archive:
        for name, content in {"model.json": head, **parts}.items():
            if isinstance(content, Path):
                archive.write(content, name)
            else:  # with no date, one model always gives the same bytes
                archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=1)


@contextmanager
def opened(path: Path) -> Iterator[ZipFile]:
    """Whatever goes wrong inside the block is put down to the file."""
    try:
        with ZipFile(path) as archive:
            yield archive
    except OSError as error:
        raise EarmarkError(f"{path} could not be read: {error.strerror or error}.") from error
    except _DAMAGE as error:
        raise EarmarkError(f"{path} is not an Earmark model, or is damaged.") from error


def kind_of(path: Path) -> str:
    with opened(path) as archive:
        return str(json.loads(part(archive, "model.json"))["format"])


def description_of(archive: ZipFile, kind: str) -> dict[str, Any]:
    description = json.loads(part(archive, "model.json"))
    if (found := description["format"]) != kind:
        raise EarmarkError(f"{archive.filename} is a model that {_USES[found]}, not one that {_USES[kind]}.")
    if description["version"] > VERSIONS[kind]:
        raise EarmarkError(f"{archive.filename} was saved by a newer Earmark; update Earmark to open it.")
    return description


def part(archive: ZipFile, name: str) -> bytes:
    entry = checked(archive, name, _LARGEST_PART)
    if entry.file_size > max(_SMALL_PART, _MOST_RATIO * Path(archive.filename or "").stat().st_size):
        raise EarmarkError(f"{archive.filename} unpacks to over {_MOST_RATIO} times its size, the limit.")
    with archive.open(entry) as content:
        return content.read(entry.file_size)


def arrays_in(archive: ZipFile, name: str) -> dict[str, np.ndarray]:
    """No trained weight comes near the bounds, below which running the model cannot overflow."""
    arrays = safetensors.numpy.load(part(archive, name))
    for key, array in arrays.items():
        largest = np.float64(np.finfo(np.float16).max if array.ndim > 1 else 1e9)
        if array.dtype.kind == "f" and not np.abs(array).max(initial=0) <= largest:
            raise ValueError(key)
    return arrays


def checked(archive: ZipFile, name: str, limit: int) -> ZipInfo:
    """zipfile never yields more than an entry's stated size."""
    entry = archive.getinfo(name)
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError(name)
    if entry.file_size > limit:
        raise EarmarkError(f"{archive.filename} holds a {name} of over {limit // 10**6:,} MB, the limit.")
    return entry
