"""Which items come next: a strategy's ranking, in the project's unit and from the audio still on offer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice

from earmark.corpus.project import Project
from earmark.corpus.records import Item, Kind, draw
from earmark.loop.checking import by_stretch
from earmark.loop.passages import layout_of
from earmark.loop.predictions import Predictions
from earmark.loop.settings import settings_of
from earmark.loop.tasks import Task
from earmark.loop.timeline import Timeline
from earmark.progress import Job, Progress, finish
from earmark.selection.pool import Pick, Pool, Prediction
from earmark.selection.strategies import rank

# Enough for a varied batch, and few enough to read between two key presses.
_QUICK_CANDIDATES = 600
# Whole rows seldom fill a budget exactly; this many misfits in a row end the search for one that does.
_MISFITS = 50
_AT_ONCE = 100  # of the stored ranking, of which the window mostly needs only the top
CHOOSING = Progress("Choosing the next utterances")


def ranked(project: Project, task: Task) -> Iterator[Pick]:
    return finish(ranking(project, task))


def ranking(project: Project, task: Task) -> Job[Iterator[Pick]]:
    """The whole pool, in the order of the project's strategy. What is forgotten comes last."""
    pool = yield from pool_of(project, task.name)
    offer = _Offer(project, task)
    yield CHOOSING
    settings, passage_of = offer.settings, offer.passage_of
    items = [item for item in pool if item.id not in offer.forgotten]
    items.sort(key=lambda item: draw(settings.seed, passage_of.get(item.id, item.id)))
    labelled = []
    drafts: dict[str, Prediction] = {}
    answers = project.answers.current(task.name)
    if task.strategy.needs_model:
        checks = set(project.checks.all(task.name))
        taught = project.items.some(i for i, answer in answers.items() if answer.given and i not in checks)
        labelled = [(item, task.as_learned(answers[i].value)) for i, item in taught.items()]
        with Predictions(project, task.name) as predictions:
            for page in predictions.pages():
                yield CHOOSING
                drafts |= page
    candidates = {item.id for item in items}

    def still_open(members: Sequence[Item]) -> list[Item]:
        return [item for item in members if item.id in candidates]

    picks = rank(task.strategy, Pool(items, drafts, labelled, passage_of))
    if offer.timeline and settings.window_days:
        picks = chain.from_iterable(offer.timeline.shared(offer.passages(picks, still_open), answers))
    forgotten = (Pick(item, "Too old to offer", offered=False) for item in pool if item.id in offer.forgotten)
    return chain(offer.arranged(picks, still_open), forgotten)


def pool_of(project: Project, task: str) -> Job[list[Item]]:
    """What is neither answered nor a check, in the order of import."""
    asked: list[Item] = []
    for page in project.items.pages(task, project.items.newest()):
        yield CHOOSING
        asked += page
    taken = {*project.answers.current(task), *project.checks.all(task)}
    return [item for item in asked if item.id not in taken]


def ranked_quickly(project: Project, task: Task) -> Iterator[Pick]:
    """The ranking that the last round left, then an order that needs no model. For the window."""
    # The stored ranking has shared out the periods already, so only forgetting needs the timeline.
    offer = _Offer(project, replace(task, dynamic=task.dynamic and settings_of(project).forget_days > 0))

    def still_open(members: Sequence[Item]) -> list[Item]:
        among = (item.id for item in members if item.id not in offer.forgotten)
        return project.items.unanswered(task.name, among=among)

    def picks() -> Iterator[Pick]:
        with Predictions(project, task.name) as predictions:
            reasons = {i: reason for i, reason in predictions.ranking().items() if i not in offer.forgotten}
        known: dict[str, Item] = {}
        waiting = iter(reasons)
        while names := list(islice(waiting, _AT_ONCE)):
            known |= {item.id: item for item in project.items.unanswered(task.name, among=names)}
            yield from (Pick(known[item], reasons[item]) for item in names if item in known)
        recent = offer.timeline.window.keys() - offer.forgotten if offer.timeline else None
        some = project.items.unanswered(task.name, len(known) + _QUICK_CANDIDATES, recent)
        yield from rank(task.strategy, Pool([i for i in some if i.id not in known], {}))

    return offer.arranged(picks(), still_open)


def within(picks: Iterable[Pick], seconds: float) -> list[Pick]:
    """The first picks that fit in so much audio. Stretches are whole, unless not even one fits."""
    room = int(seconds * 1e6 + 1e-3)
    chosen: list[Pick] = []
    too_long: list[Pick] = []
    misfits = 0
    for stretch in by_stretch(pick for pick in picks if pick.offered):
        if (length := microseconds(pick.item for pick in stretch)) <= room:
            chosen += stretch
            room, misfits = room - length, 0
            continue
        too_long = too_long or stretch
        if stretch[0].in_order or ((misfits := misfits + 1) >= _MISFITS and chosen):
            break
    if not any(pick.stretch for pick in chosen):
        for pick in too_long:
            if (room := room - microseconds([pick.item])) >= 0:
                chosen.append(pick)
    return chosen


def microseconds(items: Iterable[Item]) -> int:
    """Whole numbers add up exactly, so that rounding cannot pass a budget."""
    return sum(round(item.seconds * 1e6) for item in items)


class _Offer:
    """The project's unit and its timeline. With the default settings it reads nothing and changes nothing."""

    def __init__(self, project: Project, task: Task) -> None:
        self.settings = settings = settings_of(project)
        self._unit = task.unit
        self._layout = layout_of(project) if task.dynamic or task.unit != "utterance" else None
        self.passage_of: Mapping[str, str] = self._layout.passage_of(task.unit) if self._layout else {}
        self.timeline: Timeline | None = None
        self.forgotten: set[str] = set()
        self._begun: list[str] = []
        if not self._layout:
            return
        checks = set(project.checks.all(task.name))
        if task.dynamic:
            items = [item for item in project.items.all(Kind.UTTERANCE) if item.id not in checks]
            self.timeline = Timeline(items, settings, self.passage_of)
            self.forgotten = self.timeline.forgotten
        if task.unit == "recording":
            batch = project.queue.batch(task.name, project.queue.newest(task.name))
            worked = [*project.answers.current(task.name), *(entry.item for entry in batch if entry.touched)]
            runs = (self.passage_of[i] for i in reversed(worked) if i in self.passage_of and i not in checks)
            self._begun = list(dict.fromkeys(runs))

    def arranged(
        self, picks: Iterator[Pick], still_open: Callable[[Sequence[Item]], list[Item]]
    ) -> Iterator[Pick]:
        """Whole passages in listening order, after the recordings that were begun, the latest first."""
        if not self._layout or self._unit == "utterance":
            return picks
        runs = self._layout.runs
        begun = (
            Pick(item, "To finish this recording") for run in self._begun for item in still_open(runs[run])
        )
        return chain.from_iterable(self.passages(chain(begun, picks), still_open))

    def passages(
        self, picks: Iterator[Pick], still_open: Callable[[Sequence[Item]], list[Item]]
    ) -> Iterator[list[Pick]]:
        """A pick brings the rest of its passage with it."""
        layout, unit, met = self._layout, self._unit, set()
        for name, same in groupby(picks, lambda pick: self.passage_of.get(pick.item.id)):
            if not layout or not name:
                yield from ([pick] for pick in same)
            elif name not in met:
                met.add(name)
                reasons = {pick.item.id: pick.reason for pick in same}
                members = (layout.runs if unit == "recording" else layout.stretches)[name]
                wanted = {item.id for item in still_open(members)}
                yield [
                    Pick(
                        item,
                        reasons.get(item.id, f"Part of the same {unit}"),
                        layout.stretch_of[item.id],
                        in_order=unit == "recording",
                    )
                    for item in members
                    if item.id in wanted
                ]
