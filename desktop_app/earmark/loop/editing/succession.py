"""New items take over from old ones, whether the desk or an import re-cut them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

from earmark.corpus.project import Project
from earmark.corpus.records import FLAG, TRANSCRIPT, Answer, How, Item
from earmark.formats.annotations import joined
from earmark.loop.importing.merging_spans import Nearby

# Reaching no further than this into a neighbour takes in only its padding.
_PADDING_SECONDS = 0.25


def succeed(project: Project, heirs: Sequence[Item]) -> None:
    """Add the items and retire their parents."""
    with project.transaction():
        project.items.add(heirs)
        project.items.retire(parent for heir in heirs for parent in heir.parents)
        inherit(project, heirs)


def inherit(project: Project, heirs: Sequence[Item]) -> None:
    """New items, oldest first, take their parents' places in the batches and in the check set."""
    families, recordings = defaultdict(list), defaultdict(list)
    for heir in heirs:
        recordings[heir.recording].append(heir)
        for parent in heir.parents:
            families[parent].append(heir)
    tasks = [TRANSCRIPT, *_label_tasks(project)]
    for task, (parent, children) in product(tasks, families.items()):
        project.queue.hand_on(task, parent, [one.id for one in sorted(children, key=lambda c: c.start)])
    for task, group in product(tasks, recordings.values()):
        neighbours = _neighbours(project, task, group)
        for heir in group:
            _reserve(project, task, heir, neighbours.near(heir))


def hand_on_labels(project: Project, olds: Sequence[Item], heir: Item) -> None:
    """For a part of an item, or several joined. Where their labels differ, the heir is asked about again."""
    for task in _label_tasks(project):
        labels = given(project, olds, task)
        if len({label.value for label in labels}) == 1:
            project.answers.restore(replace(max(labels, key=lambda label: label.time), item=heir.id))
        elif labels:
            reason = f"Joined from utterances labelled {' and '.join(label.value for label in labels)}"
            project.queue.insert(task, max(1, project.queue.newest(task)), None, [heir.id], reason)


def given(project: Project, items: Iterable[Item], task: str) -> list[Answer]:
    return [answer for one in items if (answer := project.answers.get(one.id, task)) and answer.given]


def combined(answers: Sequence[Answer], item: str) -> Answer:
    """One answer for several items' speech. It passes for a person's own only if all of it is."""
    latest = max(answers, key=lambda answer: answer.time)
    hows = {answer.how for answer in answers}
    how = How.CORRECTED if len(hows) > 1 and hows & {How.ACCEPTED, How.CORRECTED} else latest.how
    value = latest.value if latest.task == FLAG else joined(answer.value for answer in answers)
    return replace(latest, item=item, value=value, how=how)


def _label_tasks(project: Project) -> list[str]:
    return [one.task for one in project.label_sets.all(removed_too=True) if not one.of_sounds]


def _neighbours(project: Project, task: str, heirs: Sequence[Item]) -> Nearby:
    """The other live items around, and the retired ones that a model may have learned from."""
    if not (recording := heirs[0].recording):
        return Nearby()
    span = min(heir.start for heir in heirs), max(heir.end for heir in heirs)
    learned = [
        item
        for item in project.items.touching(recording, *span, retired=True)
        if project.answers.any_work(item.id) and not project.checks.holds(task, item.id)
    ]
    new = {heir.id for heir in heirs}
    around = (*project.items.touching(recording, *span), *learned)
    return Nearby(item for item in around if item.id not in new and item.kind == heirs[0].kind)


def _reserve(project: Project, task: str, heir: Item, near: Sequence[Item]) -> None:
    """Check speech stays out of training, and measures the model only while nothing else is mixed in."""
    parents = [project.items.get(parent) for parent in heir.parents]
    entered = [
        other
        for other in near
        if heir.overlap(other) - sum(parent.overlap(other) for parent in parents) > _PADDING_SECONDS
    ]
    checks = [one for one in (*parents, *entered) if project.checks.holds(task, one.id)]
    pure = len(checks) == len(parents) + len(entered) and bool(parents)
    if pure and project.checks.mixed(task).isdisjoint(check.id for check in checks):
        project.checks.hand_on(task, parents[0].id, heir.id)
    elif checks:
        project.checks.add(task, [heir.id], mixed=True)
