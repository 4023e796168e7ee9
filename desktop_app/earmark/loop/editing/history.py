"""All that has been said about a stretch of speech, through every re-cut."""

from dataclasses import dataclass, replace

from earmark.corpus.answers import new_answer
from earmark.corpus.project import Project
from earmark.corpus.records import Answer, How, Item
from earmark.loop.importing.merging_spans import lineage


@dataclass(frozen=True)
class Version:
    answer: Answer
    item: Item  # with the boundaries and the speaker that it was given for


def history_of(project: Project, item: Item) -> list[Version]:
    """Newest first. An answer that was handed on or restored unchanged is listed once."""
    item = project.items.get(item.id)
    ever = {one.id: one for one in (*project.items.retired_of(item.recording or ""), item)}
    versions: dict[object, Version] = {}
    for answer in project.answers.of_items(lineage(item, ever) & ever.keys()):
        key = answer.task, answer.value, answer.how, answer.author, answer.time
        first = versions.pop(key, None)
        versions[key] = first or Version(answer, ever[answer.item])
    return list(reversed(versions.values()))


def fits(project: Project, item: Item, answer: Answer) -> bool:
    """Whether the text was given for this very utterance, if perhaps before a boundary was moved."""
    return any(one.value == answer.value for one in project.answers.history(item.id, answer.task))


def restore(project: Project, item: Item, answer: Answer, author: str) -> list[Item]:
    """Half-typed text makes way, but is first put into the history. It makes no new item."""
    if typed := project.answers.unfinished(item.id, answer.task):
        how = How.CORRECTED if typed[1] else How.TYPED
        project.answers.add([new_answer(item.id, answer.task, typed[0], how, author)])
        project.answers.drop_unfinished(item.id, answer.task)
    project.answers.restore(replace(answer, item=item.id))
    return []
