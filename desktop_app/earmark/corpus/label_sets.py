"""The project's label sets. Each is a task whose answers are the names of classes."""

import json
import re
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any, Self
from unicodedata import normalize

from earmark.corpus.answers import Answers
from earmark.corpus.checks import Checks
from earmark.corpus.conflicts import Conflicts
from earmark.corpus.database import Database
from earmark.corpus.records import LABEL_PREFIX, SOUND_PREFIX, digest
from earmark.errors import EarmarkError

MOST_CLASSES = 1000
_RENAMES = "renames:"  # with a task, the name of a setting


@dataclass(frozen=True)
class LabelSet:
    task: str
    name: str
    # The classes as they were named. One that leaves is blanked, so that the others keep their keys.
    places: tuple[str, ...] = ()
    choices: Mapping[str, Any] = field(default_factory=dict)  # the fields of its recipe that the user changed
    # Old and new names, oldest first; a dropped class has a blank new one. A name may be used again, so
    # models and predictions note how many of these there were when they were made.
    renames: tuple[tuple[str, str], ...] = ()

    @property
    def of_sounds(self) -> bool:
        return self.task.startswith(SOUND_PREFIX)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(filter(None, self.places))

    def class_named(self, text: str) -> str | None:
        """The class that has this name, or else the one that had it last."""
        key = self._key(text)
        return self._present.get(key) or self._former.get(key) or None

    def spelled(self, text: str) -> str:
        """As its class is called, or would be once added."""
        return self.class_named(text) or _class_name(text)

    def now_called(self, name: str, since: int) -> str:
        """A class as it was called after so many renames. Blank if it has been dropped."""
        for old, new in self.renames[since:]:
            name = new if name == old else name
        return name

    def with_classes(self, names: Iterable[str], anew: bool = False) -> Self:
        """With `anew`, a name that a class once had makes a new class. They take the blank places first."""
        new: dict[str, str] = {}
        for name in filter(None, map(_class_name, names)):
            if not (self._key(name) in self._present if anew else self.class_named(name)):
                new.setdefault(self._key(name), name)
        waiting = iter(new.values())
        places = [one or next(waiting, "") for one in self.places]
        return replace(self, places=(*places, *waiting))

    def with_renamed(self, old: str, new: str) -> Self:
        """Another class's name merges the two, and a blank one drops it."""
        other = self._present.get(self._key(new), old)
        new, place = (_class_name(new),) * 2 if other == old else (other, "")
        if new == old or old not in self.classes:
            return self
        places = tuple(place if one == old else one for one in self.places)
        return replace(self, places=places, renames=(*self.renames, (old, new)))

    def _key(self, name: str) -> str:
        """In phonetic alphabets a capital is another sound, so there letter case counts."""
        return _class_name(name) if self.of_sounds else _class_name(name).casefold()

    @cached_property
    def _present(self) -> dict[str, str]:
        return {self._key(one): one for one in self.classes}

    @cached_property
    def _former(self) -> dict[str, str]:
        return {self._key(old): self.now_called(old, at) for at, (old, _) in enumerate(self.renames)}


def tidy(name: str) -> str:
    return " ".join(normalize("NFC", name).split())


def _class_name(text: str) -> str:
    """pandas writes 1 as 1.0 once a column has blanks."""
    return re.sub(r"^(-?[0-9]+)\.0$", r"\1", tidy(text))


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

    def add_classes(self, task: str, names: Iterable[str], anew: bool = False) -> LabelSet:
        """`anew` is for names that a person gives on purpose, where a file's may be out of date."""
        with self._database.transaction():
            before = self.get(task)
            now = before.with_classes(names, anew)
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
            if (now := was.with_renamed(old, _checked(new))) == was:
                return
            self._put(now)
            new = now.now_called(old, len(was.renames))
            self._relabel(task, old, new)
            self._database.write(
                "UPDATE check_drafts SET value = ? WHERE value = ? AND model IN"
                " (SELECT id FROM models WHERE task = ?)",
                *(new, old, task),
            )

    def drop_class(self, task: str, name: str) -> None:
        with self._database.transaction():
            if any(one.given and one.value == name for one in self._answers.current(task).values()):
                raise EarmarkError(f"{name} is in use: merge it with another class instead.")
            self._put(self.get(task).with_renamed(name, ""))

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

    def _relabel(self, task: str, old: str, new: str) -> None:
        """A conflict stays open, under the new name, unless both its sides are now one class."""
        conflicts = Conflicts(self._database, self._answers)
        disputes = [
            c for c in conflicts.all() if c.ours.task == task and old in (c.ours.value, c.theirs.value)
        ]
        for dispute in disputes:
            conflicts.settle(dispute, take_theirs=False)
        for answer in self._answers.current(task).values():
            if answer.given and answer.value == old:
                self._answers.restore(replace(answer, value=new))
        for dispute in disputes:
            value = new if dispute.theirs.value == old else dispute.theirs.value
            if (ours := self._answers.get(dispute.ours.item, task)) and ours.value != value:
                theirs = replace(dispute.theirs, id=secrets.token_hex(10), value=value, seconds=0.0)
                conflicts.add(ours, theirs, dispute.source)

    def _new_task(self, name: str, of_sounds: bool) -> str:
        """From the name, so that copies of a project agree; a set that was renamed may hold the first."""
        prefix = SOUND_PREFIX if of_sounds else LABEL_PREFIX
        tasks = (prefix + digest(name.casefold(), attempt) for attempt in count())
        return next(task for task in tasks if not self._where("task = ?", task))

    def _put(self, one: LabelSet) -> None:
        self._database.write(
            "UPDATE label_sets SET name = ?, classes = ?, choices = ? WHERE task = ?",
            *(one.name, json.dumps(one.places), json.dumps(one.choices), one.task),
        )
        if one.renames:
            self._database.write(
                "INSERT OR REPLACE INTO settings VALUES (?, ?)", _RENAMES + one.task, json.dumps(one.renames)
            )

    def _where(self, clause: str, *values: object) -> list[LabelSet]:
        rows = self._database.rows(
            f"""SELECT task, name, classes, choices,
                coalesce((SELECT value FROM settings WHERE settings.name = '{_RENAMES}' || task), '[]')
                FROM label_sets WHERE {clause}""",
            *values,
        )
        return [
            LabelSet(task, name, tuple(json.loads(a)), json.loads(b), tuple(map(tuple, json.loads(c))))
            for task, name, a, b, c in rows
        ]


def _named(sets: Iterable[LabelSet], name: str) -> LabelSet | None:
    return next((one for one in sets if one.name.casefold() == tidy(name).casefold()), None)


def _checked(name: str) -> str:
    if not tidy(name):
        raise EarmarkError("A name cannot be empty.")
    return tidy(name)
