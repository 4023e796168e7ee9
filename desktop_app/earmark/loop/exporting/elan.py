"""Recordings as ELAN files: a copy of each one's own, or of a template, with the new work filled in."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from earmark.corpus.project import Project
from earmark.corpus.records import digest
from earmark.formats import eaf_header
from earmark.formats.eaf import document_of, parse_eaf, read_eaf
from earmark.formats.eaf_editing import EafEditor
from earmark.loop.exporting.annotation_files import Rendering, Subject, export_each, original_of
from earmark.loop.exporting.contents import ExportReport
from earmark.loop.exporting.filling import Filling
from earmark.loop.exporting.layers import untouched_alignments
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.importing.annotations import stamp_of
from earmark.loop.importing.annotations_media import EXPORT_PROPERTY, RECORDING_PROPERTY, link_for
from earmark.loop.importing.tiers import propose
from earmark.progress import Job


def export_eaf(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    pattern_choices = propose(read_eaf(options.template)) if options.template else []
    pattern = eaf_header.emptied(parse_eaf(options.template)) if options.template else eaf_header.new_eaf()

    def render(subject: Subject) -> Rendering:
        original, choices = original_of(project, subject, "eaf")
        root = parse_eaf(original.copy) if original else deepcopy(pattern)
        editor = EafEditor(root, untouched_alignments(project, subject, document_of(root)))
        link = link_for(editor.document, Path(original.details["media"])) if original else None
        filling = Filling(
            project, subject, editor, choices if original else pattern_choices, link.origin if link else 0.0
        ).run(options.drafts is not False)
        came_from = original.source if original else subject.path
        eaf_header.link_media(root, subject.audio, link, came_from.parent, subject.path.parent)
        for name, value in {
            "lastUsedAnnotationId": str(editor.finish()),
            EXPORT_PROPERTY: digest(filling.state),
            RECORDING_PROPERTY: f"{subject.recording.id} {subject.audio.name}",
        }.items():
            eaf_header.set_property(root, name, value)
        content = eaf_header.eaf_bytes(root)
        stamp = replace(stamp_of(content, document_of(root), filling.choices), aligned=filling.aligned)
        return Rendering(content, filling.state, stamp, filling.notes)

    return (yield from export_each(project, target, ".eaf", render, tiered=options))
