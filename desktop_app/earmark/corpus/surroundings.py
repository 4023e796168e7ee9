"""The utterances that share a recording, with what people have written for them."""

from typing import NamedTuple

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, Item


class Neighbour(NamedTuple):
    id: str
    start: float
    end: float
    speaker: str
    text: str  # a person's transcript, never a draft: a check item must be typed unaided


def neighbours_of(project: Project, item: Item) -> list[Neighbour]:
    """The others of its recording and kind, in order."""
    rows = project.database.rows(
        """SELECT id, start, end, speaker, coalesce(
               (SELECT value FROM current_answers WHERE task = ? AND item = items.id AND how != ?), '')
           FROM items WHERE NOT retired AND recording = ? AND kind = ? AND id != ? ORDER BY start, end""",
        *(TRANSCRIPT, How.SKIPPED, item.recording, item.kind, item.id),
    )
    return [Neighbour(*row) for row in rows]
