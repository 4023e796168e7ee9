"""One SQLite connection, for one thread, whose failures come out as plain sentences."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from earmark.errors import EarmarkError

T = TypeVar("T")

_CAUSES = {
    "SQLITE_FULL": "the disk is full",
    "SQLITE_READONLY": "it is read-only",
    "SQLITE_BUSY": "another program is holding it",
    "SQLITE_CORRUPT": "it is damaged",
    "SQLITE_NOTADB": "it is damaged",
    "SQLITE_CANTOPEN": "its folder is missing or read-only",
    "SQLITE_IOERR": "the disk is full or was unplugged",
}


class DamagedDatabaseError(EarmarkError):
    pass


class Database:
    """Uses a rollback journal, because projects live on network drives, where WAL does not work."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._plain_errors():
            self._connection = sqlite3.connect(path, timeout=30, isolation_level=None)
            self._connection.execute("PRAGMA foreign_keys = ON")

    def close(self) -> None:
        self._connection.close()

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._plain_errors():
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        found = self.rows(sql, *values)
        return found[0][0] if found else None

    def write(self, sql: str, *values: object) -> int:
        return self.write_many(sql, [values])

    def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> int:
        """Returns the number of rows changed."""
        with self.transaction():
            return self._connection.executemany(sql, rows).rowcount

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when the outermost block ends."""
        with self._plain_errors():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            if name not in _CAUSES:
                raise
            kind = DamagedDatabaseError if name in ("SQLITE_CORRUPT", "SQLITE_NOTADB") else EarmarkError
            raise kind(f"{self.path} could not be used: {_CAUSES[name]}.") from error


class CacheDatabase(Database):
    """Holds only what can be computed again, so a damaged file is replaced by an empty one."""

    def __init__(self, path: Path, tables: Sequence[str]) -> None:
        self._tables = tables
        path.parent.mkdir(exist_ok=True)
        super().__init__(path)
        self._mending(self._create)

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self._mending(partial(super().rows, sql, *values))

    def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> int:
        return self._mending(partial(super().write_many, sql, list(rows)))

    def _create(self) -> None:
        for statement in ("PRAGMA synchronous = OFF", *self._tables):
            super().rows(statement)

    def _mending(self, action: Callable[[], T]) -> T:
        try:
            return action()
        except DamagedDatabaseError:
            self.close()
            self.path.unlink(missing_ok=True)
            super().__init__(self.path)
            self._create()
            return action()
