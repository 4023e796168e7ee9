"""The audio files that a project points at. They stay where they are and are never changed."""

import os
from collections.abc import Iterable
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

from earmark.corpus.database import Database
from earmark.corpus.records import Recording
from earmark.errors import EarmarkError

_SELECT = "SELECT id, path, duration, sample_rate, channels, size, modified, restricted FROM recordings"
_FACTS = attrgetter("duration", "sample_rate", "channels", "size", "modified", "restricted")
_SIGHTINGS_PER_COMMIT = 500
# A setting called restricted:ID is the restriction of a recording that the project lacks, as after a restore.
_AWAITED = "SELECT substr(name, length('restricted:') + 1) FROM settings WHERE name GLOB 'restricted:*'"


def all_restrictions(database: Database) -> list[str]:
    """Those of absent recordings too. For a database of any version."""
    rows = database.rows(f"SELECT id FROM recordings WHERE restricted UNION {_AWAITED}")
    return [name for (name,) in rows]


class Recordings:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder
        self._sightings: dict[str, Recording] = {}

    def add(self, recordings: Iterable[Recording]) -> None:
        """A recording that is known already takes the new place and keeps the rest."""
        self.keep_sightings()
        rows = [(r.id, str(r.path), self._relative(r.path), *_FACTS(r)) for r in recordings]
        with self._database.transaction():
            self._database.write_many(
                """INSERT INTO recordings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0) ON CONFLICT (id) DO UPDATE
                   SET path = excluded.path, relative_path = excluded.relative_path,
                       modified = excluded.modified""",
                rows,
            )
            awaited = {name for (name,) in self._database.rows(_AWAITED)}
            self.restrict(awaited.intersection(row[0] for row in rows))

    def sight(self, recording: Recording) -> None:
        """It was read and found to be the same. After a move there may be a great many, so they wait."""
        self._sightings[recording.id] = recording
        if len(self._sightings) >= _SIGHTINGS_PER_COMMIT:
            self.keep_sightings()

    def keep_sightings(self) -> None:
        seen, self._sightings = self._sightings, {}
        if seen:
            with suppress(EarmarkError):  # that only costs reading the files again
                self.add(seen.values())

    def get(self, recording: str) -> Recording:
        return self._where("WHERE id = ?", recording)[0]

    def find(self, recording: str) -> Recording | None:
        return next(iter(self._where("WHERE id = ?", recording)), None)

    def at(self, path: Path) -> list[Recording]:
        return self._where("WHERE path = ?", str(path))

    def all(self) -> dict[str, Recording]:
        return {recording.id: recording for recording in self._where("ORDER BY rowid")}

    def restricted(self) -> set[str]:
        return {recording.id for recording in self._where("WHERE restricted")}

    def restrict(self, recordings: Iterable[str], restricted: bool = True) -> None:
        """One that the project lacks is restricted when it arrives."""
        write = self._database.write
        with self._database.transaction():
            for name in recordings:
                known = write("UPDATE recordings SET restricted = ? WHERE id = ?", restricted, name)
                if restricted and not known:
                    write("INSERT OR IGNORE INTO settings VALUES ('restricted:' || ?, 'true')", name)
                else:
                    write("DELETE FROM settings WHERE name = 'restricted:' || ?", name)

    def is_cut(self, recording: str) -> bool:
        """Whether all its speech has been made into utterances."""
        return bool(self._database.value("SELECT cut FROM recordings WHERE id = ?", recording))

    def mark_cut(self, recordings: Iterable[str], cut: bool = True) -> None:
        rows = [(cut, recording) for recording in recordings]
        self._database.write_many("UPDATE recordings SET cut = ? WHERE id = ?", rows)

    def places(self, recording: Recording) -> list[Path]:
        """Where to look: the place it was seen, and that place if it has moved along with the project."""
        relative = self._database.value("SELECT relative_path FROM recordings WHERE id = ?", recording.id)
        return [recording.path, Path(os.path.normpath(self._folder / relative))]

    def _relative(self, path: Path) -> str:
        same_drive = path.anchor == self._folder.anchor
        return Path(os.path.relpath(path, self._folder) if same_drive else path).as_posix()

    def _where(self, clause: str, *values: object) -> list[Recording]:
        return [
            Recording(name, Path(path), duration, rate, channels, size, modified, bool(restricted))
            for name, path, duration, rate, channels, size, modified, restricted in self._database.rows(
                f"{_SELECT} {clause}", *values
            )
        ]
