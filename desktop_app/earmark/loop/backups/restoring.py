"""Going back to a backup. Whatever was there before is kept, so a restore can itself be undone."""

import secrets
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from earmark.atomic import atomic_path
from earmark.corpus.backup_file import BACKUPS, BEFORE_RESTORE, Backup, backups_in, unpack, write_backup
from earmark.corpus.database import DamagedDatabaseError, Database
from earmark.corpus.presence import alone
from earmark.corpus.project import DATABASE_NAME, Project, folder_of, version_of
from earmark.corpus.recordings import all_restrictions
from earmark.errors import EarmarkError
from earmark.loop.backups.copying import copy_originals
from earmark.loop.backups.second_drive import folder_on_drive
from earmark.progress import Job, Progress
from earmark.wording import counted


@dataclass(frozen=True)
class Restored:
    backup: Backup
    kept: Path | None  # what was there before: a backup, or the damaged database

    def headline(self) -> str:
        return f"Restored the backup of {date_of(self.backup)}, with {amount_of(self.backup)}."

    def summary(self) -> str:
        text = self.headline()
        return f"{text} What was there before is kept as {self.kept}." if self.kept else text


def date_of(backup: Backup) -> str:
    return backup.time[:16].replace("T", " ")


def amount_of(backup: Backup) -> str:
    text = f"{counted(backup.transcribed, 'transcript')} ({backup.transcribed_minutes:.1f} min)"
    return f"{text} and {counted(backup.labels, 'label')}" if backup.labels else text


def backups_of(folder: Path) -> list[Backup]:
    """Its own and the second drive's, newest first. It need not open."""
    folder = folder_of(folder)
    found = [*backups_in(folder_on_drive(folder)), *backups_in(folder / BACKUPS)]
    return sorted({one.path.name: one for one in found}.values(), key=lambda one: one.order, reverse=True)


def restore(folder: Path, backup: Backup, patience: float = 0.5) -> Job[Restored]:
    """`folder` may be new. Whoever has it open has `patience` seconds to leave."""
    folder = folder_of(folder)
    path = folder / DATABASE_NAME
    yield Progress("Restoring")
    _is_readable(path)  # a newer project is refused before anything is written
    folder.mkdir(parents=True, exist_ok=True)
    with alone(folder, patience), atomic_path(path) as partial:
        _unpack_either(folder, backup, partial)
        beside = backup.path.parent.parent if backup.path.parent.name == BACKUPS else backup.path.parent
        for source in filter(None, (beside, folder_on_drive(folder))):
            yield from copy_originals(source, folder, replace_lattices=False)
        with Project(folder, database=partial) as project:
            project.database.check_whole()
            for one in project.originals.all():
                if not (one.recording or one.copy.is_file()):  # training would stop at it
                    project.originals.forget(one)
            project.models.accept_losses()
            # Going back must not let out what has been restricted since.
            for source in {folder, beside}:
                project.recordings.restrict(_present_restrictions(source / DATABASE_NAME))
            kept = _keep_present(path)
            for newest in [*backups_of(folder)[:1], *backups_in(backup.path.parent)[:1]]:
                project.recordings.restrict(newest.restricted)
        if kept or (folder / BACKUPS).is_dir() or (folder / "models").is_dir():  # else it is no cache of ours
            _drop_drafts(project.cache_folder)
    return Restored(backup, kept)


def _unpack_either(folder: Path, backup: Backup, target: Path) -> None:
    """If the project's own copy is damaged, the second drive's may be whole."""
    try:
        unpack(backup, target)
    except DamagedDatabaseError:
        twins = [one for one in backups_in(folder_on_drive(folder)) if one.path.name == backup.path.name]
        if not twins:
            raise
        unpack(twins[0], target)


def _is_readable(path: Path) -> bool:
    with suppress(DamagedDatabaseError):
        if path.is_file():
            with closing(Database(path)) as database:
                return bool(version_of(database))
    return False


def _present_restrictions(path: Path) -> list[str]:
    """The newest backup may lack the last of them, and damage seldom reaches every table."""
    with suppress(EarmarkError):
        if _is_readable(path):
            with closing(Database(path)) as database:
                return all_restrictions(database)
    return []


def _keep_present(path: Path) -> Path | None:
    backups = path.with_name(BACKUPS)
    if _is_readable(path):
        with suppress(DamagedDatabaseError), closing(Database(path)) as database:
            return write_backup(database, backups, BEFORE_RESTORE).path
    kept = backups / f"damaged_{datetime.now():%Y-%m-%d}_{secrets.token_hex(2)}.sqlite"
    for ending in ("", "-journal"):  # SQLite would play a journal left behind into the restored database
        if (part := Path(f"{path}{ending}")).exists():
            backups.mkdir(exist_ok=True)
            part.replace(f"{kept}{ending}")
    return kept if kept.exists() else None


def _drop_drafts(cache: Path) -> None:
    """They came from later models. The folders hold what depends on the audio alone."""
    for path in filter(Path.is_file, cache.glob("*")):
        path.unlink()
