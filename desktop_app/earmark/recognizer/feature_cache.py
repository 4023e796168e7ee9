"""Encoder output kept on disk as int8, so that each utterance is encoded once.

Every writer appends to a shard and an index of its own, so processes need no lock. An index entry has a
fixed size and is written after its data. Entries and data carry checksums: whatever a crash, a full disk
or a bad sector spoils is simply missing, and is encoded again.
"""

import hashlib
import secrets
import struct
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import NamedTuple, Self

import numpy as np

from earmark.errors import EarmarkError
from earmark.seal import sealed

_VERSION = b"1"  # change it if an encoder's output changes by more than rounding: all is then encoded again
_SHARD_BYTES = 1 << 28  # far below the 4 GB that a FAT32 stick allows
_FIELDS = struct.Struct("<16sQIII")  # key digest, offset, frames, width, checksum of the data
_ENTRY_BYTES = _FIELDS.size + 4  # and their own checksum
_SCALE = np.dtype("<f2")


@dataclass(frozen=True, eq=False)
class Features:
    values: np.ndarray  # int8 (frames, width)
    scales: np.ndarray  # float16 (width,)

    @classmethod
    def of(cls, array: np.ndarray) -> Self:
        """Quantise a float (frames, width) array."""
        limits = np.finfo(_SCALE)
        scales = (np.abs(array).max(axis=0, initial=0) / 127).clip(limits.tiny, limits.max).astype(_SCALE)
        return cls(
            np.rint(array / scales.astype(np.float32)).clip(-127, 127).astype(np.int8, order="C"), scales
        )

    @property
    def frames(self) -> int:
        return len(self.values)

    def dense(self) -> np.ndarray:
        """Float32 (frames, width)."""
        return self.values * self.scales.astype(np.float32)


class Shelved(Features):
    """Features whose values stay on the disk, for when many hours of them are learned from at once."""

    _frames: int
    _cache: "FeatureCache"
    _key: str

    def __init__(self, features: Features, cache: "FeatureCache", key: str) -> None:
        vars(self).update(scales=features.scales.copy(), _frames=features.frames, _cache=cache, _key=key)

    @property
    def frames(self) -> int:
        return self._frames

    @property
    def values(self) -> np.ndarray:
        if features := self._cache.get(self._key):
            return features.values
        raise EarmarkError(f"The cache in {self._cache.folder} was deleted while in use; nothing is lost.")


class _Entry(NamedTuple):
    shard: str
    place: int  # of this entry in the index
    offset: int
    frames: int
    width: int
    checksum: int

    @property
    def size(self) -> int:
        return (self.frames + _SCALE.itemsize) * self.width


class FeatureCache:
    """One encoder's features, by any key. Threads may `get` side by side; all else is for one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._entries: dict[bytes, list[_Entry]] = {}  # two writers may both have stored a key
        self._seen: dict[str, tuple[int, int]] = {}  # shard -> bytes of its index and data when last read
        self._reading = Lock()
        self._own = ""
        self._own_sizes = (0, 0)

    def missing(self, keys: Iterable[str]) -> list[str]:
        """The keys that are not stored, in order, each once."""
        self._refresh()
        return [key for key in dict.fromkeys(keys) if not self._entries.get(_digest(key))]

    def get(self, key: str) -> Features | None:
        digest = _digest(key)
        with self._reading:
            features = self._read(digest)
            if features is None:
                self._refresh()
                features = self._read(digest)
        return features

    def put(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Store float (frames, width) arrays. A key always stands for the same features."""
        try:
            for key, array in arrays.items():
                self._append(_digest(key), Features.of(array))
        except OSError as error:
            raise EarmarkError(
                f"The cache in {self.folder} could not be written: {error.strerror or error}."
            ) from error

    def _append(self, digest: bytes, features: Features) -> None:
        if not self._own or self._sizes(self._own) != self._own_sizes or self._own_sizes[1] >= _SHARD_BYTES:
            self._start_shard()
        index_bytes, offset = self._own_sizes
        data = features.scales.tobytes() + features.values.tobytes()
        fields = _FIELDS.pack(digest, offset, *features.values.shape, zlib.crc32(data))
        with self._data_path(self._own).open("ab") as file:
            file.write(data)
        with self._index_path(self._own).open("ab") as file:
            file.write(sealed(fields))
        self._own_sizes = (index_bytes + _ENTRY_BYTES, offset + len(data))

    def _start_shard(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        for data in self.folder.glob("*.shard"):
            if not self._index_path(data.stem).exists():  # nothing can be found in it any more
                with suppress(OSError):
                    data.unlink()
        self._own, self._own_sizes = secrets.token_hex(8), (0, 0)
        self._index_path(self._own).touch()

    def _read(self, digest: bytes) -> Features | None:
        entries = self._entries.get(digest, [])
        while entries:
            entry = entries[-1]
            data = bytearray(entry.size)
            with suppress(OSError), self._data_path(entry.shard).open("rb") as file:
                file.seek(entry.offset)
                if file.readinto(data) == entry.size and zlib.crc32(data) == entry.checksum:
                    scales = np.frombuffer(data, _SCALE, entry.width)
                    values = np.frombuffer(data, np.int8, offset=scales.nbytes)
                    return Features(values.reshape(entry.frames, entry.width), scales)
            self._strike_out(entries.pop())
        return None

    def _strike_out(self, entry: _Entry) -> None:
        """Tell later readers that the data is damaged."""
        with suppress(OSError), self._index_path(entry.shard).open("r+b") as file:
            file.seek(entry.place)
            file.write(bytes(_ENTRY_BYTES))

    def _refresh(self) -> None:
        """Take in what any process has added, and start afresh if a file shrank or went."""
        sizes = {index.stem: self._sizes(index.stem) for index in self.folder.glob("*.index")}
        for shard, before in self._seen.items():
            if any(now < then for now, then in zip(sizes.get(shard, (0, 0)), before, strict=True)):
                self._entries, self._seen = {}, {}
                break
        for shard, (index_bytes, data_bytes) in sizes.items():
            start = self._seen.get(shard, (0, 0))[0]
            end = index_bytes - index_bytes % _ENTRY_BYTES
            if end > start:
                with suppress(OSError), self._index_path(shard).open("rb") as file:
                    file.seek(start)
                    self._add_entries(shard, start, file.read(end - start), data_bytes)
                    self._seen[shard] = (end, data_bytes)

    def _add_entries(self, shard: str, start: int, index: bytes, data_bytes: int) -> None:
        for place in range(0, len(index), _ENTRY_BYTES):
            fields = index[place : place + _FIELDS.size]
            if index[place : place + _ENTRY_BYTES] == sealed(fields):
                digest, *numbers = _FIELDS.unpack(fields)
                entry = _Entry(shard, start + place, *numbers)
                if entry.offset + entry.size <= data_bytes:
                    self._entries.setdefault(digest, []).append(entry)

    def _sizes(self, shard: str) -> tuple[int, int]:
        # The index first: the data of every entry in it is then within the second size.
        return _file_size(self._index_path(shard)), _file_size(self._data_path(shard))

    def _index_path(self, shard: str) -> Path:
        return self.folder / f"{shard}.index"

    def _data_path(self, shard: str) -> Path:
        return self.folder / f"{shard}.shard"


def _digest(key: str) -> bytes:
    return hashlib.blake2b(key.encode(errors="surrogatepass"), digest_size=16, salt=_VERSION).digest()


def _file_size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0
