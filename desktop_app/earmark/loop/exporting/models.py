"""The newest model, for a colleague or a program."""

from pathlib import Path

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.errors import EarmarkError
from earmark.loop.exporting.contents import ExportReport
from earmark.progress import Job, Progress

WORDING_NOTE = "A model holds wording from your transcripts, so share it only with those who may read them."


def export_model(project: Project, target: Path) -> Job[ExportReport]:
    from earmark.recognizer.model_file import read_model, write_model  # slow to import

    yield Progress("Writing the model")
    record = project.models.newest(TRANSCRIPT)
    if not record:
        raise EarmarkError(f"{project.folder} has no model yet: transcribe a batch, and train.")
    write_model(read_model(project.models.path(record.id)), target)
    return ExportReport(f"model {record.number}", target, [WORDING_NOTE])
