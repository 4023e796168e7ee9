"""Installing an encoder's weights, from the hub or from a folder.

Earmark runs only a model's first layers, so it reads just those byte ranges of the safetensors file.
"""

import hashlib
import json
import math
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from earmark.atomic import atomic_path
from earmark.errors import EarmarkError
from earmark.progress import Job, Progress
from earmark.recognizer.encoder_catalog import EncoderSpec, weights_path

_HUB_FILE = "model.safetensors"
_DTYPES: dict[str, np.dtype] = {"F16": np.dtype("<f2"), "F32": np.dtype("<f4")}
_LONGEST_HEADER = 1 << 24
_CHUNK_BYTES = 1 << 16  # small, so that Stop answers soon on a slow line
_TIMEOUT_SECONDS = 15
_ATTEMPTS = 3  # for each stretch of a download that brings no new bytes

ReadRange = Callable[[int, int], Generator[bytes, None, None]]  # (first byte, count) -> chunks


class _WrongFileError(Exception):
    """The bytes are not this encoder's weights. The message completes a sentence about their source."""


def download(spec: EncoderSpec) -> Job[None]:
    """Fetch the encoder from the hub. No token and nothing about the user or the computer is sent."""
    if not spec.repository:
        return
    from huggingface_hub import hf_hub_url  # slow to import, and rarely needed

    url = hf_hub_url(spec.repository, _HUB_FILE, revision=spec.revision)
    try:
        yield from _install(spec, partial(_read_url, url), f"Downloading {spec.title}")
    except _WrongFileError as error:
        raise EarmarkError(f"The download of {spec.title} from {spec.repository} {error}.") from error


def install_from(spec: EncoderSpec, path: Path) -> Job[None]:
    """Take the encoder from the hub's file or from Earmark's own, or from a folder that holds either."""
    if not spec.repository:
        return
    fault = EarmarkError(f"{path} holds neither {weights_path(spec).name} nor the hub's {_HUB_FILE}.")
    for file in _candidates(path):
        try:
            yield from _install(spec, partial(_read_file, file), f"Copying {spec.title}")
        except _WrongFileError as error:
            fault = EarmarkError(f"{file} {error}.")
        else:
            return
    raise fault


def _candidates(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Deep enough for a hub cache, and not so deep that picking a whole drive searches all of it.
    return [file for depth in range(4) for file in sorted(path.glob("*/" * depth + "[!.]*.safetensors"))]


def _install(spec: EncoderSpec, read: ReadRange, stage: str) -> Job[None]:
    yield Progress(stage)
    places = _locate(spec, read)
    total = sum(count for _, count, _ in places.values())
    done = 0
    tensors = {}
    checksum = hashlib.sha256()
    with atomic_path(weights_path(spec)) as partial_file:
        partial_file.touch()  # a folder that cannot be written is found before the wait
        for name, shape in sorted(spec.tensor_shapes().items()):
            first, count, dtype = places[name]
            data = bytearray()
            with closing(read(first, count)) as chunks:
                for chunk in chunks:
                    data += chunk
                    yield Progress(stage, done + len(data), total)
            if len(data) != count:
                raise _WrongFileError("is cut short")
            done += count
            # Whisper was trained in float16, so the hub's float32 holds nothing more.
            with np.errstate(over="ignore", invalid="ignore"):
                tensors[name] = np.frombuffer(data, dtype).astype("<f2").reshape(shape)
            checksum.update(tensors[name].data)
        if checksum.hexdigest() != spec.checksum:
            raise _WrongFileError(f"is damaged, or is a retrained version of {spec.title}")
        partial_file.write_bytes(save(tensors))


def _locate(spec: EncoderSpec, read: ReadRange) -> dict[str, tuple[int, int, np.dtype]]:
    """Each needed tensor's first byte, byte count and type."""
    length = int.from_bytes(b"".join(read(0, 8)), "little")
    if not 0 < length <= _LONGEST_HEADER:
        raise _WrongFileError("is not a safetensors file")
    places = {}
    try:
        header = json.loads(b"".join(read(8, length)))
        for name, shape in spec.tensor_shapes().items():
            entry = header[name]
            if tuple(entry["shape"]) != shape:
                raise ValueError(name)
            dtype = _DTYPES[entry["dtype"]]
            places[name] = (
                8 + length + int(entry["data_offsets"][0]),
                math.prod(shape) * dtype.itemsize,
                dtype,
            )
    except (LookupError, TypeError, ValueError) as error:
        raise _WrongFileError(f"does not hold the weights of {spec.title}") from error
    return places


def _read_file(path: Path, first: int, count: int) -> Generator[bytes, None, None]:
    try:
        with path.open("rb") as file:
            file.seek(first)
            while chunk := file.read(min(count, 16 * _CHUNK_BYTES)):
                count -= len(chunk)
                yield chunk
    except OSError as error:
        raise _WrongFileError(f"could not be read: {error.strerror or error}") from error


def _read_url(url: str, first: int, count: int) -> Generator[bytes, None, None]:
    """A dropped connection is taken up again from the byte where it broke."""
    from huggingface_hub import get_session
    from huggingface_hub.errors import OfflineModeIsEnabled
    from huggingface_hub.utils import httpx

    end = first + count
    failures = 0
    while first < end:
        if failures == _ATTEMPTS:
            raise _WrongFileError("failed because the connection keeps breaking: try again later")
        failures += 1
        headers = {
            "Range": f"bytes={first}-{end - 1}",
            "Accept-Encoding": "identity",
            "User-Agent": "earmark",
        }
        try:
            with get_session().stream("GET", url, headers=headers, timeout=_TIMEOUT_SECONDS) as response:
                if response.status_code != httpx.codes.PARTIAL_CONTENT:
                    raise _WrongFileError(
                        f"failed because the server answered {response.status_code} instead of sending it"
                    )
                for chunk in response.iter_bytes(_CHUNK_BYTES):
                    yield chunk[: end - first]
                    first += len(chunk)
                    failures = 0
                    if first > end:
                        return
        except (httpx.HTTPError, OfflineModeIsEnabled) as error:
            if first == 0 or isinstance(error, OfflineModeIsEnabled):
                raise _WrongFileError(
                    "could not start: connect to the internet, or take the encoder from a folder"
                ) from error
