"""Reading single tensors from a safetensors file, on disk or on the hub, by their byte ranges."""

import json
import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.recognizer.encoder_description import plain_name

_NUMBER_BYTES = {"F16": 2, "BF16": 2, "F32": 4}
_LONGEST_HEADER = 1 << 24
_CHUNK_BYTES = 1 << 16  # small, so that Stop answers soon on a slow line
_TIMEOUT_SECONDS = 15
_ATTEMPTS = 3  # for each stretch of a download that brings no new bytes
_HEADERS = {"Accept-Encoding": "identity", "User-Agent": "earmark"}
_OFFLINE = "could not start: connect to the internet, or take the encoder from a folder"

ReadRange = Callable[[int, int], Generator[bytes, None, None]]  # (first byte, count) -> chunks


class WrongFileError(Exception):
    """The bytes are not this encoder's weights. The message completes a sentence about their source."""


@dataclass(frozen=True)
class Place:
    first: int  # byte in the file
    shape: tuple[int, ...]
    dtype: str

    @property
    def count(self) -> int:
        return math.prod(self.shape) * _NUMBER_BYTES[self.dtype]

    def tensor(self, data: bytes | bytearray) -> np.ndarray:
        """As float16, which is as fine as the arithmetic that the encoders run in."""
        if len(data) != self.count:
            raise WrongFileError("is cut short")
        if self.dtype == "BF16":
            numbers = (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32)
        else:
            numbers = np.frombuffer(data, f"<f{_NUMBER_BYTES[self.dtype]}")
        with np.errstate(over="ignore", invalid="ignore"):
            tensor = numbers.astype("<f2").reshape(self.shape)
        if not np.isfinite(tensor).all():
            raise WrongFileError("is damaged, or holds numbers that are too large")
        return tensor


def places_in(read: ReadRange) -> dict[str, Place]:
    """The file's floating-point tensors, by plain name. Empty if its header makes no sense."""
    length = int.from_bytes(b"".join(read(0, 8)), "little")
    if not 0 < length <= _LONGEST_HEADER:
        raise WrongFileError("is not a safetensors file")
    try:
        return {
            plain_name(name): Place(
                8 + length + int(entry["data_offsets"][0]), tuple(map(int, entry["shape"])), entry["dtype"]
            )
            for name, entry in json.loads(b"".join(read(8, length))).items()
            if name != "__metadata__" and entry["dtype"] in _NUMBER_BYTES
        }
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError):
        return {}


def look_up(url: str) -> tuple[str, int] | None:
    """A file's revision and size, or None if the hub does not offer it."""
    from huggingface_hub import get_session
    from huggingface_hub.errors import OfflineModeIsEnabled
    from huggingface_hub.utils import httpx

    try:
        response = get_session().head(url, headers=_HEADERS, timeout=_TIMEOUT_SECONDS, follow_redirects=True)
    except (httpx.HTTPError, OfflineModeIsEnabled) as error:
        raise WrongFileError(_OFFLINE) from error
    if response.status_code in (401, 403, 404):
        return None
    if not response.is_success:
        raise WrongFileError(f"failed because the server answered {response.status_code}")
    first = (*response.history, response)[0]
    return first.headers.get("x-repo-commit", ""), int(response.headers.get("content-length", 0))


def read_file(path: Path, first: int, count: int) -> Generator[bytes, None, None]:
    try:
        with path.open("rb") as file:
            file.seek(first)
            while chunk := file.read(min(count, 16 * _CHUNK_BYTES)):
                count -= len(chunk)
                yield chunk
    except OSError as error:
        raise WrongFileError(f"could not be read: {error.strerror or error}") from error


def read_url(url: str, first: int, count: int) -> Generator[bytes, None, None]:
    """A dropped connection is taken up again from the byte where it broke."""
    from huggingface_hub import get_session
    from huggingface_hub.errors import OfflineModeIsEnabled
    from huggingface_hub.utils import httpx

    end = first + count
    failures = 0
    while first < end:
        if failures == _ATTEMPTS:
            raise WrongFileError("failed because the connection keeps breaking: try again later")
        failures += 1
        headers = _HEADERS | {"Range": f"bytes={first}-{end - 1}"}
        try:
            with get_session().stream("GET", url, headers=headers, timeout=_TIMEOUT_SECONDS) as response:
                if response.status_code != httpx.codes.PARTIAL_CONTENT:
                    raise WrongFileError(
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
                raise WrongFileError(_OFFLINE) from error
