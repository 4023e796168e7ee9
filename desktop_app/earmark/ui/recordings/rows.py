"""What the list of recordings shows. It is gathered in the worker, so it imports no Qt."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Kind
from earmark.loop.relinking import missing_recordings
from earmark.progress import Job, Progress


class Row(NamedTuple):
    id: str
    name: str
    path: str
    seconds: float
    utterances: int
    transcribed: int
    missing: bool


def list_recordings(folder: Path) -> Job[list[Row]]:
    yield Progress("Listing the recordings")
    with Project(folder) as project:
        missing = {recording.id for recording in missing_recordings(project)}
        given = {item for item, answer in project.answers.current(TRANSCRIPT).items() if answer.given}
        items = project.items.all(Kind.UTTERANCE)
        total = Counter(item.recording for item in items)
        done = Counter(item.recording for item in items if item.id in given)
        return [
            Row(key, one.path.name, str(one.path), one.duration, total[key], done[key], key in missing)
            for key, one in project.recordings.all().items()
        ]
