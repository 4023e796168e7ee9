"""Texts that were changed both here and elsewhere. The one from here holds until the user chooses."""

from collections.abc import Iterable
from dataclasses import dataclass

from earmark.corpus.answers import Answers
from earmark.corpus.database import Database
from earmark.corpus.records import Answer


@dataclass(frozen=True)
class Conflict:
    ours: Answer
    theirs: Answer
    source: str  # the file or project that theirs came from


class Conflicts:
    def __init__(self, database: Database, answers: Answers) -> None:
        self._database = database
        self._answers = answers

    def add(self, ours: Answer, theirs: Answer, source: str) -> None:
        """Both go into the history."""
        with self._database.transaction():
            self._answers.add([theirs])
            again = self._answers.restore(ours)
            self._database.write("UPDATE conflicts SET against = ? WHERE against = ?", again.id, ours.id)
            self._database.write(
                "INSERT OR REPLACE INTO conflicts VALUES (?, ?, ?)", theirs.id, again.id, source
            )

    def adopt(self, conflicts: Iterable[Conflict]) -> None:
        """Those left open in a copy of the project whose answers have been merged in."""
        rows = [(one.theirs.id, one.ours.id, one.source) for one in conflicts]
        self._database.write_many("INSERT OR IGNORE INTO conflicts VALUES (?, ?, ?)", rows)

    def all(self) -> list[Conflict]:
        """Those still open. Editing the text afterwards settles a conflict too."""
        return self._open("item IN (SELECT id FROM items WHERE id = a.item AND NOT retired)")

    def of(self, item: str) -> list[Conflict]:
        return self._open("item = ?", item)

    def _open(self, condition: str, *values: object) -> list[Conflict]:
        rows = self._database.rows(
            f"""SELECT against, answer, source FROM conflicts JOIN answers AS a ON id = against
               WHERE number = (SELECT max(number) FROM answers WHERE task = a.task AND item = a.item)
               AND {condition} ORDER BY number""",
            *values,
        )
        pairs = [
            (self._answers.by_id(ours), self._answers.by_id(theirs), source) for ours, theirs, source in rows
        ]
        return [Conflict(ours, theirs, source) for ours, theirs, source in pairs if ours and theirs]

    def settle_all(self, take_theirs: bool) -> None:
        with self._database.transaction():
            # Settling one changes the others of its item, so those wait for the next pass.
            while one_each := {(one.ours.item, one.ours.task): one for one in reversed(self.all())}:
                for conflict in one_each.values():
                    self.settle(conflict, take_theirs)

    def settle(self, conflict: Conflict, take_theirs: bool) -> None:
        with self._database.transaction():
            self._database.write("DELETE FROM conflicts WHERE answer = ?", conflict.theirs.id)
            if take_theirs:
                again = self._answers.restore(conflict.theirs)
                self._database.write(
                    "UPDATE conflicts SET against = ? WHERE against = ?", again.id, conflict.ours.id
                )
