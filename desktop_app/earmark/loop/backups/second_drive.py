"""The second drive. It is this computer's choice, and each project that is used here has a folder on it."""

import json
import secrets
from contextlib import suppress
from pathlib import Path

from earmark.atomic import atomic_path, sweep
from earmark.corpus.backup_file import BACKUPS, SHELF, backups_in, last_order
from earmark.corpus.project import is_project
from earmark.corpus.records import digest
from earmark.errors import EarmarkError
from earmark.loop.backups.copying import copy_backup, copy_originals
from earmark.loop.backups.rotation import rotate
from earmark.progress import Job, Progress
from earmark.recognizer.encoder_catalog import home

WHAT_IT_HOLDS = (
    "The backups of every project that you use on this computer will be copied there. They hold all the "
    "transcripts, those of restricted recordings too, and are not encrypted. They hold no audio."
)


def second_drive() -> Path | None:
    """The folder that was chosen, plugged in or not."""
    folder = _choice().get("folder")
    return Path(folder) if folder else None


def choose_second_drive(folder: Path | None) -> None:
    computer = _choice().get("computer") or secrets.token_hex(6)
    if folder:
        folder = folder.resolve()
        if not folder.is_dir():
            raise EarmarkError(f"{folder} is not a folder.")
        if any(map(is_project, (folder, *folder.parents))):
            raise EarmarkError(f"{folder} is part of a project: choose a folder on another drive.")
        folder = folder.parent if folder.name == SHELF else folder
        with atomic_path(_mark(folder, computer)) as partial:
            partial.touch()
    with atomic_path(_choice_path()) as partial:
        partial.write_text(json.dumps({"computer": computer, "folder": str(folder or "")}), "utf-8")


def is_plugged_in() -> bool:
    """Whether the very drive is there: another stick may get its letter, and must not get the work."""
    drive = second_drive()
    with suppress(OSError):
        return bool(drive and _mark(drive, _choice().get("computer", "")).exists())
    return False


def folder_on_drive(project: Path) -> Path | None:
    """It goes by the project's place, so two copies of one project never thin out each other's backups."""
    if (drive := second_drive()) and is_plugged_in():
        return drive / SHELF / f"{project.name} {digest(_choice().get('computer', ''), project)[:6]}"
    return None


def catch_up(project: Path) -> Job[None]:
    """Copy what the drive lacks, the most needed first."""
    there = folder_on_drive(project)
    if not there:
        raise EarmarkError(f"{second_drive()} is not plugged in.")
    sweep(there)
    latest = last_order(there)
    lacking = [one for one in backups_in(project / BACKUPS) if one.order > latest]
    for one in lacking[:1]:
        copy_backup(one, there)
        rotate(there)
    yield from copy_originals(project, there)
    for one in lacking[1:]:
        yield Progress("Copying to the second drive")
        copy_backup(one, there)
        rotate(there)


def _mark(drive: Path, computer: str) -> Path:
    return drive / SHELF / f".chosen-{computer}"


def _choice_path() -> Path:
    return home() / "second drive.json"


def _choice() -> dict[str, str]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(_choice_path().read_bytes()))
    return {}
