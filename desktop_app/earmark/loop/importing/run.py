"""An import from start to end. A file that cannot be read is named, and the rest go in."""

from collections.abc import Sequence
from pathlib import Path

from earmark.audio.reading import AUDIO_SUFFIXES
from earmark.audio.spans import WHOLE_SECONDS
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, Kind, Recording
from earmark.formats.table import TABLE_SUFFIXES
from earmark.loop.importing import recordings
from earmark.loop.importing.intake import ImportReport, Intake
from earmark.loop.importing.options import ImportOptions
from earmark.loop.importing.survey import files_under
from earmark.loop.importing.tables import import_table
from earmark.progress import Job, Progress

__all__ = ["ImportOptions", "ImportReport", "import_paths"]

_FILES_PER_COMMIT = 500  # a commit for each short file would take longer than reading it


def import_paths(folder: Path, paths: Sequence[Path], options: ImportOptions) -> Job[ImportReport]:
    with Project(folder, create=True) as project:
        intake = Intake(project, options)
        files = list(dict.fromkeys(file for path in paths for file in _files(intake, path.resolve())))
        try:
            for path in files:
                if path.suffix.lower() in TABLE_SUFFIXES:
                    with intake.one_file():
                        yield from import_table(intake, path)
            yield from _import_audio(
                intake, [path for path in files if path.suffix.lower() in AUDIO_SUFFIXES]
            )
        finally:
            project.checks.reserve(TRANSCRIPT, Kind.UTTERANCE)
        return intake.report


def _import_audio(intake: Intake, paths: list[Path]) -> Job[None]:
    found: dict[Recording, list[Item]] = {}
    for at, path in enumerate(paths):
        yield Progress("Reading the recordings", at, len(paths))
        recording = intake.recording(path)
        if not recording:
            continue
        with intake.one_file():
            found[recording] = yield from recordings.cut(intake, recording)
        if len(found) >= _FILES_PER_COMMIT or recording.duration > WHOLE_SECONDS:
            recordings.store(intake, found)
            found = {}
    recordings.store(intake, found)


def _files(intake: Intake, path: Path) -> list[Path]:
    """Files of unknown kinds are passed over inside a folder, and reported when named outright."""
    known = {*AUDIO_SUFFIXES, *TABLE_SUFFIXES}
    problems = intake.report.problems
    if not path.is_dir():
        if not path.exists():
            problems.append(f"{path} does not exist.")
        elif path.suffix.lower() not in known:
            problems.append(f"{path} is not a kind of file that Earmark reads.")
        else:
            return [path]
        return []
    files = [file for file in files_under(path, problems) if file.suffix.lower() in known]
    if not files:
        problems.append(f"{path} holds no file that Earmark reads.")
    return files
