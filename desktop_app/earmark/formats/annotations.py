"""What ELAN, Praat and subtitle files have in common: named tiers of timed text. Times are in seconds."""

import os
import re
from bisect import bisect_left, insort
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from earmark.errors import EarmarkError

MAX_BYTES = 100_000_000  # an hour of fully glossed speech takes about 10 MB
MAX_TIERS = 1000  # choosing among tiers compares them in pairs; twenty glossed speakers have 200
# Tools round times differently; within this, two moments are the same.
SAME_SECONDS = 0.011
DRAFT_PREFIX = "Earmark draft"
NOBODY = "unknown"  # ELAN's own word for a speaker who is not named
# What XML 1.0 cannot hold, and lone surrogates, which no encoding can.
_ILLEGIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Timing(Enum):
    SPANS = auto()  # each annotation has its own times
    PARENT = auto()  # its annotations share out the time of those they refer to
    PARTITION = auto()  # Praat's intervals, where a blank one is only a gap
    POINTS = auto()


@dataclass(frozen=True, slots=True)
class Annotation:
    text: str
    start: float
    end: float
    id: str = ""

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


@dataclass(frozen=True)
class Tier:
    name: str
    annotations: Sequence[Annotation]
    timing: Timing = Timing.SPANS
    speaker: str = ""
    parent: str | None = None
    kind: str = ""  # ELAN's tier type
    closed: bool = False  # its values come from a controlled vocabulary

    @cached_property
    def filled(self) -> list[Annotation]:
        """The non-blank annotations, in order of time."""
        return sorted((one for one in self.annotations if one.text.strip()), key=lambda one: one.middle)

    def within(self, span: Annotation) -> list[Annotation]:
        return within(self.filled, span)


@dataclass(frozen=True)
class Media:
    paths: tuple[str, ...]  # as the file gives them, the relative one first, with forward slashes
    origin: float = 0.0  # the moment in the media at which the annotations' clock starts

    def file(self, folder: Path) -> Path | None:
        """Where the link leads from this folder. A network path is not followed."""
        places = (folder / path for path in self.paths if not path.startswith("//"))
        # Unlike Path.is_file, this takes a name that the system forbids as missing.
        return next((place.resolve() for place in places if os.path.isfile(place)), None)  # noqa: PTH113


@dataclass(frozen=True)
class Document:
    format: str  # "eaf", "textgrid" or "subtitles"
    tiers: Sequence[Tier]
    media: Sequence[Media] = ()
    properties: Mapping[str, str] = field(default_factory=dict)
    extent: tuple[float, float] = (0.0, 0.0)  # of a TextGrid

    @cached_property
    def named(self) -> dict[str, Tier]:
        """Praat lets tiers share a name; here the later ones are numbered."""
        named: dict[str, Tier] = {}
        numbers: dict[str, int] = {}  # the last that each name was given
        for tier in self.tiers:
            name, stem = tier.name, unnumbered(tier.name)
            while name in named:
                numbers[stem] = numbers.get(stem, 1) + 1
                name = f"{stem} #{numbers[stem]}"
            named[name] = tier
        return named

    def timed_by(self, name: str) -> str:
        """The tier from which this one has its times."""
        while (tier := self.named[name]).timing == Timing.PARENT and tier.parent in self.named:
            name = tier.parent
        return name


@dataclass(frozen=True)
class Draft:
    """A machine's transcript. Its words have times, and each has a confidence."""

    whole: Annotation
    words: Sequence[tuple[Annotation, float]]


class Lane:
    """The annotations of one tier, which may not overlap."""

    def __init__(self, annotations: Iterable[Annotation] = ()) -> None:
        self.held = sorted(annotations, key=lambda one: one.start)

    def touching(self, start: float, end: float) -> list[Annotation]:
        first, last = (bisect_left(self.held, time, key=lambda one: one.start) for time in (start, end))
        return [one for one in self.held[max(0, first - 1) : last] if one.end > start]

    def room(
        self, start: float, end: float, leaving: Container[Annotation] = ()
    ) -> tuple[float, float] | None:
        """The span if it is free, less what only rounding makes it share with its neighbours."""
        for one in self.touching(start, end):
            if one in leaving:
                continue
            if one.end - start < SAME_SECONDS / 2:
                start = one.end
            elif end - one.start < SAME_SECONDS / 2:
                end = one.start
            else:
                return None
        return (start, end) if start < end else None

    def put(self, new: Annotation, *replaced: Annotation) -> Annotation:
        for old in replaced:
            del self.held[self.held.index(old, bisect_left(self.held, old.start, key=lambda one: one.start))]
        insort(self.held, new, key=lambda one: one.start)
        return new


def file_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise EarmarkError(f"{path} is too large: the limit for annotations is {MAX_BYTES // 10**6} MB.")
    return path.read_bytes()


def for_speaker(name: str, old: str, new: str) -> str:
    """A tier's name for another speaker, in the manner of the name."""
    name, whole_word = unnumbered(name), rf"(?<![^\W_]){re.escape(old)}(?![^\W_])"
    if old == new:
        return name
    if old and "@" not in name and name != old and re.search(whole_word, name):
        return re.sub(whole_word, lambda _: new or NOBODY, name, count=1)
    return f"{'transcript' if name == old else name.partition('@')[0]}@{new or NOBODY}"


def draft_tiers(transcript_tier: str) -> tuple[str, str, str]:
    """The names of the tiers for drafts, their words, and the words' confidences."""
    whole, words, sureness = (f"{DRAFT_PREFIX}{x} ({transcript_tier})" for x in ("", " words", " confidence"))
    return whole, words, sureness


def within(ordered: Sequence[Annotation], span: Annotation) -> list[Annotation]:
    """Those whose middle lies in the span."""
    first, last = (bisect_left(ordered, time, key=lambda one: one.middle) for time in (span.start, span.end))
    return list(ordered[first:last])


def unused(name: str, taken: Container[str]) -> str:
    found, number = name, 1
    while found in taken:
        number += 1
        found = f"{unnumbered(name)} #{number}"
    return found


def unnumbered(name: str) -> str:
    return re.sub(r" #\d+$", "", name)


def joined(texts: Iterable[str]) -> str:
    return " ".join(filter(None, map(str.strip, texts)))


def legible(text: str) -> str:
    return _ILLEGIBLE.sub(" ", text)
