"""A backup is a zip of a verified copy of the database, with a few facts to list it by."""

import json
import secrets
import shutil
import time
import zlib
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import get_type_hints
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from earmark.atomic import atomic_path, scratch_path
from earmark.corpus.database import DamagedDatabaseError, Database
from earmark.corpus.recordings import all_restrictions
from earmark.corpus.records import LABEL_PREFIX, SOUND_PREFIX, TRANSCRIPT, digest
from earmark.errors import EarmarkError

BACKUPS = "backups"  # the folder in a project
SHELF = "Earmark backups"  # the folder on a second drive
# Occasions
BEFORE_UPGRADE = "before an upgrade"
BEFORE_RESTORE = "before a restore"

_DATABASE, _FACTS = "project.sqlite", "backup.json"
_MOST_FACTS_BYTES = 10_000_000
_UNREADABLE = (
    OSError,
    BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    OverflowError,
    ValueError,
    TypeError,
    RuntimeError,
)
# By table, what changes whenever people's work does. Batches and models can be made again.
_WORK = {
    "answers": "id FROM answers ORDER BY number DESC LIMIT 1",
    "items": "max(number), total(turns), total(retired) FROM items",
    "recordings": "count(*), total(length(path)), group_concat(iif(restricted, id, NULL)) FROM recordings",
    "exchanges": "max(number) FROM exchanges",
    "members": "count(*) FROM members",
    **{name: f"* FROM {name}" for name in ("settings", "unfinished", "originals", "conflicts", "label_sets")},
}


@dataclass(frozen=True)
class Backup:
    path: Path
    time: str  # ISO 8601, by the computer's clock and in its zone
    order: int  # rises even if a field laptop's clock jumps back
    occasion: str  # "" for a regular one
    transcribed: int
    transcribed_minutes: float
    labels: int
    answers: int  # all that were ever given, so a correction counts too
    work: str  # as `work_digest` gives it
    origin: str  # the id of the first answer, which tells one project from another
    restricted: list[str]  # recordings

    @property
    def table(self) -> Path:
        return self.path.with_suffix(".csv")


def work_digest(database: Database) -> str:
    """For a database of any version."""
    tables = {name for (name,) in database.rows("SELECT name FROM sqlite_master")}
    return digest(*(database.rows(f"SELECT {query}") for table, query in _WORK.items() if table in tables))


def write_backup(database: Database, folder: Path, occasion: str = "", after: int = 0) -> Backup:
    """It comes after those in the folder, and after one elsewhere whose order is `after`."""
    now = datetime.now().astimezone()
    path = folder / f"{now:%Y-%m-%d_%H-%M-%S}_{secrets.token_hex(2)}.zip"
    order = max(int(time.time()), last_order(folder) + 1, after + 1)
    with atomic_path(path) as partial, scratch_path(folder) as copy:
        database.copy_to(copy)
        database.check_whole(copy)
        with closing(Database(copy)) as copied:
            backup = Backup(
                path,
                now.isoformat(timespec="seconds"),
                order,
                occasion,
                *_amounts(copied),
                copied.value("SELECT count(*) FROM answers"),
                work_digest(copied),
                copied.value("SELECT id FROM answers ORDER BY number LIMIT 1") or "",
                all_restrictions(copied),
            )
        with ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.write(copy, _DATABASE)
            # Left undated, since a zip cannot hold the date of a clock that has fallen back to 1970.
            archive.writestr(ZipInfo(_FACTS), json.dumps(asdict(backup) | {"path": path.name}))
    return backup


def read_backup(path: Path) -> Backup:
    try:
        with ZipFile(path) as archive, archive.open(_FACTS) as part:
            facts = json.loads(part.read(_MOST_FACTS_BYTES)) | {"path": path}
        return Backup(**{name: kind(facts[name]) for name, kind in get_type_hints(Backup).items()})
    except _UNREADABLE as error:
        raise EarmarkError(f"{path} is not an Earmark backup, or is damaged.") from error


def backups_in(folder: Path | None) -> list[Backup]:
    """Newest first. What cannot be read is passed over, and so is never deleted."""
    found = []
    with suppress(OSError):
        for path in folder.glob("*.zip") if folder else ():
            with suppress(EarmarkError):
                found.append(read_backup(path))
    return sorted(found, key=lambda one: one.order, reverse=True)


def last_order(folder: Path | None) -> int:
    return max((one.order for one in backups_in(folder)), default=0)


def unpack(backup: Backup, target: Path) -> None:
    """The zip's checksum shows that it is the copy which was verified."""
    try:
        with ZipFile(backup.path) as archive, archive.open(_DATABASE) as part, target.open("wb") as file:
            if archive.getinfo(_DATABASE).file_size > shutil.disk_usage(target.parent).free:
                raise EarmarkError(f"{backup.path} could not be unpacked: the disk is too full.")
            shutil.copyfileobj(part, file)
    except OSError as error:
        raise EarmarkError(f"{backup.path} could not be unpacked: {error.strerror or error}.") from error
    except _UNREADABLE as error:
        raise DamagedDatabaseError(f"{backup.path} is damaged.") from error


def _amounts(database: Database) -> tuple[int, float, int]:
    """Transcripts, their minutes, and labels."""
    return database.rows(
        """SELECT count(*) FILTER (WHERE task = ?1), total(end - start) FILTER (WHERE task = ?1) / 60,
                  count(*) FILTER (WHERE task GLOB ?2 OR task GLOB ?3)
           FROM current_answers JOIN items ON items.id = item WHERE how != 'skipped' AND NOT retired""",
        *(TRANSCRIPT, f"{LABEL_PREFIX}*", f"{SOUND_PREFIX}*"),
    )[0]
