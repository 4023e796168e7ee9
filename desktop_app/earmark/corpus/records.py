"""The plain values that a project holds. Times are seconds from the start of the audio file."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any
from unicodedata import normalize

# Tasks: the questions that an item can have an answer to.
TRANSCRIPT = "transcript"
TRANSLATION = "translation"
NOTE = "note"
FLAG = "flag"  # given while the item is flagged for review
FLAGGED = "yes"  # a flag's value
REMARKS = (TRANSLATION, NOTE, FLAG)
# The task of a label set begins with one of these.
LABEL_PREFIX = "label:"
SOUND_PREFIX = "sound:"


class Kind(StrEnum):
    UTTERANCE = "utterance"
    TEXT = "text"  # a sentence with no audio
    SOUND = "sound"  # a segment of about one phone


class How(StrEnum):
    """How an answer came to be, so that an archive can tell people's work from a machine's."""

    TYPED = "typed"
    CORRECTED = "corrected"  # a draft, changed by a person
    ACCEPTED = "accepted"  # a draft, confirmed unchanged by a person
    IMPORTED = "imported"
    SKIPPED = "skipped"  # the value is the reason
    CLEARED = "cleared"  # the earlier answer is withdrawn


@dataclass(frozen=True, slots=True)
class Recording:
    id: str  # the fingerprint of the file's bytes
    path: Path  # where it was last seen
    duration: float
    sample_rate: int
    channels: int
    size: int
    modified: int  # nanoseconds; with `size`, spares reading the file to see that it is the same
    restricted: bool = False


@dataclass(frozen=True, slots=True)
class Item:
    """Something to label. Its span and speaker never change: re-cutting retires it and makes new ones."""

    id: str
    recording: str | None = None
    start: float = 0.0
    end: float = 0.0
    channel: int | None = None  # None mixes all channels
    speaker: str = ""
    recorded: str = ""
    kind: Kind = Kind.UTTERANCE
    parents: tuple[str, ...] = ()  # the items it took over from; after an undo, its own heirs too
    source: Mapping[str, str] = field(default_factory=dict)  # the annotation it came from; empty if cut here
    extra: Mapping[str, str] = field(default_factory=dict)  # a table's other columns

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def overlap(self, other: "Item") -> float:
        """Seconds of sound that the two share."""
        apart = None not in (self.channel, other.channel) and self.channel != other.channel
        if apart or self.recording is None or self.recording != other.recording:
            return 0.0
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))


@dataclass(frozen=True, slots=True)
class Answer:
    id: str  # stable across copies of the project
    item: str
    task: str
    value: str
    how: How
    author: str
    time: str
    seconds: float = 0.0  # spent on it at the desk

    @property
    def given(self) -> bool:
        return self.how not in (How.SKIPPED, How.CLEARED)


@dataclass(frozen=True, slots=True)
class ModelRecord:
    """A trained model, and how much work had been done when it was trained (check items included)."""

    id: str
    task: str
    number: int
    time: str
    answers: int
    minutes: float
    characters: int
    seconds_spent: float
    learned: str  # a digest of the answers and settings, to tell whether retraining would change anything
    details: Mapping[str, Any]


def is_label(task: str) -> bool:
    return task.startswith((LABEL_PREFIX, SOUND_PREFIX))


def digest(*parts: object) -> str:
    """An id that every copy of a project derives alike from the same facts."""
    return hashlib.blake2b("\x1f".join(map(str, parts)).encode(), digest_size=10).hexdigest()


def same_text(one: str, other: str) -> bool:
    return normalize("NFC", one).split() == normalize("NFC", other).split()


def span_id(kind: Kind, recording: str, channel: int | None, start: float, end: float, *more: object) -> str:
    return digest(kind, recording, channel, round(start * 1000), round(end * 1000), *more)


def draw(seed: object, item: str) -> float:
    """A seeded number in [0, 1) for an item, whatever else the project holds."""
    return int(digest(seed, item)[:13], 16) / 16**13


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
