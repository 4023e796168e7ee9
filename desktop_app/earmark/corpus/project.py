"""A project: a folder with one database of all human work, the models, and a cache that may be deleted."""

import json
from pathlib import Path
from typing import Any, Self

from earmark.corpus import schema
from earmark.corpus.answers import Answers
from earmark.corpus.checks import Checks
from earmark.corpus.conflicts import Conflicts
from earmark.corpus.database import Database
from earmark.corpus.exchanges import Exchanges
from earmark.corpus.items import Items
from earmark.corpus.label_sets import LabelSets
from earmark.corpus.models import Models
from earmark.corpus.originals import Originals
from earmark.corpus.queue import Queue
from earmark.corpus.recordings import Recordings
from earmark.errors import EarmarkError

DATABASE_NAME = "project.sqlite"


def is_project(folder: Path) -> bool:
    return (folder / DATABASE_NAME).is_file()


class Project:
    """Belongs to the thread that opened it. Other threads and processes open their own."""

    def __init__(self, folder: Path, create: bool = False, database: Path | None = None) -> None:
        """`database` is a copy to use in place of the folder's own."""
        folder = folder.resolve()
        self.folder = folder.parent if folder.name == DATABASE_NAME else folder
        self.cache_folder = self.folder / "cache"
        if not is_project(self.folder):
            if not create:
                raise EarmarkError(f"{folder} is not an Earmark project: it has no {DATABASE_NAME}.")
            if folder.is_file():
                raise EarmarkError(f"{folder} is a file, and a project is a folder.")
            self.folder.mkdir(parents=True, exist_ok=True)
        self.database = Database(database or self.folder / DATABASE_NAME)
        try:
            self._migrate(create)
        except BaseException:
            self.close()
            raise
        self.transaction = self.database.transaction
        self.recordings = Recordings(self.database, self.folder)
        self.items = Items(self.database)
        self.answers = Answers(self.database)
        self.originals = Originals(self.database, self.folder / "originals")
        self.exchanges = Exchanges(self.database)
        self.conflicts = Conflicts(self.database, self.answers)
        self.checks = Checks(self.database)
        self.label_sets = LabelSets(self.database, self.answers, self.checks)
        self.queue = Queue(self.database)
        self.models = Models(self.database, self.folder / "models")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def settings(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self.database.rows("SELECT * FROM settings")}

    def set(self, **settings: object) -> None:
        rows = [(name, json.dumps(value)) for name, value in settings.items()]
        self.database.write_many("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)

    def _migrate(self, create: bool) -> None:
        database = self.database
        if database.value("PRAGMA application_id") != schema.APPLICATION_ID:
            if database.value("SELECT count(*) FROM sqlite_master"):
                raise EarmarkError(f"{database.path} belongs to another program.")
            if not create:
                raise EarmarkError(f"{database.path} is empty.")
        version = database.value("PRAGMA user_version")
        if version > schema.VERSION:
            raise EarmarkError(f"{self.folder} was saved by a newer Earmark; update Earmark to open it.")
        if version == schema.VERSION:
            return
        with database.transaction():
            # Read again under the lock: another process may have got there first.
            for step in schema.MIGRATIONS[database.value("PRAGMA user_version") :]:
                for statement in step:
                    database.rows(statement)
            database.rows(f"PRAGMA application_id = {schema.APPLICATION_ID}")
            database.rows(f"PRAGMA user_version = {schema.VERSION}")
