"""The one exception to an item's fixed span: an utterance that came without audio gets it later."""

from earmark.corpus.project import Project
from earmark.corpus.records import Item


def any_without_audio(project: Project) -> bool:
    sql = "SELECT 1 FROM items WHERE recording IS NULL AND kind = 'utterance' AND NOT retired"
    return bool(project.database.value(sql + " LIMIT 1"))


def settle_item(project: Project, item: Item) -> None:
    """It keeps its id, and with that its answers, its lattice and its place in the check set."""
    project.database.write(
        "UPDATE items SET recording = ?, start = ?, end = ?, channel = ? WHERE id = ? AND recording IS NULL",
        *(item.recording, item.start, item.end, item.channel, item.id),
    )
