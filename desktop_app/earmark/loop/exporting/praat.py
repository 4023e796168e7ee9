"""Recordings as TextGrids: a copy of each one's own, if it has one, with the new work filled in."""

from dataclasses import replace
from pathlib import Path

from earmark.corpus.project import Project
from earmark.formats.annotations import Document
from earmark.formats.textgrid import read_textgrid, textgrid_text
from earmark.formats.textgrid_editing import TextGridEditor
from earmark.loop.exporting.annotation_files import Rendering, Subject, export_each, original_of
from earmark.loop.exporting.contents import ExportReport
from earmark.loop.exporting.filling import Filling
from earmark.loop.exporting.layers import untouched_alignments
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.importing.annotations import stamp_of
from earmark.progress import Job


def export_textgrid(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    def render(subject: Subject) -> Rendering:
        original, choices = original_of(project, subject, "textgrid")
        pattern = read_textgrid(original.copy) if original else Document("textgrid", [])
        editor = TextGridEditor(pattern, untouched_alignments(project, subject, pattern))
        filling = Filling(project, subject, editor, choices, 0.0).run(options.drafts is not False)
        document = editor.finish(subject.recording.duration)
        content = textgrid_text(document).encode()
        stamp = replace(stamp_of(content, document, filling.choices), aligned=filling.aligned)
        return Rendering(content, filling.state, stamp, filling.notes)

    return (yield from export_each(project, target, ".TextGrid", render, tiered=options))
