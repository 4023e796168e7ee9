"""New items take over from old ones, whether the desk or an import re-cut them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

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
    for parent, children in families.items():
        project.queue.hand_on(TRANSCRIPT, parent, [one.id for one in sorted(children, key=lambda c: c.start)])
    for group in recordings.values():
        neighbours = _neighbours(project, group)
        for heir in group:
            _reserve(project, heir, neighbours.near(heir))


def given(project: Project, items: Iterable[Item], task: str) -> list[Answer]:
    return [answer for one in items if (answer := project.answers.get(one.id, task)) and answer.given]


def combined(answers: Sequence[Answer], item: str) -> Answer:
    """One answer for several items' speech. It passes for a person's own only if all of it is."""
    latest = max(answers, key=lambda answer: answer.time)
    hows = {answer.how for answer in answers}
    how = How.CORRECTED if len(hows) > 1 and hows & {How.ACCEPTED, How.CORRECTED} else latest.how
    value = latest.value if latest.task == FLAG else joined(answer.value for answer in answers)
    return replace(latest, item=item, value=value, how=how)


def _neighbours(project: Project, heirs: Sequence[Item]) -> Nearby:
    """The other live items around, and the retired ones that a model may have learned from."""
    if not (recording := heirs[0].recording):
        return Nearby()
    span = min(heir.start for heir in heirs), max(heir.end for heir in heirs)
    learned = [
        item
        for item in project.items.touching(recording, *span, retired=True)
        if project.answers.any_work(item.id) and not project.checks.holds(TRANSCRIPT, item.id)
    ]
    new = {heir.id for heir in heirs}
    return Nearby(
        item for item in (*project.items.touching(recording, *span), *learned) if item.id not in new
    )


def _reserve(project: Project, heir: Item, near: Sequence[Item]) -> None:
    """Check speech stays out of training, and measures the model only while nothing else is mixed in."""
    parents = [project.items.get(parent) for parent in heir.parents]
    entered = [
        other
        for other in near
        if heir.overlap(other) - sum(parent.overlap(other) for parent in parents) > _PADDING_SECONDS
    ]
    checks = [one for one in (*parents, *entered) if project.checks.holds(TRANSCRIPT, one.id)]
    pure = len(checks) == len(parents) + len(entered) and bool(parents)
    if pure and project.checks.mixed(TRANSCRIPT).isdisjoint(check.id for check in checks):
        project.checks.hand_on(TRANSCRIPT, parents[0].id, heir.id)
    elif checks:
        project.checks.add(TRANSCRIPT, [heir.id], mixed=True)
