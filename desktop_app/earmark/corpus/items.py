"""The things to label."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from operator import attrgetter
from typing import Any

from earmark.corpus.database import Database
from earmark.corpus.records import LABEL_PREFIX, SOUND_PREFIX, Item, Kind, draw

_COLUMNS = "id, recording, start, end, channel, speaker, recorded, kind, parents, source, extra"
_PLAIN = attrgetter("id", "recording", "start", "end", "channel", "speaker", "recorded", "kind")
_PAGE = 2000  # items in one read, which keeps the desk from saving while it lasts


def asked_by(task: str, table: str = "items") -> str:
    """The SQL condition that a task asks about an item. The task's name must be the first parameter."""
    if task.startswith(SOUND_PREFIX):
        return f"EXISTS (SELECT 1 FROM members WHERE task = ?1 AND item = {table}.id)"
    kinds = "'utterance', 'text'" if task.startswith(LABEL_PREFIX) else "'utterance'"
    return f"?1 NOT NULL AND {table}.kind IN ({kinds})"


class Items:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, items: Iterable[Item]) -> int:
        """Returns how many were new. A known item only gains the details that it lacked."""
        rows = [
            (*_PLAIN(i), *map(json.dumps, (i.parents, i.source, i.extra)), draw("order", i.id)) for i in items
        ]
        with self._database.transaction():
            before = self.newest()
            self._database.write_many(
                f"""INSERT INTO items ({_COLUMNS}, draw) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
                    ON CONFLICT (id) DO UPDATE SET
                        speaker = iif(speaker = '', excluded.speaker, speaker),
                        recorded = iif(recorded = '', excluded.recorded, recorded),
                        source = json_patch(source, excluded.source),
                        extra = json_patch(extra, excluded.extra)""",
                rows,
            )
            return self.newest() - before

    def drop_extra(self, items: Iterable[str], column: str) -> None:
        self._database.write_many(
            "UPDATE items SET extra = json_patch(extra, json_object(?, NULL)) WHERE id = ?",
            [(column, item) for item in items],
        )

    def extra_columns(self) -> dict[str, int]:
        """Those of the utterances and texts, each with its number of different values."""
        rows = self._database.rows(
            """SELECT key, count(DISTINCT value) FROM items, json_each(extra)
               WHERE NOT retired AND kind != 'sound' GROUP BY key"""
        )
        return dict(rows)

    def newest(self) -> int:
        """Items are numbered as they arrive and never deleted, so this also counts them."""
        return self._database.value("SELECT coalesce(max(number), 0) FROM items")

    def retire(self, items: Iterable[str]) -> None:
        self._database.write_many(
            "UPDATE items SET retired = 1, turns = turns + 1 WHERE id = ? AND NOT retired",
            [(item,) for item in items],
        )

    def revive(self, item: str, instead_of: Iterable[str] = ()) -> None:
        """Those that it replaces become its parents, so that files which hold them lead back to it."""
        parents = list(dict.fromkeys([*self.get(item).parents, *instead_of]))
        self._database.write(
            "UPDATE items SET retired = 0, turns = turns + 1, parents = ? WHERE id = ? AND retired",
            *(json.dumps(parents), item),
        )

    def turns(self) -> dict[str, int]:
        """How often each was retired or revived, if ever."""
        return dict(self._database.rows("SELECT id, turns FROM items WHERE turns"))

    def catch_up(self, turns: Mapping[str, int]) -> None:
        """Take another copy's counts for the items that are in the same state there."""
        self._database.write_many(
            "UPDATE items SET turns = ?2 WHERE id = ?1 AND turns < ?2 AND retired = ?2 % 2", turns.items()
        )

    def exists(self, item: str) -> bool:
        return bool(self._where("id = ?", item))

    def speakers(self) -> list[str]:
        rows = self._database.rows("SELECT DISTINCT speaker FROM items WHERE speaker != '' AND NOT retired")
        return sorted(speaker for (speaker,) in rows)

    def touching(self, recording: str, start: float, end: float, retired: bool = False) -> list[Item]:
        return self._where(
            "retired = ? AND recording = ? AND end > ? AND start < ? ORDER BY start, end",
            *(retired, recording, start, end),
        )

    def get(self, item: str) -> Item:
        return self._where("id = ?", item)[0]

    def some(self, items: Iterable[str]) -> dict[str, Item]:
        """Those of `items` that exist and are not retired."""
        found = self._where("NOT retired AND id IN (SELECT value FROM json_each(?))", json.dumps(list(items)))
        return {item.id: item for item in found}

    def all(self, *kinds: Kind) -> list[Item]:
        return self._where(
            "NOT retired AND kind IN (SELECT value FROM json_each(?)) ORDER BY number", json.dumps(kinds)
        )

    def ever(self) -> list[tuple[Item, bool]]:
        """Every item that there has been, oldest first, and whether it is retired."""
        rows = self._database.rows(f"SELECT {_COLUMNS}, retired FROM items ORDER BY number")
        return [(_item(row[:-1]), bool(row[-1])) for row in rows]

    def retired_of(self, recording: str) -> list[Item]:
        return self._where("retired AND recording = ? ORDER BY number", recording)

    def of_recording(self, recording: str) -> list[Item]:
        return self._where("NOT retired AND recording = ? ORDER BY start, end", recording)

    def with_spans(self, spans: Iterable[tuple[float, float]]) -> dict[str, int]:
        """For each recording that has or had any of these spans, how many of them."""
        rows = self._database.rows(
            """SELECT recording, count(DISTINCT start) FROM items WHERE recording NOT NULL
               AND (start, end) IN (SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]')
                                    FROM json_each(?)) GROUP BY recording""",
            json.dumps(list(spans)),
        )
        return dict(rows)

    def asked(self, task: str) -> list[Item]:
        """All that a task asks about."""
        return list(chain.from_iterable(self.pages(task, self.newest())))

    def pages(self, task: str, last: int) -> Iterator[list[Item]]:
        """What a task asks about among the first `last` items, some at a time, in the order of import."""
        clause = f"{asked_by(task)} AND NOT retired AND number BETWEEN ?2 AND ?3 ORDER BY number"
        for first in range(1, last + 1, _PAGE):
            yield self._where(clause, task, first, min(first + _PAGE - 1, last))

    def asked_among(self, task: str, items: Iterable[str]) -> set[str]:
        rows = self._database.rows(
            f"SELECT id FROM items WHERE {asked_by(task)} AND id IN (SELECT value FROM json_each(?2))",
            *(task, json.dumps(list(items))),
        )
        return {item for (item,) in rows}

    def count_asked(self, task: str) -> int:
        return self._database.value(
            f"SELECT count(*) FROM items WHERE {asked_by(task)} AND NOT retired", task
        )

    def unanswered(self, task: str, most: int = -1, among: Iterable[str] | None = None) -> list[Item]:
        """The pool, without the check set, in a fixed random order."""
        only = "?3 IS NULL" if among is None else "id IN (SELECT value FROM json_each(?3))"
        return self._where(
            f"""{only} AND NOT retired AND {asked_by(task)}
                AND NOT EXISTS (SELECT 1 FROM current_answers WHERE task = ?1 AND item = items.id)
                AND NOT EXISTS (SELECT 1 FROM checks WHERE task = ?1 AND item = items.id)
                ORDER BY draw LIMIT ?2""",
            *(task, most, None if among is None else json.dumps(list(among))),
        )

    def totals(self, *kinds: Kind) -> tuple[int, float]:
        """The number of items, and their seconds."""
        return self._database.rows(
            """SELECT count(*), total(end - start) FROM items
               WHERE NOT retired AND kind IN (SELECT value FROM json_each(?))""",
            json.dumps(kinds),
        )[0]

    def _where(self, clause: str, *values: object) -> list[Item]:
        return [
            _item(row) for row in self._database.rows(f"SELECT {_COLUMNS} FROM items WHERE {clause}", *values)
        ]


def _item(row: Any) -> Item:
    name, recording, start, end, channel, speaker, recorded, kind, *rest = row
    parents, source, extra = json.loads(f"[{','.join(rest)}]")
    return Item(
        name, recording, start, end, channel, speaker, recorded, Kind(kind), tuple(parents), source, extra
    )
