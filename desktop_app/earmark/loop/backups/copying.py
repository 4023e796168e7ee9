"""Copying backups, and the imported files that they name, from one drive to another."""

import filecmp
import shutil
from contextlib import closing, suppress
from pathlib import Path

from earmark.atomic import atomic_path, copy_whole, sweep
from earmark.corpus.backup_file import Backup
from earmark.corpus.database import DamagedDatabaseError, Database
from earmark.corpus.lattices import LATTICES_NAME
from earmark.corpus.originals import is_kept_copy
from earmark.errors import EarmarkError
from earmark.progress import Job, Progress


def copy_backup(backup: Backup, folder: Path) -> None:
    """The zip comes last and is read back, since it is what lets an older one go."""
    with atomic_path(folder / backup.path.name) as partial:
        shutil.copyfile(backup.path, partial)
        if not filecmp.cmp(backup.path, partial, shallow=False):
            raise EarmarkError(
                f"{folder} gave back something other than was written; the drive may be failing."
            )
        if backup.table.is_file():
            copy_whole(backup.table, folder / backup.table.name)


def copy_originals(source: Path, target: Path, replace_lattices: bool = True) -> Job[None]:
    """Between the `originals` of two folders. But for the lattices, a file's name stands for its contents."""
    sweep(target / "originals")
    for path in sorted((source / "originals").glob("*")):
        copy = target / "originals" / path.name
        yield Progress("Copying the imported files")
        if path.name == LATTICES_NAME:
            if not copy.exists() or (replace_lattices and _revision(copy) != _revision(path)):
                with closing(Database(path)) as lattices, atomic_path(copy) as partial:
                    lattices.copy_to(partial)
                    lattices.check_whole(partial)
        elif is_kept_copy(path) and not copy.exists():
            copy_whole(path, copy)


def _revision(lattices: Path) -> object:
    with suppress(DamagedDatabaseError), closing(Database(lattices)) as database:
        return database.value("PRAGMA user_version") and database.rows("SELECT * FROM facts")
    return None
