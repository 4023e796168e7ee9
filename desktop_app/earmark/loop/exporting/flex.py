"""Recordings as texts for FieldWorks Language Explorer."""

from pathlib import Path

from earmark.corpus.project import Project
from earmark.formats.flextext import Phrase, flextext_bytes
from earmark.loop.exporting.annotation_files import (
    Rendering,
    Subject,
    export_each,
    plain_rendering,
    with_text,
)
from earmark.loop.exporting.contents import ExportReport, Line
from earmark.loop.exporting.options import ExportOptions
from earmark.progress import Job

DRAFT_NOTE = "Earmark draft: written by a machine, and not checked by a person."


def export_flextext(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    return export_each(project, target, ".flextext", _render, with_text(options))


def _render(subject: Subject) -> Rendering:
    phrases = [_phrase(line) for line in subject.lines]
    return plain_rendering(subject, flextext_bytes(subject.recording.id, subject.audio, phrases))


def _phrase(line: Line) -> Phrase:
    item = line.item
    text, note = (line.draft.value, DRAFT_NOTE) if line.draft else (line.text, "")
    return Phrase(item.id, text, item.start, item.end, item.speaker, line.translation, note)
