"""The learning curve: every model scored on the same check items, with bootstrap intervals."""

from dataclasses import dataclass

import numpy as np

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Answer, How, ModelRecord
from earmark.loop.checking import out_of_turn
from earmark.loop.spelling_history import changes_of, terms_of
from earmark.loop.tasks import Task

FEW_CHECKS = 10  # below this, even the interval is a rough guess
_FEWEST_FOR_SPREAD = 5
_RESAMPLES = 1000


@dataclass(frozen=True)
class Point:
    model: ModelRecord
    error: float  # percent
    low: float  # the 95% interval
    high: float


@dataclass(frozen=True)
class Curve:
    points: tuple[Point, ...] = ()  # oldest first; none until a check item has been answered
    checks: int = 0  # how many check items the points are scored on
    skipped: float = 0.0  # the percentage of the check items asked so far that the linguist skipped
    drafts: tuple[tuple[Answer, str], ...] = ()  # those items' answers, with the current point's drafts
    marks: tuple[tuple[int, str], ...] = ()  # changes of spelling, each with the last point before it
    in_use: int = -1  # the point of the model that drafts: the last, unless the user went back
    losses: tuple[float, ...] = ()  # that model's share of errors in each item, at most 1

    @property
    def has_spread(self) -> bool:
        """Resampling a handful of items gives an interval that is far too narrow."""
        return self.checks >= _FEWEST_FOR_SPREAD

    @property
    def current(self) -> Point:
        return self.points[self.in_use]


def curve_of(project: Project, task: Task) -> Curve:
    answers = project.answers.current(task.name)
    early = out_of_turn(project, task.name)
    asked = [answers[item] for item in project.checks.all(task.name) if item in answers and item not in early]
    drafts = project.models.check_drafts(task.name, answered_only=True)
    models = [model for model in project.models.all(task.name) if drafts.get(model.id)]
    # A check that was answered from a draft, in an exported file, would score the model against itself.
    scored = [
        a
        for a in asked
        if a.given
        and a.how not in (How.ACCEPTED, How.CORRECTED)
        and all(a.item in drafts[model.id] for model in models)
    ]
    skipped = 100 * sum(not answer.given for answer in asked) / max(len(asked), 1)
    if not models or not scored:
        return Curve(skipped=skipped)
    counts = np.array([task.errors(a.value, [drafts[m.id][a.item] for m in models]) for a in scored], float)
    terms = terms_of(project, models)
    for at, (model, own) in enumerate(zip(models, terms, strict=True)):
        if own.changed:
            counts[:, at] = [own.errors(a.value, drafts[model.id][a.item]) for a in scored]
    errors, sizes = counts[..., 0], counts[..., 1]  # (items, models)
    if not sizes.any():
        return Curve(skipped=skipped)
    # The same resamples serve every model, so that the band's shape is not noise.
    times = np.random.default_rng(0).multinomial(
        len(scored), np.full(len(scored), 1 / len(scored)), _RESAMPLES
    )
    low, high = np.percentile(100 * (times @ errors) / np.maximum(times @ sizes, 1), [2.5, 97.5], axis=0)
    rates = 100 * errors.sum(axis=0) / sizes.sum(axis=0)
    points = map(Point, models, rates.tolist(), low.tolist(), high.tolist())
    held = project.models.current(task.name)
    in_use = next((at for at, model in enumerate(models) if model == held), -1)
    own_drafts = tuple((a, terms[in_use].draft(drafts[models[in_use].id][a.item])) for a in scored)
    marks = _marks(project, models) if task.name == TRANSCRIPT else ()
    losses = np.minimum(errors[:, in_use] / np.maximum(sizes[:, in_use], 1), 1)
    return Curve(tuple(points), len(scored), skipped, own_drafts, marks, in_use, tuple(losses.tolist()))


def _marks(project: Project, models: list[ModelRecord]) -> tuple[tuple[int, str], ...]:
    """Not for a change before the first point, nor for one that was undone before any model learned it."""
    marks = [
        (sum(model.number <= change.after for model in models) - 1, change.title)
        for change in changes_of(project)
        if change.undone_after != change.after
    ]
    return tuple(dict.fromkeys(mark for mark in marks if mark[0] >= 0))
