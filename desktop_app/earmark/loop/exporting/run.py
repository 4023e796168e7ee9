"""The exports by name."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from earmark.corpus.project import DATABASE_NAME, Project
from earmark.errors import EarmarkError
from earmark.loop.exporting.contents import ExportReport
from earmark.loop.exporting.models import WORDING_NOTE, export_model
from earmark.loop.exporting.tables import export_table
from earmark.progress import Job


@dataclass(frozen=True)
class Export:
    title: str
    suffix: str  # "" for a folder
    write: Callable[[Project, Path], Job[ExportReport]]
    note: str = ""  # what to know before sharing it


EXPORTS = {
    "model": Export("Model", ".earmark", export_model, WORDING_NOTE),
    "tsv": Export("Table of transcripts and drafts", ".tsv", export_table),
}


def export(folder: Path, target: Path, name: str) -> Job[ExportReport]:
    if name not in EXPORTS:
        raise EarmarkError(f"There is no format called {name}; choose from {', '.join(EXPORTS)}.")
    target = target.resolve()
    with Project(folder) as project:
        if target.name == DATABASE_NAME or project.recordings.at(target):
            raise EarmarkError(f"{target} is part of a project and will not be overwritten.")
        return (yield from EXPORTS[name].write(project, target))
