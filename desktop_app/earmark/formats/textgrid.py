"""Praat's TextGrid: read as long, short, chronological or binary, and written as long text."""

import math
import re
import struct
from collections.abc import Iterator
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.formats.annotations import Annotation, Document, Tier, Timing, file_bytes, legible
from earmark.formats.text_file import read_text

_BINARY = b"ooBinaryFile"
_CHRONOLOGICAL = "Praat chronological TextGrid text file"
_CLASSES = {"IntervalTier": Timing.PARTITION, "TextTier": Timing.POINTS}
# Only texts, numbers and flags count. Labels, indexes in brackets and comments are there for people.
_TOKEN = re.compile(
    r'"(?P<text>(?:[^"]++|"")*+)"|(?P<number>[-+.\d][^\s"!]*)|<(?P<flag>\w+)>|(?P<open>")'
    r'|!.*|\[[^\[\]\n"]*\]|[^\s"=\[<]+'
)


class _Text:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._text = re.sub(r"\r+\n?", "\n", read_text(path))
        self._tokens = (token for token in _TOKEN.finditer(self._text) if token.lastgroup)
        self._next = next(self._tokens, None)
        self._at = 0

    def more(self) -> bool:
        return self._next is not None

    def text(self) -> str:
        return self._take("text").replace('""', '"')

    word = text

    def flag(self) -> bool:
        return self._take("flag") == "exists"

    def time(self) -> float:
        value = self._take("number")
        try:
            return _finite(float(value.replace(",", ".")))
        except ValueError:
            raise self.damage(f"{value[:40]} is not a number") from None

    def count(self) -> int:
        return int(self.time())

    def damage(self, cause: str) -> EarmarkError:
        line = self._text.count("\n", 0, self._at) + 1
        return EarmarkError(f"{self._path}, line {line}: {cause}.")

    def _take(self, kind: str) -> str:
        token, self._next = self._next, next(self._tokens, None)
        if token is None:
            raise self.damage("the TextGrid ends too soon")
        self._at = token.start()
        if token.lastgroup != kind:
            raise self.damage(f"a {kind} should come here, so a quotation mark or a count is wrong")
        return token[kind]


class _Binary:
    def __init__(self, path: Path, data: bytes) -> None:
        self._path, self._data, self._at = path, data, len(_BINARY)

    def more(self) -> bool:
        return self._at < len(self._data)

    def word(self) -> str:
        return self._take(self._take(1)[0]).decode("latin-1")

    def text(self) -> str:
        length = int.from_bytes(self._take(2))
        if length != 0xFFFF:
            return self._take(length).decode("latin-1")
        units = bytearray()
        for _ in range(int.from_bytes(self._take(2))):  # it counts characters, and some take two units
            units += self._take(2)
            units += self._take(2 if 0xD8 <= units[-2] < 0xDC else 0)
        return units.decode("utf-16-be", "replace")

    def flag(self) -> bool:
        return bool(self._take(1)[0])

    def time(self) -> float:
        try:
            return _finite(struct.unpack(">d", self._take(8))[0])
        except ValueError:
            raise self.damage("a time is not a number") from None

    def count(self) -> int:
        return int.from_bytes(self._take(4))

    def damage(self, cause: str) -> EarmarkError:
        return EarmarkError(f"{self._path}, byte {self._at}: {cause}.")

    def _take(self, size: int) -> bytes:
        if self._at + size > len(self._data):
            raise self.damage("the TextGrid ends too soon")
        self._at += size
        return self._data[self._at - size : self._at]


def read_textgrid(path: Path) -> Document:
    data = file_bytes(path)
    source = _Binary(path, data) if data.startswith(_BINARY) else _Text(path)
    try:
        kind = source.word()
        kind = source.word() if kind.startswith("ooTextFile") else kind
    except EarmarkError:
        kind = ""
    if kind.split()[:1] != ["TextGrid"] and kind != _CHRONOLOGICAL:
        raise EarmarkError(f"{path} is not a TextGrid: it does not start as Praat's files do.")
    extent = source.time(), source.time()
    chronological = kind == _CHRONOLOGICAL
    tiers: list[tuple[Tier, list[Annotation]]] = []
    for _ in range(source.count() if chronological or source.flag() else 0):
        timing = _CLASSES.get(source.word())
        if not timing:
            raise source.damage("the tier holds neither intervals nor points")
        members: list[Annotation] = []
        tiers.append((Tier(source.text(), members, timing), members))
        extent = min(extent[0], source.time()), max(extent[1], source.time())
        for _ in range(0 if chronological else source.count()):
            members.append(_entry(source, timing, f"{len(tiers)}.{len(members)}"))
    while source.more():
        number = source.count() if chronological else 0
        if not 1 <= number <= len(tiers):
            raise source.damage("more follows than the TextGrid's counts allow for")
        tier, members = tiers[number - 1]
        members.append(_entry(source, tier.timing, f"{number}.{len(members)}"))
    return Document("textgrid", [tier for tier, _ in tiers], extent=extent)


def textgrid_text(document: Document) -> str:
    """Gaps become blank intervals, and every tier grows to the grid's extent, as Praat needs."""
    start = min([document.extent[0], *(one.start for tier in document.tiers for one in tier.annotations)])
    end = max([document.extent[1], *(one.end for tier in document.tiers for one in tier.annotations)])
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", f"xmin = {start}", f"xmax = {end}"]
    lines += ["tiers? <exists>", f"size = {len(document.tiers)}", "item []:"]
    for number, tier in enumerate(document.tiers, 1):
        lines += [f"    item [{number}]:", *(f"        {line}" for line in _tier_lines(tier, start, end))]
    return "\n".join([*lines, ""])


def _tier_lines(tier: Tier, start: float, end: float) -> Iterator[str]:
    points = tier.timing == Timing.POINTS
    members = sorted(tier.annotations, key=lambda one: one.start)
    members = members if points else list(_gapless(members, start, end))
    kind, plural = ("TextTier", "points") if points else ("IntervalTier", "intervals")
    yield from (f'class = "{kind}"', f"name = {_quoted(tier.name)}", f"xmin = {start}", f"xmax = {end}")
    yield f"{plural}: size = {len(members)}"
    for number, one in enumerate(members, 1):
        yield f"{plural} [{number}]:"
        if points:
            yield from (f"    number = {one.start}", f"    mark = {_quoted(one.text)}")
        else:
            yield from (f"    xmin = {one.start}", f"    xmax = {one.end}", f"    text = {_quoted(one.text)}")


def _gapless(members: list[Annotation], reached: float, end: float) -> Iterator[Annotation]:
    for one in members:
        if one.start > reached:
            yield Annotation("", reached, one.start)
        yield one
        reached = max(reached, one.end)
    if reached < end:
        yield Annotation("", reached, end)


def _quoted(text: str) -> str:
    return '"' + legible(text).replace('"', '""') + '"'


def _entry(source: _Text | _Binary, timing: Timing, name: str) -> Annotation:
    start = source.time()
    end = start if timing == Timing.POINTS else source.time()
    return Annotation(source.text(), start, end, name)


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return value
