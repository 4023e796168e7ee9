"""The check set: a random sample, reserved at import, that measures error and serves nothing else.

Selected items are the hard ones, so they cannot measure error.
"""

from collections.abc import Iterable

from earmark.corpus.database import Database
from earmark.corpus.records import Kind


def quota(answers: int) -> int:
    """How many of so many answers are check items: a fifth until there are 30, then a twentieth."""
    return min(answers // 5, 30) + max(0, answers - 150) // 20


class Checks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, task: str) -> list[str]:
        """In the fixed order in which they are asked."""
        rows = self._database.rows(
            "SELECT id FROM checks JOIN items ON id = item WHERE task = ? AND NOT retired ORDER BY draw", task
        )
        return [item for (item,) in rows]

    def standing(self, task: str, kind: Kind) -> tuple[list[str], int, int]:
        """The check items still to ask, in order; the number of answers; and how many of those are checks."""
        answered = self._database.rows(
            """SELECT item, how != 'skipped' FROM current_answers JOIN items ON items.id = item
               WHERE task = ? AND kind = ? AND NOT retired""",
            task,
            kind,
        )
        given = dict(answered)
        checks = self.all(task)
        waiting = [item for item in checks if item not in given]
        return waiting, sum(given.values()), sum(given.get(item, 0) for item in checks)

    def holds(self, task: str, item: str) -> bool:
        return bool(self._database.value("SELECT 1 FROM checks WHERE task = ? AND item = ?", task, item))

    def add(self, task: str, items: Iterable[str]) -> None:
        self._database.write_many(
            "INSERT OR IGNORE INTO checks VALUES (?, ?)", [(task, item) for item in items]
        )

    def settle(self, task: str) -> None:
        """Training is about to read the items, so none of today's can join or leave the check set later."""
        self._database.write(
            "INSERT OR REPLACE INTO settings SELECT ?, coalesce(max(number), 0) FROM items", f"settled:{task}"
        )

    def reserve(self, task: str, kind: Kind) -> None:
        """Meet the quota for the answers there are, and set aside enough for all those to come."""
        database = self._database
        with database.transaction():
            settled = int(database.value("SELECT value FROM settings WHERE name = ?", f"settled:{task}") or 0)
            database.write(
                "DELETE FROM checks WHERE task = ? AND item IN (SELECT id FROM items WHERE number > ?)",
                task,
                settled,
            )
            rows = database.rows(
                """SELECT id, number > ?, id IN (SELECT item FROM checks WHERE task = ?),
                          id IN (SELECT item FROM current_answers WHERE task = ? AND how != 'skipped')
                   FROM items WHERE NOT retired AND kind = ? ORDER BY draw""",
                *(settled, task, task, kind),
            )
            answered = [row for row in rows if row[3]]
            waiting = [row for row in rows if not row[3]]
            lacking = quota(len(answered)) - sum(row[2] for row in answered)
            chosen = [row[0] for row in answered if row[1]][: max(0, lacking)]
            lacking = quota(len(rows)) - sum(row[2] for row in rows) - len(chosen)
            chosen += [row[0] for row in waiting if row[1]][: max(0, lacking)]
            self.add(task, chosen)
