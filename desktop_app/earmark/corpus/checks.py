"""The check set: a random sample, reserved at import, that measures error and serves nothing else.

Selected items are the hard ones, so they cannot measure error.
"""

from collections.abc import Iterable

from earmark.corpus.database import Database
from earmark.corpus.records import Kind

# The items that may join or leave the check set: training has seen neither them nor their speech under
# another id. One that was re-cut keeps the part of its parents.
_FREE = """SELECT id FROM items AS new WHERE number > ?1 AND kind = ?2 AND NOT retired AND parents = '[]'
    AND (?1 = 0 OR NOT EXISTS (
        SELECT 1 FROM items AS old WHERE old.recording = new.recording AND old.start < new.end
        AND old.number <= ?1 AND old.kind = ?2 AND coalesce(old.channel = new.channel, 1)
        AND 2 * (min(old.end, new.end) - max(old.start, new.start))
            > min(old.end - old.start, new.end - new.start)
        AND NOT EXISTS (SELECT 1 FROM checks WHERE task = ?3 AND item = old.id)))"""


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

    def settle(self, task: str, kind: Kind) -> None:
        """Training is about to read the items, so none of today's can join or leave the check set later."""
        with self._database.transaction():
            self.reserve(task, kind)  # an import may be under way, or have been killed
            self.fix(task)

    def fix(self, task: str) -> None:
        """Settle the check set exactly as it is."""
        self._database.write(
            "INSERT OR REPLACE INTO settings SELECT ?, coalesce(max(number), 0) FROM items", f"settled:{task}"
        )

    def reserve(self, task: str, kind: Kind) -> None:
        """Meet the quota for the answers there are, and set aside enough for all those to come."""
        database = self._database
        with database.transaction():
            settled = int(database.value("SELECT value FROM settings WHERE name = ?", f"settled:{task}") or 0)
            free = {item for (item,) in database.rows(_FREE, settled, kind, task)}
            if not free:
                return
            released = [(task, item) for item in free.intersection(self.all(task))]
            database.write_many("DELETE FROM checks WHERE task = ? AND item = ?", released)
            kept = set(self.all(task))
            rows = database.rows(
                """SELECT id, id IN (SELECT item FROM current_answers WHERE task = ? AND how != 'skipped')
                   FROM items WHERE NOT retired AND kind = ? ORDER BY draw""",
                *(task, kind),
            )
            answered = [item for item, done in rows if done]
            lacking = quota(len(answered)) - len(kept.intersection(answered))
            chosen = [item for item in answered if item in free][: max(0, lacking)]
            lacking = quota(len(rows)) - len(kept) - len(chosen)
            chosen += [item for item, done in rows if not done and item in free][: max(0, lacking)]
            self.add(task, chosen)
