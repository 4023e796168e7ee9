"""Backing up a project, here and on the second drive."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from earmark.atomic import sweep
from earmark.corpus.backup_file import BACKUPS, Backup, backups_in, last_order, work_digest, write_backup
from earmark.corpus.project import Project
from earmark.errors import EarmarkError, UnwritableError, explain
from earmark.loop.backups.rotation import rotate
from earmark.loop.backups.second_drive import catch_up, folder_on_drive, second_drive
from earmark.loop.backups.table import write_backup_table
from earmark.progress import Job, Progress

_SPARE_BYTES = 20_000_000  # a backup must never take the room that the next transcript needs


@dataclass(frozen=True)
class BackupReport:
    newest: Backup | None  # None while the project holds nothing
    made: bool  # False if the work is as it was at the last one
    drive_problem: str = ""  # why the second drive is behind


def back_up(folder: Path) -> Job[BackupReport]:
    with Project(folder) as project:
        if not project.items.newest():
            return BackupReport(None, False)
        here = project.folder / BACKUPS
        here.mkdir(exist_ok=True)
        lock = FileLock(here / ".lock")
        while not lock.is_locked:  # the window and a command may both be at it
            yield Progress("Backing up")
            with suppress(Timeout):
                lock.acquire(timeout=0.2)
        try:
            made = _back_up_here(project, here)
            problem = yield from _back_up_there(project.folder)
            return BackupReport(backups_in(here)[0], made, problem)
        finally:
            lock.release()


def _back_up_here(project: Project, here: Path) -> bool:
    for folder in (project.folder / "models", project.folder / "originals", project.cache_folder, here):
        sweep(folder)
    found, there = backups_in(here), last_order(folder_on_drive(project.folder))
    due = not found or found[0].order < there or found[0].work != work_digest(project.database)
    if due:
        _check_room(project)
        write_backup_table(write_backup(project.database, here, after=there))
    for one in found:
        if not one.table.exists():
            with suppress(EarmarkError):  # a damaged old one must not stop new ones
                write_backup_table(one)
    if due:
        rotate(here)
    return due


def _back_up_there(folder: Path) -> Job[str]:
    try:
        if second_drive():
            yield from catch_up(folder)
    except (EarmarkError, OSError) as error:
        return f"The second drive has no copy of the newest work. {explain(error)}"
    return ""


def _check_room(project: Project) -> None:
    free = shutil.disk_usage(project.folder).free
    if free < 2 * project.database.path.stat().st_size + _SPARE_BYTES:
        raise UnwritableError(f"The disk that holds {project.folder} has only {free / 1e6:,.0f} MB free.")
