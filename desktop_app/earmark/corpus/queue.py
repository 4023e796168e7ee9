"""The batches put before the linguist."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark.corpus.database import Database


@dataclass(frozen=True)
class Queued:
    item: str
    reason: str
    touched: bool = False  # once opened, it keeps its place


class Queue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def newest(self, task: str) -> int:
        """The number of the current batch; 0 before the first."""
        return self._database.value("SELECT coalesce(max(batch), 0) FROM queue WHERE task = ?", task)

    def batch(self, task: str, number: int) -> list[Queued]:
        rows = self._database.rows(
            """SELECT item, reason, touched FROM queue JOIN items ON id = item
               WHERE task = ? AND batch = ? AND NOT retired ORDER BY position""",
            task,
            number,
        )
        return [Queued(item, reason, bool(touched)) for item, reason, touched in rows]

    def put(self, task: str, number: int, entries: Sequence[Queued]) -> None:
        with self._database.transaction():
            self._database.write("DELETE FROM queue WHERE task = ? AND batch = ?", task, number)
            self._database.write_many(
                "INSERT INTO queue VALUES (?, ?, ?, ?, ?, ?)",
                [(task, number, at, e.item, e.reason, e.touched) for at, e in enumerate(entries)],
            )

    def touch(self, task: str, item: str) -> None:
        self._database.write(
            "UPDATE queue SET touched = 1 WHERE task = ? AND batch = ? AND item = ? AND NOT touched",
            *(task, self.newest(task), item),
        )
