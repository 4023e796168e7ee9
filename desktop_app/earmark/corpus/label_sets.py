"""The project's label sets. Each is a task whose answers are the names of classes."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any
from unicodedata import normalize

from earmark.corpus.answers import Answers
from earmark.corpus.checks import Checks
from earmark.corpus.database import Database
from earmark.corpus.records import LABEL_PREFIX, SOUND_PREFIX, digest
from earmark.errors import EarmarkError

MOST_CLASSES = 1000


@dataclass(frozen=True)
class LabelSet:
    task: str
    name: str
    classes: tuple[str, ...] = ()  # in the order in which they were named
    choices: Mapping[str, Any] = field(default_factory=dict)  # the fields of its recipe that the user changed

    @property
    def of_sounds(self) -> bool:
        return self.task.startswith(SOUND_PREFIX)

    def class_named(self, text: str) -> str | None:
        """In phonetic alphabets a capital is another sound, so there letter case counts."""
        text = tidy(text)
        if text in self.classes:
            return text
        alike = [one for one in self.classes if one.casefold() == text.casefold()]
        return alike[0] if alike and not self.of_sounds else None


def tidy(name: str) -> str:
    return " ".join(normalize("NFC", name).split())


class LabelSets:
    def __init__(self, database: Database, answers: Answers, checks: Checks) -> None:
        self._database = database
        self._answers = answers
        self._checks = checks

    def all(self, removed_too: bool = False) -> list[LabelSet]:
        return self._where("? OR NOT removed ORDER BY rowid", removed_too)

    def get(self, task: str) -> LabelSet:
        found = self._where("task = ?", task)
        if not found:
            raise EarmarkError(f"{self._database.path.parent} has no label set {task}.")
        return found[0]

    def named(self, name: str) -> LabelSet | None:
        return _named(self.all(), name)

    def require(self, name: str) -> LabelSet:
        if found := self.named(name):
            return found
        known = ", ".join(one.name for one in self.all())
        has = f"it has {known}" if known else "it has none"
        raise EarmarkError(f"{self._database.path.parent} has no label set called {name}; {has}.")

    def add(self, name: str, of_sounds: bool, classes: Iterable[str] = ()) -> LabelSet:
        """One that has this name, or had it when it was removed, is the one that gains the classes."""
        with self._database.transaction():
            removed = [one for one in self._where("removed") if one.of_sounds == of_sounds]
            known = self.named(name) or _named(removed, name)
            if known and known.of_sounds != of_sounds:
                about = "sounds" if known.of_sounds else "utterances"
                raise EarmarkError(f"There is already a label set called {known.name}, for {about}.")
            task = known.task if known else self._new_task(_checked(name), of_sounds)
            self._database.write(
                "INSERT INTO label_sets VALUES (?, ?, '[]', '{}', 0) ON CONFLICT DO UPDATE SET removed = 0",
                *(task, tidy(name)),
            )
            self._checks.reserve(task)
            return self.add_classes(task, classes)

    def adopt(self, one: LabelSet, removed: bool) -> None:
        """A set from another copy of the project, which keeps its task so that the copies go on agreeing."""
        self._database.write("INSERT INTO label_sets VALUES (?, '', '[]', '{}', ?)", one.task, removed)
        self._put(one)

    def add_classes(self, task: str, names: Iterable[str]) -> LabelSet:
        with self._database.transaction():
            before = now = self.get(task)
            for name in filter(None, map(tidy, dict.fromkeys(names))):
                if now.class_named(name) is None:
                    now = replace(now, classes=(*now.classes, name))
                if len(now.classes) > MOST_CLASSES:
                    raise EarmarkError(f"{now.name} would have over {MOST_CLASSES:,} classes, the limit.")
            if now != before:
                self._put(now)
        return now

    def rename(self, task: str, name: str) -> None:
        with self._database.transaction():
            if (other := self.named(name)) and other.task != task:
                raise EarmarkError(f"There is already a label set called {other.name}.")
            self._put(replace(self.get(task), name=_checked(name)))

    def rename_class(self, task: str, old: str, new: str) -> None:
        """Giving it another class's name merges the two. The labels keep their authors and history."""
        with self._database.transaction():
            was = self.get(task)
            others = replace(was, classes=tuple(one for one in was.classes if one != old))
            if (new := others.class_named(new) or _checked(new)) == old:
                return
            classes = dict.fromkeys(new if one == old else one for one in was.classes)
            self._put(replace(was, classes=tuple(classes)))
            for answer in self._answers.current(task).values():
                if answer.given and answer.value == old:
                    self._answers.restore(replace(answer, value=new))
            self._database.write(
                "UPDATE check_drafts SET value = ? WHERE value = ? AND model IN"
                " (SELECT id FROM models WHERE task = ?)",
                *(new, old, task),
            )

    def drop_class(self, task: str, name: str) -> None:
        with self._database.transaction():
            if any(one.given and one.value == name for one in self._answers.current(task).values()):
                raise EarmarkError(f"{name} is in use: merge it with another class instead.")
            was = self.get(task)
            self._put(replace(was, classes=tuple(one for one in was.classes if one != name)))

    def choose(self, task: str, choices: Mapping[str, Any]) -> None:
        with self._database.transaction():
            self._put(replace(self.get(task), choices=choices))

    def include(self, task: str, items: Iterable[str]) -> int:
        """Make segments part of a set of sounds. Returns how many were new to it."""
        rows = [(task, item) for item in items]
        return self._database.write_many("INSERT OR IGNORE INTO members VALUES (?, ?)", rows)

    def members(self, recording: str | None = None) -> dict[str, set[str]]:
        """The segments of each set of sounds, retired ones too, in one recording or in all."""
        found: dict[str, set[str]] = {one.task: set() for one in self.all(removed_too=True) if one.of_sounds}
        for task, members in found.items():
            rows = self._database.rows(
                f"""SELECT id FROM items WHERE {"recording = ?2" if recording else "?2 IS NULL"}
                    AND EXISTS (SELECT 1 FROM members WHERE task = ?1 AND item = id)""",
                *(task, recording),
            )
            members.update(item for (item,) in rows)
        return found

    def remove(self, task: str) -> None:
        """Its labels stay in the store, and come back if a set is given its name again."""
        self._database.write("UPDATE label_sets SET removed = 1 WHERE task = ?", task)

    def _new_task(self, name: str, of_sounds: bool) -> str:
        """From the name, so that copies of a project agree; a set that was renamed may hold the first."""
        prefix = SOUND_PREFIX if of_sounds else LABEL_PREFIX
        tasks = (prefix + digest(name.casefold(), attempt) for attempt in count())
        return next(task for task in tasks if not self._where("task = ?", task))

    def _put(self, one: LabelSet) -> None:
        self._database.write(
            "UPDATE label_sets SET name = ?, classes = ?, choices = ? WHERE task = ?",
            *(one.name, json.dumps(one.classes), json.dumps(one.choices), one.task),
        )

    def _where(self, clause: str, *values: object) -> list[LabelSet]:
        rows = self._database.rows(
            f"SELECT task, name, classes, choices FROM label_sets WHERE {clause}", *values
        )
        return [LabelSet(task, name, tuple(json.loads(a)), json.loads(b)) for task, name, a, b in rows]


def _named(sets: Iterable[LabelSet], name: str) -> LabelSet | None:
    return next((one for one in sets if one.name.casefold() == tidy(name).casefold()), None)


def _checked(name: str) -> str:
    if not tidy(name):
        raise EarmarkError("A name cannot be empty.")
    return tidy(name)
