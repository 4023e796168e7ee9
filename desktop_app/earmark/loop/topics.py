"""What an utterance is about, which makes some words likelier."""

from earmark.corpus.records import Item


def is_topic(column: str) -> bool:
    return column.lower() == "topic"


def topic_of(item: Item) -> str:
    """A table's `topic` column, or else the recording."""
    return next((value for name, value in item.extra.items() if is_topic(name)), item.recording or "")
