"""Finding recordings again after they have moved."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from earmark.audio.reading import fingerprint
from earmark.corpus.project import Project
from earmark.corpus.records import Recording
from earmark.errors import EarmarkError
from earmark.loop.clips import MissingAudioError, changed_at, locate
from earmark.loop.importing.survey import files_under
from earmark.progress import Job, Progress


def missing_recordings(project: Project) -> list[Recording]:
    missing = []
    for recording in project.recordings.all().values():
        try:
            locate(project, recording)
        except MissingAudioError:
            missing.append(recording)
    return missing


def relink(folder: Path, where: Path) -> Job[tuple[int, int]]:
    """Look under `where`, or beside it if it is a file. Returns how many were found, and how many were not.

    Files are matched by content, so they may have been renamed too.
    """
    if not where.exists():
        raise EarmarkError(f"{where} does not exist.")
    yield Progress("Looking for the recordings")
    with Project(folder) as project:
        missing = {recording.id: recording for recording in missing_recordings(project)}
        by_size = defaultdict(set)
        for recording in missing.values():
            by_size[recording.size].add(recording.id)
        files = [
            path
            for path in files_under((where if where.is_dir() else where.parent).resolve(), [])
            if path.is_file()
        ]
        found: dict[str, Recording] = {}
        try:
            for at, path in enumerate(files):
                yield Progress("Looking for the recordings", at, len(files))
                status = path.stat()
                wanted = by_size[status.st_size]
                if wanted and (name := fingerprint(path)) in wanted:
                    wanted.remove(name)
                    found[name] = replace(missing[name], path=path, modified=changed_at(status))
        finally:
            project.recordings.add(found.values())
        return len(found), len(missing) - len(found)
