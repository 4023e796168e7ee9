"""When check items are asked, and which of the answered ones are a random sample.

They are asked in a fixed random order. One that falls inside a chosen stretch is asked there, so that the
text has no hole. But stretches are chosen for being hard, so it neither counts towards the quota nor measures
the model until the fixed order reaches it.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from earmark.corpus.checks import quota
from earmark.corpus.project import Project
from earmark.loop.passages import layout_of
from earmark.loop.tasks import Task
from earmark.selection.pool import Pick

CHECK_REASON = "A check: chosen at random to measure the model, so it comes without help"
# Stored batches are searched for these very words, so they must not change.
IN_PLACE_REASON = "A check inside this stretch: it is kept to measure the model, so it comes without help"


def out_of_turn(project: Project, task: str) -> set[str]:
    """The check items that must not be scored yet."""
    return _early(project.checks.all(task), project.answers.current(task), _asked_in_place(project, task))


def with_checks(
    project: Project, task: Task, picks: Iterable[Pick], queued: Collection[str] = ()
) -> Iterator[Pick]:
    """Mix check items in at the rate that keeps their quota, counting `queued` items as good as answered.

    They come between stretches, apart from those that belong in one.
    """
    order = project.checks.all(task.name)
    open_checks, answers, checked = project.checks.standing(task.name)
    answers += len(queued)
    checked += sum(item in queued for item in open_checks)
    waiting = {item for item in open_checks if item not in queued}
    asked, in_place = set(order) - waiting, _asked_in_place(project, task.name)
    layout = None

    def due(coming: int) -> bool:
        early = _early(order, asked, in_place) if in_place else ()
        return checked - len(early) < quota(answers + coming)

    def ask(item: str) -> None:
        nonlocal answers, checked
        answers, checked = answers + 1, checked + 1
        asked.add(item)

    turns = (item for item in open_checks if item in waiting and item not in asked)
    for stretch in by_stretch(pick for pick in picks if pick.offered and pick.item.id not in queued):
        # At most one check for each pick, so that catching up does not fill a batch with them.
        for _ in stretch:
            if due(len(stretch)) and (check := next(turns, None)):
                ask(check)
                yield Pick(project.items.get(check), CHECK_REASON)
        answers += len(stretch)
        if not stretch[0].stretch:
            yield from stretch
            continue
        layout = layout or layout_of(project)
        chosen = {pick.item.id: pick for pick in stretch}
        for item in layout.stretches.get(stretch[0].stretch) or [pick.item for pick in stretch]:
            if item.id in chosen:
                yield chosen[item.id]
            elif item.id in waiting and item.id not in asked:
                ask(item.id)
                in_place.add(item.id)
                yield replace(stretch[0], item=item, reason=IN_PLACE_REASON)
    yield from (Pick(project.items.get(check), CHECK_REASON) for check in turns)


def by_stretch(picks: Iterable[Pick]) -> Iterator[list[Pick]]:
    """The picks that belong together; one by one where utterances are chosen alone."""
    return (list(same) for _, same in groupby(picks, lambda pick: pick.stretch or (pick.item.id,)))


def _asked_in_place(project: Project, task: str) -> set[str]:
    rows = project.database.rows(
        "SELECT item FROM queue WHERE task = ? AND reason = ?", task, IN_PLACE_REASON
    )
    return {item for (item,) in rows}


def _early(order: list[str], asked: Collection[str], in_place: set[str]) -> set[str]:
    reached = next((at for at, item in enumerate(order) if item not in asked), len(order))
    return {item for item in order[reached:] if item in in_place and item in asked}
