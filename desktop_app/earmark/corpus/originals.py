"""Copies of imported files that are needed again: annotations to export into, and texts to learn from."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earmark.atomic import atomic_path
from earmark.corpus.database import Database


def is_kept_copy(path: Path) -> bool:
    """People put files of their own, such as recordings, into a folder called `originals`."""
    return bool(re.fullmatch(r"[0-9a-f]{20}\.[a-z]+", path.name)) and path.is_file()


@dataclass(frozen=True)
class Original:
    copy: Path  # inside the project
    kind: str  # such as "eaf" or "text"
    recording: str | None
    source: Path  # where it was imported from
    details: Mapping[str, Any]  # how it was read


class Originals:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder

    def keep(
        self, source: Path, content: bytes, kind: str, recording: str | None, details: Mapping[str, Any]
    ) -> bool:
        """Store a copy as the newest of its kind for the recording. False if it was there before."""
        name = f"{hashlib.sha256(content).hexdigest()[:20]}.{kind}"
        if not (self._folder / name).is_file():
            with atomic_path(self._folder / name) as partial:
                partial.write_bytes(content)
        known = self._database.value("SELECT 1 FROM originals WHERE name = ?", name)
        self._database.write(
            "INSERT OR REPLACE INTO originals VALUES (NULL, ?, ?, ?, ?, ?)",
            *(name, kind, recording or "", str(source), json.dumps(details)),
        )
        return not known

    def of(self, recording: str | None, kind: str) -> list[Original]:
        """Oldest first."""
        return self._where("recording = ? AND kind = ?", recording or "", kind)

    def all(self) -> list[Original]:
        return self._where("1")

    def forget(self, original: Original) -> None:
        """The copy stays, since a backup may name it."""
        self._database.write("DELETE FROM originals WHERE name = ?", original.copy.name)

    def _where(self, clause: str, *values: object) -> list[Original]:
        sql = f"SELECT name, kind, recording, source, details FROM originals WHERE {clause} ORDER BY number"
        return [
            Original(
                self._folder / Path(name).name, kind, recording or None, Path(source), json.loads(details)
            )
            for name, kind, recording, source, details in self._database.rows(sql, *values)
        ]
