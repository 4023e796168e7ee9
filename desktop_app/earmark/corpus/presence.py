"""Whether anyone has a project open. SQLite's locks can be shared, work anywhere and end with a process."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from earmark.errors import EarmarkError

_LOCK = ".open.lock"


class InUseError(EarmarkError):
    pass


def was_ever_open(folder: Path) -> bool:
    return (folder / _LOCK).exists()


@contextmanager
def present(folder: Path) -> Iterator[None]:
    """Any number may be."""
    with _locked(folder, "BEGIN; SELECT 1 FROM sqlite_master", 30, "is being restored from a backup"):
        yield


@contextmanager
def alone(folder: Path, patience: float) -> Iterator[None]:
    """Waits so many seconds for the others to leave."""
    with _locked(folder, "BEGIN EXCLUSIVE", patience, "is open in another Earmark; close it there first"):
        yield


@contextmanager
def _locked(folder: Path, script: str, patience: float, busy: str) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            lock = stack.enter_context(closing(sqlite3.connect(folder / _LOCK, patience)))
            lock.executescript(f"PRAGMA journal_mode = OFF; {script}")
        except sqlite3.DatabaseError as error:
            # Otherwise the folder cannot be written to, so nobody can change what is in it.
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InUseError(f"{folder} {busy}.") from error
        yield
