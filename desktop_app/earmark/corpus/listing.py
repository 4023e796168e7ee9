"""Utterances with all that people have said about them, for tables and searches."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from earmark.corpus.project import Project
from earmark.corpus.records import FLAG, NOTE, TRANSCRIPT, Kind

_CHUNK = 1000  # rows in one read, which keeps the desk from saving while it lasts


class Listed(NamedTuple):
    number: int
    id: str
    path: str  # of its recording; empty if it has none
    name: str  # what the file that it came from called it
    start: float
    speaker: str
    check: int
    how: str  # of its transcript; empty if it has no answer
    value: str
    flagged: int
    note: str


_SELECT = f"""
    SELECT items.number, items.id, coalesce(path, ''),
        CASE WHEN path IS NULL THEN coalesce(json_extract(source, '$.utterance_id'), '') ELSE '' END,
        start, speaker, EXISTS (SELECT 1 FROM checks WHERE task = '{TRANSCRIPT}' AND item = items.id),
        coalesce(said.how, ''), coalesce(said.value, ''),
        EXISTS (SELECT 1 FROM current_answers WHERE task = '{FLAG}' AND item = items.id),
        coalesce((SELECT value FROM current_answers WHERE task = '{NOTE}' AND item = items.id), '')
    FROM items LEFT JOIN recordings ON recordings.id = recording
    LEFT JOIN answers AS said ON said.how != 'cleared'
        AND said.number = (SELECT max(number) FROM answers WHERE task = '{TRANSCRIPT}' AND item = items.id)"""


def all_listed(project: Project) -> Iterator[list[Listed]]:
    """A chunk at a time, in the order of import."""
    query = f"{_SELECT} WHERE items.number > ? AND NOT retired AND kind IN (?, ?) ORDER BY 1 LIMIT {_CHUNK}"
    after = 0
    while rows := project.database.rows(query, after, Kind.UTTERANCE, Kind.TEXT):
        yield list(map(Listed._make, rows))
        after = rows[-1][0]


def some_listed(project: Project, numbers: Iterable[int]) -> list[Listed]:
    """In the order asked for."""
    numbers = list(numbers)
    rows = project.database.rows(
        f"{_SELECT} WHERE items.number IN (SELECT value FROM json_each(?))", json.dumps(numbers)
    )
    found = {row[0]: Listed._make(row) for row in rows}
    return [found[number] for number in numbers]
