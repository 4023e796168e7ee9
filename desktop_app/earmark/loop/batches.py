"""Which items come next: a strategy's ranking, with the check set mixed in."""

from collections.abc import Collection, Iterable, Iterator

from earmark.corpus.checks import quota
from earmark.corpus.project import Project
from earmark.corpus.records import draw
from earmark.loop.predictions import Predictions
from earmark.loop.settings import settings_of
from earmark.loop.tasks import Task
from earmark.selection.pool import Pick, Pool
from earmark.selection.strategies import choice, rank

CHECK_REASON = "A check: chosen at random to measure the model, so it comes without help"
# Enough for a varied batch, and few enough to read between two key presses.
_QUICK_CANDIDATES = 600
# Whole rows seldom fill a budget exactly; this many misfits in a row end the search for one that does.
_MISFITS = 50


def ranked(project: Project, task: Task) -> Iterator[Pick]:
    """The whole pool, in the order of the project's strategy."""
    settings = settings_of(project)
    items = sorted(project.items.unanswered(task.kind, task.name), key=lambda i: draw(settings.seed, i.id))
    if not choice(settings.strategy).needs_model:
        return rank(settings.strategy, Pool(items, {}))
    checks = set(project.checks.all(task.name))
    taught = {
        i: a.value for i, a in project.answers.current(task.name).items() if a.given and i not in checks
    }
    labelled = [(item, taught[item.id]) for item in project.items.some(taught).values()]
    with Predictions(project, task.name) as predictions:
        return rank(settings.strategy, Pool(items, predictions.all(), labelled))


def ranked_quickly(project: Project, task: Task) -> Iterator[Pick]:
    """The ranking that the last round left, then an order that needs no model. For the window."""
    with Predictions(project, task.name) as predictions:
        reasons = predictions.ranking()
    still_open = {item.id: item for item in project.items.unanswered(task.kind, task.name, among=reasons)}
    yield from (Pick(still_open[item], reason) for item, reason in reasons.items() if item in still_open)
    some = project.items.unanswered(task.kind, task.name, most=len(still_open) + _QUICK_CANDIDATES)
    yield from rank(settings_of(project).strategy, Pool([i for i in some if i.id not in still_open], {}))


def with_checks(
    project: Project, task: Task, picks: Iterable[Pick], queued: Collection[str] = ()
) -> Iterator[Pick]:
    """Mix check items in at the rate that keeps their quota, counting `queued` items as good as answered."""
    open_checks, answers, checked = project.checks.standing(task.name, task.kind)
    answers += len(queued)
    checked += sum(item in queued for item in open_checks)
    waiting = project.items.some(item for item in open_checks if item not in queued)
    checks = (Pick(waiting[item], CHECK_REASON) for item in open_checks if item in waiting)
    for pick in picks:
        if pick.item.id in queued:
            continue
        # At most one check for each pick, so that catching up does not fill a batch with them.
        if checked < quota(answers + 1) and (check := next(checks, None)):
            answers, checked = answers + 1, checked + 1
            yield check
        answers += 1
        yield pick
    yield from checks


def within(picks: Iterable[Pick], seconds: float) -> list[Pick]:
    """The first picks that fit in so much audio."""
    chosen, misfits = [], 0
    for pick in picks:
        if pick.item.seconds <= seconds:
            chosen.append(pick)
            seconds -= pick.item.seconds
            misfits = 0
        elif (misfits := misfits + 1) >= _MISFITS and chosen:
            break
    return chosen
