"""Kaldi's lattice archives: text or binary, compact or not, read one lattice at a time."""

import re
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError
from earmark.formats import kaldi_kernels as kernels
from earmark.formats.decoding import Decoding, Reading
from earmark.formats.kaldi_data import read_symbols
from earmark.formats.kaldi_kernels import SOURCE, WORD
from earmark.formats.unpacking import MOST_BYTES, Unpacked, unpacked
from earmark.lattice.graph import Lattice, Scales

ACOUSTIC_SCALE = 0.1  # also right for chain models, whose recipes store scores times ten

_CHUNK = 1 << 20
_HEAD = 4096  # holds a key and an OpenFst header
_BINARY = re.compile(rb"(\S+) (?:\0B)?\xd6\xfd\xb2\x7e")
_HEADER = re.compile(rb"\x06\0\0\0vector.\0\0\0(?:lattice([48])|compactlattice([48])4)(.{40})", re.DOTALL)
_LEAD = re.compile(rb"(?:\xef\xbb\xbf)?\s*")
_BLANK_LINE = re.compile(rb"\n[ \t\r]*\n")
_FAULTS = {
    kernels.BAD_LINE: "it is neither an arc nor a final state",
    kernels.BAD_WEIGHT: "its weight is not two numbers",
    kernels.SYMBOLIC: "its word cannot be read",
}


def read_kaldi_lattices(path: Path, reading: Reading, numbers_will_do: bool = False) -> Iterator[Decoding]:
    """Without `reading.words`, numbered words are an error unless `numbers_will_do`."""
    with unpacked(path) as stream:
        archive = _Archive(stream, reading, numbers_will_do)
        if not archive.has_more():
            raise EarmarkError(f"{path} holds no lattices.")
        while archive.has_more():
            yield archive.read()


class _Archive:
    def __init__(self, stream: Unpacked, reading: Reading, numbers_will_do: bool) -> None:
        self._stream, self._path, self._reading = stream, stream.path, reading
        self._numbers_will_do = numbers_will_do
        self._data, self._at, self._ended, self._line = b"", 0, False, 1
        self._table, self._costs = np.empty((4, 4096), np.int64), np.empty((2, 4096))
        self._spelled = False  # the words are written out, as int2sym.pl leaves them
        self._vocabulary: tuple[tuple[str, ...], NDArray[np.int32]] | None = None

    def has_more(self) -> bool:
        while True:
            if lead := _LEAD.match(self._data, self._at):
                self._line += lead[0].count(b"\n")
                self._at = lead.end()
            if len(self._data) - self._at >= _HEAD or not self._extend():
                return self._at < len(self._data)

    def read(self) -> Decoding:
        binary = _BINARY.match(self._data, self._at, self._at + _HEAD)
        return self._binary(binary) if binary else self._text()

    def _extend(self) -> bool:
        rest = self._data[self._at :]
        if len(rest) > MOST_BYTES:
            raise EarmarkError(f"{self._path} has a lattice of over {MOST_BYTES // 10**6} MB, the limit.")
        more = b"" if self._ended else self._stream.read(max(_CHUNK, len(rest)))
        self._data, self._at, self._ended = rest + more, 0, not more
        return bool(more)

    def _scan(self, kernel: Callable[[], Any]) -> Any:
        """Run a kernel until it has had enough input and enough room."""
        while True:
            result = kernel()
            if result[0] == kernels.FULL:
                size = 2 * self._table.shape[1]
                self._table, self._costs = np.empty((4, size), np.int64), np.empty((2, size))
            elif result[0] == kernels.MORE and not self._ended:
                self._extend()
            else:
                return result

    def _binary(self, opening: re.Match[bytes]) -> Decoding:
        key = opening[1].decode(errors="replace")
        name = f"{self._path}, lattice {key}"
        header = _HEADER.match(self._data, opening.end())
        if not header:
            raise EarmarkError(f"{name}: its header is damaged, or it is another kind of graph.")
        _, flags, _, start, states, _ = struct.unpack("<iiQqqq", header[3])
        if flags & 3 or not (0 <= start < states < MOST_BYTES or (start, states) == (-1, 0)):
            raise EarmarkError(f"{name}: its header is damaged.")
        compact, width = bool(header[2]), int(header[1] or header[2]) // 4
        self._at = header.end()

        def kernel() -> tuple[int, int, int]:
            cells = np.frombuffer(self._data, np.int32, (len(self._data) - self._at) // 4, self._at)
            return kernels.scan_binary(cells, states, width, compact, self._table, self._costs)

        outcome, used, rows = self._scan(kernel)
        if outcome != kernels.DONE:
            raise EarmarkError(f"{name}: it is {'cut short' if outcome == kernels.MORE else 'damaged'}.")
        self._at += 4 * used
        return self._decoding(key, name, rows, start, states, compact, None)

    def _text(self) -> Decoding:
        end = self._data.find(b"\n", self._at, self._at + _HEAD)
        if end < 0 or b"\0" in self._data[self._at : end]:
            raise EarmarkError(
                f"{self._path}, line {self._line}: a lattice should start here, and none does."
            )
        key = self._data[self._at : end].decode(errors="replace").strip()
        self._at = end + 1

        def kernel() -> tuple[int, int, int, bool]:
            data = np.frombuffer(self._data, np.uint8)
            return kernels.scan_text(data, self._at, self._ended, self._table, self._costs)

        outcome, end, rows, compact = self._scan(kernel)
        symbols = None
        if outcome == kernels.SYMBOLIC and self._vocabulary is None:
            self._spelled = True
        if self._spelled and (rows or outcome != kernels.DONE):
            end, data, symbols = self._respelled()
            outcome, _, rows, compact = self._scan(
                lambda: kernels.scan_text(data, 0, True, self._table, self._costs)
            )
        if outcome != kernels.DONE:
            raise EarmarkError(f"{self._path}, line {self._line + 1 + rows}: {_FAULTS[outcome]}.")
        name = f"{self._path}, line {self._line}: lattice {key}"
        self._at, self._line = end, self._line + rows + 2
        ends = self._table[:2, :rows]
        states = int(ends.max(initial=-1)) + 1
        if states > 2 * rows:  # memory follows the arcs, however large the states' own numbers are
            used = np.unique(ends[ends >= 0])
            ends[ends >= 0], states = np.searchsorted(used, ends[ends >= 0]), len(used)
        return self._decoding(key, name, rows, int(self._table[SOURCE, 0]), states, compact, symbols)

    def _respelled(self) -> tuple[int, NDArray[np.uint8], list[str]]:
        """Where this lattice ends, its lines with numbers for words, and the words."""
        while not (blank := _BLANK_LINE.search(self._data, self._at)) and self._extend():
            pass
        end = blank.end() if blank else len(self._data)
        numbers = {b"<eps>": 0}
        lines = [line.split() for line in self._data[self._at : end].split(b"\n")]
        for fields in lines:
            if len(fields) > 2:
                at = 3 if len(fields) > 4 or (len(fields) == 4 and b"," not in fields[3]) else 2
                fields[at] = b"%d" % numbers.setdefault(fields[at], len(numbers))
        data = np.frombuffer(b"\n".join(map(b" ".join, lines)), np.uint8)
        return end, data, [symbol.decode(errors="replace") for symbol in numbers]

    def _decoding(
        self, key: str, name: str, rows: int, start: int, final: int, compact: bool, symbols: list[str] | None
    ) -> Decoding:
        scales = Scales(self._reading.acoustic_scale or ACOUSTIC_SCALE)
        if not final:  # Kaldi's way to say that decoding failed
            return Decoding(key, Lattice.from_arcs([""], [], [], [], [], [], start=0, final=0), scales, 0)
        table, costs = self._table, self._costs
        frames = kernels.frames_at(table, rows, start, final)
        source, target = table[:WORD, :rows]
        arcs = int(np.count_nonzero(target != final))
        if not compact:
            kernels.join_frames(table, costs, rows, start, final)
        words, places = self._words(table[WORD, :rows], symbols, name)
        language, acoustic = -costs[:, :rows]
        times = frames * self._reading.frame_shift if frames[final] > 0 else None
        lattice = Lattice.from_arcs(
            words,
            source,
            target,
            places,
            acoustic,
            language,
            start=start,
            final=final,
            times=times,
            name=name,
        )
        return Decoding(key, lattice, scales, arcs)

    def _words(
        self, word: NDArray[np.int64], symbols: list[str] | None, name: str
    ) -> tuple[tuple[str, ...], NDArray[np.int32]]:
        reading = self._reading
        if symbols is None and not reading.words:
            if not self._numbers_will_do and word.any():
                raise EarmarkError(
                    f"{self._path} has numbers for words: put its words.txt beside it, or name it."
                )
            used, word = np.unique(word, return_inverse=True)
            symbols = [str(number or "") for number in used.tolist()]
        if symbols is not None:
            words, places = reading.numbered(symbols)
            return words, np.array(places, np.int32)[word]
        if self._vocabulary is None and reading.words:
            table = {**read_symbols(reading.words), 0: ""}
            words, places = reading.numbered(list(table.values()))
            self._vocabulary = words, np.full(max(table) + 2, -1, np.int32)
            self._vocabulary[1][list(table)] = places
        assert self._vocabulary
        found = self._vocabulary[1].take(word.view(np.uint64).clip(max=1 << 40).view(np.int64), mode="clip")
        if found.min(initial=0) < 0:
            raise EarmarkError(f"{name} has word {word[found.argmin()]}, which is not in {reading.words}.")
        return self._vocabulary[0], found
