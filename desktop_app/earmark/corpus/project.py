"""A project: a folder with one database of all human work, the models, and a cache that may be deleted."""

import json
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from earmark.corpus import schema
from earmark.corpus.answers import Answers
from earmark.corpus.backup_file import BACKUPS, BEFORE_UPGRADE, backups_in, write_backup
from earmark.corpus.checks import Checks
from earmark.corpus.conflicts import Conflicts
from earmark.corpus.database import DamagedDatabaseError, Database
from earmark.corpus.exchanges import Exchanges
from earmark.corpus.items import Items
from earmark.corpus.label_sets import LabelSets
from earmark.corpus.models import Models
from earmark.corpus.originals import Originals
from earmark.corpus.presence import present, was_ever_open
from earmark.corpus.queue import Queue
from earmark.corpus.recordings import Recordings
from earmark.errors import EarmarkError, UnwritableError

DATABASE_NAME = "project.sqlite"


class NoProjectError(EarmarkError):
    pass


def is_project(folder: Path) -> bool:
    return (folder / DATABASE_NAME).is_file()


def folder_of(path: Path) -> Path:
    """People name a project by its database too."""
    path = path.resolve()
    return path.parent if path.name == DATABASE_NAME else path


def version_of(database: Database) -> int:
    """0 if it is empty. Raises unless this Earmark can open it."""
    if database.value("PRAGMA application_id") != schema.APPLICATION_ID:
        if database.value("SELECT count(*) FROM sqlite_master"):
            raise EarmarkError(f"{database.path} belongs to another program.")
        return 0
    version = database.value("PRAGMA user_version")
    if version > schema.VERSION:
        raise EarmarkError(f"{database.path.parent} was saved by a newer Earmark; update Earmark to open it.")
    return version


class Project:
    """Belongs to the thread that opened it. Other threads and processes open their own."""

    def __init__(self, folder: Path, create: bool = False, database: Path | None = None) -> None:
        """`database` is a copy to use in place of the folder's own."""
        self.folder = folder_of(folder)
        self.cache_folder = self.folder / "cache"
        with ExitStack() as stack:
            if database:
                self.database = Database(database)
                stack.callback(self.database.close)
                if version_of(self.database) < schema.VERSION:
                    self._migrate()
            else:
                self._open(stack, create)
            self._held = stack.pop_all()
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
        with self._held:
            self.recordings.keep_sightings()

    def settings(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self.database.rows("SELECT * FROM settings")}

    def set(self, **settings: object) -> None:
        rows = [(name, json.dumps(value)) for name, value in settings.items()]
        self.database.write_many("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)

    def _open(self, stack: ExitStack, create: bool) -> None:
        folder, path = self.folder, self.folder / DATABASE_NAME
        # The lock comes first, since a restore replaces the file. But a refused project gains no lock file.
        if locked := was_ever_open(folder):
            stack.enter_context(present(folder))
        if not path.is_file():
            self._check_new(create, f"{folder} is not an Earmark project: it has no {DATABASE_NAME}.")
            if folder.is_file():
                raise EarmarkError(f"{folder} is a file, and a project is a folder.")
            folder.mkdir(parents=True, exist_ok=True)
        self.database = Database(path)
        stack.callback(self.database.close)
        version = version_of(self.database)
        if not version:
            self._check_new(create, f"{path} is empty.")
        if not locked:
            stack.enter_context(present(folder))
        self.database.rows("PRAGMA synchronous = EXTRA")  # or a power cut could undo the last edit
        if not version:
            self._migrate()
        elif version < schema.VERSION:
            self._upgrade()

    def _check_new(self, create: bool, otherwise: str) -> None:
        if backups_in(self.folder / BACKUPS):
            raise DamagedDatabaseError(f"{self.folder / DATABASE_NAME} is missing or empty.")
        if not create:
            raise NoProjectError(otherwise)

    def _upgrade(self) -> None:
        """Where nothing can be written, a copy in memory is upgraded, and can only be read."""
        try:
            self.database.check_writable()
            with suppress(DamagedDatabaseError):  # what can still be read of it must stay within reach
                write_backup(self.database, self.folder / BACKUPS, BEFORE_UPGRADE)
            self._migrate()
        except UnwritableError as error:
            self.database.detach()
            self._migrate()
            self.database.refusal = error

    def _migrate(self) -> None:
        database = self.database
        with database.transaction():
            # Read again under the lock: another process may have got there first.
            for step in schema.MIGRATIONS[database.value("PRAGMA user_version") :]:
                for statement in step:
                    database.rows(statement)
            database.rows(f"PRAGMA application_id = {schema.APPLICATION_ID}")
            database.rows(f"PRAGMA user_version = {schema.VERSION}")
