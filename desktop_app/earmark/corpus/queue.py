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

    def batches_of(self, task: str, item: str) -> list[int]:
        """Oldest first."""
        rows = self._database.rows("SELECT batch FROM queue WHERE item = ? AND +task = ?", item, task)
        return sorted(number for (number,) in rows)

    def insert(
        self, task: str, number: int, after: str | None, items: Sequence[str], reason: str = ""
    ) -> None:
        """Those not yet in the batch go behind `after`, or else first. Without a reason, they share its."""
        rows = self._database.rows(
            "SELECT item, reason, touched FROM queue WHERE task = ? AND batch = ? ORDER BY position",
            *(task, number),
        )
        entries, there = [Queued(*row) for row in rows], [row[0] for row in rows]
        at = there.index(after) + 1 if after in there else 0
        reason = reason or entries[at - 1].reason
        entries[at:at] = [Queued(item, reason, touched=True) for item in items if item not in there]
        self.put(task, number, entries)

    def hand_on(self, task: str, old: str, new: Sequence[str]) -> None:
        for number in self.batches_of(task, old):
            self.insert(task, number, old, new)

    def touch(self, task: str, item: str) -> None:
        where, values = "task = ? AND batch = ? AND item = ? AND NOT touched", (task, self.newest(task), item)
        if self._database.value(f"SELECT 1 FROM queue WHERE {where}", *values):  # looking takes no lock
            self._database.write(f"UPDATE queue SET touched = 1 WHERE {where}", *values)
