"""An import from start to end. A file that cannot be read is named, and the rest go in."""

from collections.abc import Callable, Sequence
from pathlib import Path

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Recording
from earmark.formats.lattices import LatticeFormat, lattice_format
from earmark.loop.importing.annotations import import_annotations
from earmark.loop.importing.intake import ImportReport, Intake
from earmark.loop.importing.kaldi_data import import_kaldi_folder
from earmark.loop.importing.lattices import import_lattices
from earmark.loop.importing.options import ImportOptions
from earmark.loop.importing.projects import import_project
from earmark.loop.importing.recordings import import_audio
from earmark.loop.importing.seeding import import_model
from earmark.loop.importing.survey import survey
from earmark.loop.importing.tables import import_table
from earmark.loop.importing.texts import import_sidecars, import_text
from earmark.loop.importing.utterance_ids import join_audio
from earmark.loop.rounds import draft_imported
from earmark.progress import Job, Progress

__all__ = ["ImportOptions", "ImportReport", "import_paths"]


def import_paths(folder: Path, paths: Sequence[Path], options: ImportOptions) -> Job[ImportReport]:
    yield Progress("Looking through the files")
    found = survey(paths)
    with Project(folder, create=True) as project:
        intake = Intake(project, options, found.audio)
        intake.report.problems += found.problems
        try:
            # People's boundaries first: Earmark's own are cut around them.
            yield from _each(intake, import_project, found.projects)
            yield from _each(intake, import_table, found.tables)
            yield from _each(intake, import_kaldi_folder, found.kaldi_folders)
            annotated = yield from _each(intake, import_annotations, found.annotations)
            yield from import_sidecars(intake, found.sidecars)
            richest_first = sorted(found.lattices, key=lambda path: lattice_format(path) == LatticeFormat.CTM)
            yield from _each(intake, import_lattices, richest_first)
            yield from join_audio(intake)
            audio = [*found.audio, *found.sidecars.values()]
            audio += [recording.path for recording in (*annotated, *intake.uncut)]
            yield from import_audio(intake, list(dict.fromkeys(audio)))
            yield from _each(intake, import_text, found.texts)
            yield from _each(intake, import_model, found.models)
        finally:
            for task in (TRANSCRIPT, *(one.task for one in project.label_sets.all())):
                project.checks.reserve(task)
        yield from draft_imported(project.folder)
        intake.report.notes += found.notes
        return intake.report


def _each(
    intake: Intake, read: Callable[[Intake, Path], Job[list[Recording] | None]], paths: Sequence[Path]
) -> Job[list[Recording]]:
    touched: list[Recording] = []
    for path in paths:
        with intake.one_file():
            touched += (yield from read(intake, path)) or []
    return touched
