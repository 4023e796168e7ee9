"""The table of all utterances. Only their order is kept in memory; rows are read as they come into view."""

from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from sys import intern
from typing import Any, NamedTuple
from unicodedata import normalize

import regex

from earmark.corpus.listing import Listed, all_listed, some_listed
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, same_text
from earmark.loop.predictions import Predictions
from earmark.selection.pool import Prediction

_DIGITS = regex.compile(r"[0-9]+")


class Row(NamedTuple):
    listed: Listed
    draft: Prediction | None = None

    @property
    def text(self) -> str:
        return self.draft.value if self.draft else self.listed.value if is_transcribed(self.listed) else ""

    @property
    def confidence(self) -> float | None:
        """The mean over the draft's words."""
        figures = self.draft.confidences if self.draft else ()
        return sum(figures) / len(figures) if figures else None

    @property
    def state(self) -> str:
        return self.listed.how or ("check" if self.listed.check else "waiting")


def is_transcribed(listed: Listed) -> bool:
    return listed.how not in ("", How.SKIPPED)


def shows_draft(listed: Listed) -> bool:
    """Never for a check item, whose answer must owe nothing to the model."""
    return not listed.check and not is_transcribed(listed)


def recording_of(listed: Listed) -> str:
    return _stem(listed.path) if listed.path else listed.name


def place_of(listed: Listed) -> tuple[str, str, float]:
    """To sort by, with tape2 before tape10."""
    return _counting(recording_of(listed)), intern(listed.path), listed.start


@lru_cache(1024)
def _counting(name: str) -> str:
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), normalize("NFD", name.casefold()))


FILTERS: dict[str, Callable[[Listed], object]] = {
    "All utterances": lambda _: True,
    "Untranscribed": lambda listed: not listed.how,
    "Transcribed": is_transcribed,
    "Accepted unchanged": lambda listed: listed.how == How.ACCEPTED,
    "Skipped": lambda listed: listed.how == How.SKIPPED,
    "Flagged": lambda listed: listed.flagged,
    "With a note": lambda listed: listed.note,
    "Checks": lambda listed: listed.check,
}
_HALF_TYPED = "Half typed, not saved"
SHOWN = (*FILTERS, _HALF_TYPED)
# What each column sorts by. Rows with None come last, whichever way it is sorted.
COLUMNS: dict[str, Callable[[Row], Any]] = {
    "Recording": lambda row: _counting(recording_of(row.listed)) or None,
    "Time": lambda row: row.listed.start if row.listed.path else None,
    "Speaker": lambda row: _counting(row.listed.speaker) or None,
    "State": lambda row: row.state,
    "Text": lambda row: normalize("NFD", row.text.casefold()) or None,
    "Sure": lambda row: row.confidence,
    "Flag": lambda row: not row.listed.flagged,
    "Note": lambda row: normalize("NFD", row.listed.note.casefold()) or None,
}


@dataclass(frozen=True)
class Arrangement:
    shown: str = "All utterances"
    containing: str = ""  # in the recording's name, the speaker, the text or the note
    column: str = "Recording"
    descending: bool = False


def arrange(folder: Path, how: Arrangement) -> "array[int]":
    """The numbers of the rows to show, in order. Any thread may call it."""
    key, wanted = COLUMNS[how.column], _plain(how.containing.strip())
    needs_drafts = wanted or how.column in ("Text", "Sure")
    keyed = []
    with Project(folder) as project:
        keeps = _half_typed(project) if how.shown == _HALF_TYPED else FILTERS[how.shown]
        for chunk in all_listed(project):
            kept = list(filter(keeps, chunk))
            for row in _with_drafts(project, kept) if needs_drafts else map(Row, kept):
                listed = row.listed
                if not wanted or wanted in _plain(
                    "\n".join((recording_of(listed), listed.speaker, row.text, listed.note))
                ):
                    keyed.append((place_of(listed), listed.number, key(row)))
    keyed.sort(key=lambda one: one[0])
    ordered = [one for one in keyed if one[2] is not None]
    ordered.sort(key=lambda one: one[2], reverse=how.descending)
    return array("q", [one[1] for one in ordered] + [one[1] for one in keyed if one[2] is None])


def read_rows(project: Project, numbers: Iterable[int]) -> list[Row]:
    return _with_drafts(project, some_listed(project, numbers))


def _half_typed(project: Project) -> Callable[[Listed], bool]:
    """Such text is neither learned nor exported, and outside the batch nothing else leads back to it."""
    typed = dict(project.database.rows("SELECT item, text FROM unfinished WHERE task = ?", TRANSCRIPT))
    return lambda listed: not same_text(typed.get(listed.id, listed.value), listed.value)


def _with_drafts(project: Project, chunk: list[Listed]) -> list[Row]:
    with Predictions(project, TRANSCRIPT) as predictions:
        drafts = predictions.some(listed.id for listed in chunk if shows_draft(listed))
    return [Row(listed, drafts.get(listed.id)) for listed in chunk]


def _plain(text: str) -> str:
    return normalize("NFC", text.casefold())


@lru_cache(1024)
def _stem(path: str) -> str:
    return Path(path).stem
