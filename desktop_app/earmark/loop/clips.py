"""From an item to the sound that it points at."""

import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from earmark.audio.reading import Clip, fingerprint, probe
from earmark.corpus.project import Project
from earmark.corpus.records import Item, Recording
from earmark.errors import EarmarkError


class MissingAudioError(EarmarkError):
    pass


def examine(project: Project, path: Path) -> Recording:
    """The recording in this file, which is read whole only if it is new or has changed."""
    for known in project.recordings.at(path):
        if _unchanged(known, path):
            return known
    info = probe(path)
    status = path.stat()
    return Recording(
        fingerprint(path),
        path,
        info.duration,
        info.sample_rate,
        info.channels,
        status.st_size,
        changed_at(status),
    )


def recordings_at(project: Project, path: Path) -> list[str]:
    """The project's recording in this file, or those under this folder."""
    path = path.resolve()
    known = project.recordings.all()
    found = [name for name, recording in known.items() if place(project, recording).is_relative_to(path)]
    if not found and path.is_file() and (name := fingerprint(path)) in known:
        return [name]
    if not found:
        raise EarmarkError(f"{path} is not a recording of {project.folder}.")
    return found


def locate(project: Project, recording: Recording) -> Path:
    """Where the recording is now. A different file of the same name does not pass."""
    places = project.recordings.places(recording)
    for path in places:
        if _unchanged(recording, path):
            return path
    for path in filter(Path.is_file, places):
        status = path.stat()
        changed = changed_at(status)
        if status.st_size == recording.size and _fingerprint(path, status.st_ino, changed) == recording.id:
            project.recordings.sight(replace(recording, path=path, modified=changed))
            return path
    if recording.path.is_file():
        raise MissingAudioError(f"{recording.path} is no longer the recording that was imported.")
    raise MissingAudioError(f"{recording.path} is missing; plug its drive in, or locate it.")


def place(project: Project, recording: Recording) -> Path:
    """The path to give out: where it is now, or else where it was last seen."""
    try:
        return locate(project, recording)
    except MissingAudioError:
        return recording.path


def clip_of(project: Project, item: Item) -> Clip:
    if item.recording is None:
        raise EarmarkError("This utterance has no audio.")
    return Clip(locate(project, project.recordings.get(item.recording)), item.start, item.end, item.channel)


def changed_at(status: os.stat_result) -> int:
    """Files of one size, unpacked together, share a date. Giving one the other's name moves its ctime."""
    return max(status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(1024)
def _fingerprint(path: Path, _inode: int, _changed: int) -> str:
    """A file in a recording's place is asked about for each of its utterances."""
    return fingerprint(path)


def _unchanged(recording: Recording, path: Path) -> bool:
    try:
        status = path.stat()
    except OSError:
        return False
    return (status.st_size, changed_at(status)) == (recording.size, recording.modified)
