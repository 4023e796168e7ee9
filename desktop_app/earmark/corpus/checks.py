"""The check set: a random sample, reserved at import, that measures error and serves nothing else.

Selected items are the hard ones, so they cannot measure error. A re-cut can mix a check's speech with speech
that training may have heard. Such a *mixed* item is kept from training like any check, and measures nothing.
"""

from collections.abc import Iterable

from earmark.corpus.database import Database
from earmark.corpus.items import asked_by
from earmark.corpus.records import TRANSCRIPT

# The items that may join or leave the check set: training has seen neither them nor their speech under
# another id. One that was re-cut keeps the part of its parents, unless the task is younger than the cut.
_FREE = """SELECT id FROM items AS new WHERE number > ?2 AND {new} AND NOT retired AND (?3 OR parents = '[]')
    AND NOT EXISTS (SELECT 1 FROM checks WHERE task = ?1 AND item = new.id AND mixed)
    AND (?2 = 0 OR NOT EXISTS (
        SELECT 1 FROM items AS old WHERE old.recording = new.recording AND old.start < new.end
        AND old.number <= ?2 AND {old} AND coalesce(old.channel = new.channel, 1)
        AND 2 * (min(old.end, new.end) - max(old.start, new.start))
            > min(old.end - old.start, new.end - new.start)
        AND NOT EXISTS (SELECT 1 FROM checks WHERE task = ?1 AND item = old.id)))"""


def quota(answers: int) -> int:
    """How many of so many answers are check items: a fifth until there are 30, then a twentieth."""
    return min(answers // 5, 30) + max(0, answers - 150) // 20


class Checks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, task: str) -> list[str]:
        """In the fixed order in which they are asked."""
        rows = self._database.rows(
            """SELECT id FROM checks JOIN items ON id = item WHERE task = ? AND NOT retired
               ORDER BY draw, number""",
            task,
        )
        return [item for (item,) in rows]

    def measuring(self, task: str) -> list[str]:
        """Without the mixed ones."""
        mixed = self.mixed(task)
        return [item for item in self.all(task) if item not in mixed]

    def mixed(self, task: str) -> set[str]:
        rows = self._database.rows("SELECT item FROM checks WHERE task = ? AND mixed", task)
        return {item for (item,) in rows}

    def standing(self, task: str) -> tuple[list[str], int, int]:
        """The check items still to ask, in order; the number of answers; and how many of those are checks."""
        answered = self._database.rows(
            f"""SELECT item, how != 'skipped' FROM current_answers JOIN items ON items.id = item
                WHERE task = ?1 AND {asked_by(task)} AND NOT retired""",
            task,
        )
        given = dict(answered)
        checks = self.measuring(task)
        waiting = [item for item in checks if item not in given]
        return waiting, sum(given.values()), sum(given.get(item, 0) for item in checks)

    def holds(self, task: str, item: str) -> bool:
        return bool(self._database.value("SELECT 1 FROM checks WHERE task = ? AND item = ?", task, item))

    def add(self, task: str, items: Iterable[str], mixed: bool = False) -> None:
        self._database.write_many(
            "INSERT OR IGNORE INTO checks VALUES (?, ?, ?)", [(task, item, mixed) for item in items]
        )

    def hand_on(self, task: str, old: str, new: str) -> None:
        """`new` takes a check's turn in the fixed order, and the models' drafts if its span is the same."""
        self.add(task, [new])
        self._database.write(
            "UPDATE items SET draw = (SELECT draw FROM items WHERE id = ?) WHERE id = ?", old, new
        )
        self._database.write(
            """INSERT OR IGNORE INTO check_drafts SELECT model, new.id, value
               FROM items AS old JOIN items AS new USING (start, end, recording) JOIN check_drafts
               WHERE old.id = ? AND new.id = ? AND old.channel IS new.channel AND item = old.id
               AND model IN (SELECT id FROM models)""",
            *(old, new),
        )

    def settle(self, task: str) -> None:
        """Training is about to read the items, so none of today's can join or leave the check set later."""
        with self._database.transaction():
            self.reserve(task)  # an import may be under way, or have been killed
            self.fix(task)

    def fix(self, task: str) -> None:
        """Settle the check set exactly as it is."""
        self._database.write(
            "INSERT OR REPLACE INTO settings SELECT ?, coalesce(max(number), 0) FROM items", f"settled:{task}"
        )

    def reserve(self, task: str) -> None:
        """Meet the quota for the answers there are, and set aside enough for all those to come."""
        database = self._database
        with database.transaction():
            settled = int(database.value("SELECT value FROM settings WHERE name = ?", f"settled:{task}") or 0)
            query = _FREE.format(new=asked_by(task, "new"), old=asked_by(task, "old"))
            young = not settled and task != TRANSCRIPT
            free = {item for (item,) in database.rows(query, task, settled, young)}
            if not free:
                return
            released = [(task, item) for item in free.intersection(self.all(task))]
            database.write_many("DELETE FROM checks WHERE task = ? AND item = ?", released)
            kept = set(self.measuring(task))
            rows = database.rows(
                f"""SELECT id, id IN (SELECT item FROM current_answers WHERE task = ?1 AND how != 'skipped')
                    FROM items WHERE NOT retired AND {asked_by(task)} ORDER BY draw""",
                task,
            )
            answered = [item for item, done in rows if done]
            lacking = quota(len(answered)) - len(kept.intersection(answered))
            chosen = [item for item in answered if item in free][: max(0, lacking)]
            lacking = quota(len(rows)) - len(kept) - len(chosen)
            chosen += [item for item, done in rows if not done and item in free][: max(0, lacking)]
            self.add(task, chosen)
