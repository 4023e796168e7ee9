"""An import runs while the user types, and may re-cut or answer the very utterance in hand."""

from dataclasses import replace

from earmark.corpus.records import TRANSCRIPT, Answer, Item, digest, same_text
from earmark.loop.desk import Card, Desk
from earmark.loop.editing.succession import succeed

_KEPT = "An import re-cut this stretch while you were typing, so both versions are kept"


def is_retired(desk: Desk, item: Item) -> bool:
    return not desk.project.items.some([item.id])


def successor(desk: Desk, item: Item, batch: int) -> Item:
    """A live item with the retired one's span, since an answer to a retired item would be seen nowhere.

    A label does not depend on the exact boundaries, so it goes to the item that took over most of the speech.
    """
    project = desk.project
    heirs = [
        one
        for one in project.items.touching(item.recording or "", item.start, item.end)
        if item.id in one.parents
    ]
    if heirs and desk.task != TRANSCRIPT:
        return max(heirs, key=item.overlap)
    again = replace(item, id=digest(item.id, "kept"), parents=(item.id,))
    with project.transaction():
        succeed(project, [again])
        if typed := project.answers.unfinished(item.id, desk.task):
            desk.keep(again.id, *typed)
        others = [entry for entry in project.queue.batch(desk.task, batch) if entry.item != again.id]
        project.queue.put(desk.task, batch, others)
        project.queue.insert(desk.task, batch, None, [again.id], _KEPT)
    return again


def arrived(desk: Desk, card: Card) -> Answer | None:
    """An answer that came from elsewhere after the card was opened."""
    now = desk.project.answers.get(card.item.id, desk.task)
    seen = now and card.answer and card.answer.given and same_text(now.value, card.answer.value)
    return now if now and now.given and not seen else None


def submit(desk: Desk, card: Card, value: str, draft: str, seconds: float) -> None:
    """The user's text holds, and one that arrived meanwhile becomes a conflict to settle."""
    with desk.project.transaction():
        theirs = arrived(desk, card)
        desk.submit(card.item.id, value, draft, seconds)
        ours = desk.project.answers.get(card.item.id, desk.task)
        if ours and theirs and not same_text(ours.value, theirs.value):
            desk.project.conflicts.add(ours, theirs, theirs.author or "an import")
