"""One SQLite connection, for one thread, whose failures come out as plain sentences."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from earmark.errors import EarmarkError, UnwritableError

T = TypeVar("T")

_STEP_PAGES = 256  # a megabyte: all that a save waits for while a copy is being made


class DamagedDatabaseError(EarmarkError):
    pass


class _AbandonedError(Exception):
    pass


_DAMAGED = (DamagedDatabaseError, "it is damaged")
_CAUSES: dict[str, tuple[type[EarmarkError], str]] = {
    "SQLITE_FULL": (UnwritableError, "the disk is full"),
    "SQLITE_READONLY": (UnwritableError, "it is read-only, or was moved while it was open"),
    "SQLITE_BUSY": (EarmarkError, "another program is holding it"),
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
    "SQLITE_CANTOPEN": (UnwritableError, "its folder is missing, read-only or on a full disk"),
    "SQLITE_IOERR": (UnwritableError, "the disk is full or was unplugged"),
}
_GARBLED = ("Could not decode to UTF-8", "unsupported file format")  # damage that has no code of its own


class Database:
    """Uses a rollback journal, because projects live on network drives, where WAL does not work."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.refusal: EarmarkError | None = None  # raised at every attempt to write
        self._writing = False
        self._connect(path)

    def close(self) -> None:
        self._connection.close()

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._plain_errors():
            try:
                return self._connection.execute(sql, values).fetchall()
            except UnicodeDecodeError as error:  # SQLite's message quotes a garbled table
                raise self._fault(*_DAMAGED) from error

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
        if self.refusal:
            raise self.refusal.with_traceback(None)
        with self._plain_errors():
            if self._writing:
                self._check_unbroken()
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            self._writing = True
            try:
                with self._connection:
                    yield
                    self._check_unbroken()
            finally:
                self._writing = False

    def check_writable(self) -> None:
        """Raises what a write would, and changes nothing."""
        with suppress(_AbandonedError), self.transaction():
            self.rows(f"PRAGMA user_version = {self.value('PRAGMA user_version')}")
            raise _AbandonedError

    def detach(self) -> None:
        """Go on in a private copy, which takes writes and is gone at the end."""
        with closing(self._connection) as stored, self._plain_errors():
            self._connect(":memory:")
            stored.backup(self._connection)
        self.refusal = None

    def copy_to(self, target: Path) -> None:
        """A consistent copy, made in steps so that others can save meanwhile.

        Each of their saves starts it again, so the steps grow until it gets through.
        """
        pages = _STEP_PAGES
        while not self._copied(target, pages):
            target.unlink()  # with no journal, half a copy cannot be taken back
            pages *= 2

    def check_whole(self, copy: Path | None = None) -> None:
        """Reads every page. With a `copy` it reads that instead, and so holds nobody up."""
        with self._plain_errors(), closing(sqlite3.connect(copy or self.path)) as reader:
            if reader.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise self._fault(*_DAMAGED)

    def _copied(self, target: Path, pages: int) -> bool:
        least = float("inf")

        def watch(status: int, left: int, _total: int) -> None:
            nonlocal least
            if status == sqlite3.SQLITE_BUSY:
                raise self._fault(*_CAUSES["SQLITE_BUSY"])
            if left >= least:
                raise _AbandonedError
            least = left

        with suppress(_AbandonedError), self._plain_errors(), closing(sqlite3.connect(target)) as copy:
            copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            self._connection.backup(copy, pages=pages, progress=watch)
            return True
        return False

    def _connect(self, where: Path | str) -> None:
        with self._plain_errors():
            self._connection = sqlite3.connect(where, timeout=30, isolation_level=None)
            self._connection.execute("PRAGMA foreign_keys = ON")

    def _check_unbroken(self) -> None:
        """A full disk undoes the whole transaction, even if the caller caught the error and went on."""
        if not self._connection.in_transaction:
            raise self._fault(*_CAUSES["SQLITE_IOERR"])

    def _fault(self, kind: type[EarmarkError], cause: str) -> EarmarkError:
        return kind(f"{self.path} could not be used: {cause}.")

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            cause = _DAMAGED if str(error).startswith(_GARBLED) else _CAUSES.get(name)
            if not cause:
                raise
            raise self._fault(*cause) from error


class CacheDatabase(Database):
    """Holds only what can be computed again. Damaged, it starts afresh; out of reach, it reads as empty."""

    def __init__(self, path: Path, tables: Sequence[str]) -> None:
        self.path, self._tables, self._writing = path, tables, False
        self._open()

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self._mending(partial(super().rows, sql, *values))

    def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> int:
        return self._mending(partial(super().write_many, sql, list(rows)))

    def _open(self, afresh: bool = False) -> None:
        self.refusal = None
        with suppress(OSError):  # connecting will say what is wrong
            self.path.parent.mkdir(exist_ok=True)
            if afresh:
                self.path.unlink()
        try:
            self._create(self.path)
        except UnwritableError as error:
            self._stand_in(error)
        except (DamagedDatabaseError, sqlite3.DatabaseError):
            if afresh:
                self._stand_in(self._fault(*_DAMAGED))
            else:
                self._open(afresh=True)

    def _stand_in(self, refusal: EarmarkError) -> None:
        self._create(":memory:")
        self.refusal = refusal

    def _create(self, where: Path | str) -> None:
        self._connect(where)
        try:
            for statement in ("PRAGMA synchronous = OFF", *self._tables):
                super().rows(statement)
        except BaseException:
            self.close()
            raise

    def _mending(self, action: Callable[[], T]) -> T:
        try:
            return action()
        except (DamagedDatabaseError, UnwritableError, sqlite3.DatabaseError) as error:
            # It may have been deleted under us. An error of SQLite's own means that a table is garbled.
            self.close()
            self._open(afresh=not isinstance(error, UnwritableError))
            return action()
