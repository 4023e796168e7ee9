"""Reading a speech toolkit's files, which may be compressed, within limits."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from math import isfinite
from pathlib import Path
from typing import BinaryIO

from earmark.audio.spans import LATEST_SECONDS
from earmark.errors import EarmarkError
from earmark.formats.lattices import GZIP_MAGIC
from earmark.formats.text_file import read_text, text_of

MOST_BYTES = 256_000_000  # of one lattice, or of a compressed text file
_MOST_RATIO = 200  # lattices shrink about tenfold
_LARGEST = 1e100  # a score times its scales must stay finite


class Unpacked:
    """A file's bytes, through gzip if it is compressed."""

    def __init__(self, path: Path, raw: BinaryIO) -> None:
        self.path = path
        self.compressed = raw.read(2) == GZIP_MAGIC
        raw.seek(0)
        self._stream = gzip.GzipFile(fileobj=raw) if self.compressed else raw
        self._allowed = max(_MOST_RATIO * path.stat().st_size, 20_000_000)

    def read(self, size: int) -> bytes:
        try:
            data = self._stream.read(min(size, self._allowed + 1))
        except EOFError as error:
            raise EarmarkError(f"{self.path} is cut short: its compressed data ends early.") from error
        except (gzip.BadGzipFile, zlib.error) as error:
            raise EarmarkError(f"{self.path} is damaged: its compressed data cannot be unpacked.") from error
        self._allowed -= len(data)
        if self._allowed < 0:
            raise EarmarkError(
                f"{self.path} unpacks to over {_MOST_RATIO} times its size, which is the limit."
            )
        return data


@contextmanager
def unpacked(path: Path) -> Iterator[Unpacked]:
    try:
        with path.open("rb") as raw:
            yield Unpacked(path, raw)
    except OSError as error:
        raise EarmarkError(f"{path} could not be read: {error.strerror or error}.") from error


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, of a text file that may be compressed."""
    with unpacked(path) as stream:
        data = stream.read(MOST_BYTES + 1) if stream.compressed else None
    if data is not None and len(data) > MOST_BYTES:
        raise EarmarkError(f"{path} is too large: the limit is {MOST_BYTES // 10**6} MB unpacked.")
    text = read_text(path) if data is None else text_of(data, path)
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line := line.strip():
            yield number, line


def number_in(text: str, what: str) -> float:
    """Raises ValueError with a phrase for the user."""
    try:
        number = float(text)
    except ValueError:
        number = float("nan")
    if not abs(number) < _LARGEST:
        fault = "is too large" if isfinite(number) else "is not a number"
        raise ValueError(f"{what} is {text[:40] or 'empty'}, which {fault}")
    return number


def seconds_in(text: str, what: str) -> float:
    seconds = number_in(text, what)
    if abs(seconds) > LATEST_SECONDS:
        raise ValueError(f"{what} is {text[:40]}, which is past the limit of {LATEST_SECONDS:,} s")
    return seconds


def span_in(start: str, duration: str) -> tuple[float, float]:
    """The start and the end."""
    opening, length = seconds_in(start, "the start"), seconds_in(duration, "the duration")
    if length < 0:
        raise ValueError("the duration is negative")
    return opening, opening + length
