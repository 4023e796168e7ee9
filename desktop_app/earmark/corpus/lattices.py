"""Imported lattices, by item. They are large, so they have a file of their own beside the other originals."""

import secrets
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Self

from earmark.corpus.database import Database
from earmark.corpus.project import Project
from earmark.errors import EarmarkError

LATTICES_NAME = "lattices.sqlite"
_VERSION = 1
_TABLES = (
    """CREATE TABLE IF NOT EXISTS lattices (
        item TEXT PRIMARY KEY, richness INTEGER NOT NULL, data BLOB NOT NULL)""",
    "CREATE TABLE IF NOT EXISTS words (word TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    f"PRAGMA user_version = {_VERSION}",
)


class Lattices:
    """Open it in a `with` block. Until something is stored there is no file, and it reads as empty."""

    def __init__(self, project: Project) -> None:
        self.path = project.folder / "originals" / LATTICES_NAME
        self._project = project
        self._database: Database | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def transaction(self) -> AbstractContextManager[None]:
        return self._open().transaction()

    def put(self, item: str, richness: int, data: bytes) -> None:
        database = self._open()
        database.write("INSERT OR REPLACE INTO lattices VALUES (?, ?, ?)", item, richness, data)
        database.write("INSERT OR REPLACE INTO facts VALUES ('revision', ?)", secrets.token_hex(6))

    def add_words(self, words: Iterable[str]) -> None:
        self._open().write_many("INSERT OR IGNORE INTO words VALUES (?)", [(word,) for word in words])

    def get(self, item: str) -> tuple[int, bytes] | None:
        """Its richness and its data."""
        return next(iter(self._rows("SELECT richness, data FROM lattices WHERE item = ?", item)), None)

    def items(self) -> set[str]:
        return {item for (item,) in self._rows("SELECT item FROM lattices")}

    def words(self) -> list[str]:
        """Those in any lattice."""
        return [word for (word,) in self._rows("SELECT word FROM words")]

    def revision(self) -> str:
        """It changes whenever a lattice does."""
        return "".join(value for (value,) in self._rows("SELECT value FROM facts WHERE name = 'revision'"))

    def outnumber_audio(self) -> bool:
        """Whether more utterances have a lattice than have only audio."""
        if not (own := self.items()):
            return False
        rows = self._project.database.rows(
            "SELECT id, recording IS NOT NULL FROM items WHERE NOT retired AND kind = 'utterance'"
        )
        return sum(1 if item in own else -heard for item, heard in rows) > 0

    def _rows(self, sql: str, *values: object) -> list:
        return self._open().rows(sql, *values) if self._database or self.path.is_file() else []

    def _open(self) -> Database:
        if not self._database:
            self.path.parent.mkdir(exist_ok=True)
            self._database = database = Database(self.path)
            version = database.value("PRAGMA user_version")
            if version > _VERSION:
                self.close()
                raise EarmarkError(f"{self.path} was saved by a newer Earmark; update Earmark to open it.")
            if version < _VERSION:
                with database.transaction():
                    for statement in _TABLES:
                        database.rows(statement)
        return self._database
