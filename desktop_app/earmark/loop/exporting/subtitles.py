"""Recordings as subtitles. A draft is there only on request, and then says that it is one."""

from collections.abc import Callable, Sequence
from pathlib import Path

from earmark.corpus.project import Project
from earmark.formats.subtitles import DRAFT_MARK, Cue, srt_text, vtt_text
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


def export_srt(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    return export_each(project, target, ".srt", _renderer(srt_text), with_text(options))


def export_vtt(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    return export_each(project, target, ".vtt", _renderer(vtt_text), with_text(options))


def _renderer(write: Callable[[Sequence[Cue]], str]) -> Callable[[Subject], Rendering]:
    return lambda subject: plain_rendering(subject, write([_cue(line) for line in subject.lines]).encode())


def _cue(line: Line) -> Cue:
    text = f"{DRAFT_MARK} {line.draft.value}" if line.draft else line.text
    return Cue(text, line.item.start, line.item.end, line.item.speaker)
