"""People's answers. They are only ever appended, and the newest for an item and task holds."""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import attrgetter

from earmark.corpus.database import Database
from earmark.corpus.records import Answer, How, digest, now

_COLUMNS = "id, item, task, value, how, author, time, seconds"
_LIVE = "task = ? AND item IN (SELECT id FROM items WHERE NOT retired)"


@dataclass(frozen=True)
class Work:
    """How much has been answered."""

    answers: int
    minutes: float
    characters: int
    seconds_spent: float


def new_answer(item: str, task: str, value: str, how: How, author: str, seconds: float = 0.0) -> Answer:
    return Answer(secrets.token_hex(10), item, task, value, how, author, now(), seconds)


def carried(history: Iterable[Answer], item: str) -> list[Answer]:
    """The answers as a re-cut item inherits them, under ids that every copy of the project derives alike."""
    return [replace(one, id=digest(one.id, item), item=item, seconds=0.0) for one in history]


class Answers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, answers: Iterable[Answer]) -> None:
        self._database.write_many(
            f"INSERT INTO answers ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
            map(attrgetter(*_COLUMNS.split(", ")), answers),
        )

    def get(self, item: str, task: str) -> Answer | None:
        return next(iter(self._from("current_answers WHERE task = ? AND item = ?", task, item)), None)

    def by_id(self, answer: str) -> Answer | None:
        return next(iter(self._from("answers WHERE id = ?", answer)), None)

    def restore(self, answer: Answer) -> Answer:
        """Make an earlier answer hold again, under its own author and date."""
        again = replace(answer, id=secrets.token_hex(10), seconds=0.0)
        self.add([again])
        return again

    def current(self, task: str) -> dict[str, Answer]:
        """By item, oldest first, skips included."""
        return {a.item: a for a in self._from(f"current_answers WHERE {_LIVE} ORDER BY number", task)}

    def history(self, item: str, task: str) -> list[Answer]:
        return self._from("answers WHERE task = ? AND item = ? ORDER BY number", task, item)

    def of_items(self, items: Iterable[str]) -> list[Answer]:
        """Of every task, oldest first."""
        return self._from(
            "answers WHERE item IN (SELECT value FROM json_each(?)) ORDER BY number", json.dumps(list(items))
        )

    def items_that_had(self, task: str, values: Iterable[str]) -> dict[str, list[str]]:
        """By value, the items for which it is or was the answer, in the order in which they got it."""
        found = defaultdict(list)
        for value, item in self._database.rows(
            """SELECT value, item FROM answers WHERE task = ? AND value IN (SELECT value FROM json_each(?))
               GROUP BY value, item ORDER BY min(number)""",
            *(task, json.dumps(list(values))),
        ):
            found[value].append(item)
        return dict(found)

    def histories(self) -> dict[tuple[str, str], list[Answer]]:
        """By item and task."""
        histories = defaultdict(list)
        for answer in self._from("answers ORDER BY number"):
            histories[answer.item, answer.task].append(answer)
        return histories

    def carry(self, old: str, new: str) -> None:
        """Give a re-cut item all the history and the half-typed text of the one it replaces."""
        self.add(carried(self.of_items([old]), new))
        self._database.write(
            """INSERT OR IGNORE INTO unfinished
               SELECT task, ?, text, draft, begun_on FROM unfinished WHERE item = ?""",
            *(new, old),
        )

    def any_work(self, item: str) -> bool:
        """Whether anyone has answered it or begun to."""
        return bool(
            self._database.value(
                "SELECT 1 FROM answers WHERE item = ?1 UNION ALL SELECT 1 FROM unfinished WHERE item = ?1",
                item,
            )
        )

    def work(self, task: str) -> Work:
        count, seconds, characters = self._database.rows(
            """SELECT count(*), total(end - start), total(length(value)) FROM current_answers
               JOIN items ON items.id = item WHERE task = ? AND how != 'skipped' AND NOT retired""",
            task,
        )[0]
        spent = self._database.value("SELECT total(seconds) FROM answers WHERE task = ?", task)
        return Work(count, seconds / 60, int(characters), spent)

    def keep_unfinished(self, item: str, task: str, text: str, draft: str) -> None:
        """Half-typed text, with the draft that it started from. It is not an answer."""
        self._database.write(
            """INSERT INTO unfinished
               VALUES (?1, ?2, ?3, ?4, (SELECT id FROM current_answers WHERE task = ?1 AND item = ?2))
               ON CONFLICT DO UPDATE SET text = ?3, draft = ?4""",
            *(task, item, text, draft),
        )

    def when_begun(self, item: str, task: str, now: Answer | None) -> Answer | None:
        """The answer that held when the item's half-typed text was begun; `now` if it has none."""
        found = self._database.rows("SELECT begun_on FROM unfinished WHERE task = ? AND item = ?", task, item)
        return self.by_id(found[0][0]) if found else now

    def unfinished(self, item: str, task: str) -> tuple[str, str] | None:
        found = self._database.rows(
            "SELECT text, draft FROM unfinished WHERE task = ? AND item = ?", task, item
        )
        return found[0] if found else None

    def drop_unfinished(self, item: str, task: str) -> None:
        self._database.write("DELETE FROM unfinished WHERE task = ? AND item = ?", task, item)

    def _from(self, clause: str, *values: object) -> list[Answer]:
        return [
            Answer(name, item, task, value, How(how), author, time, seconds)
            for name, item, task, value, how, author, time, seconds in self._database.rows(
                f"SELECT {_COLUMNS} FROM {clause}", *values
            )
        ]
