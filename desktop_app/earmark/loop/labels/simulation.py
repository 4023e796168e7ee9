"""The real loop on a table whose labels are known, each revealed only once it has been selected."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import fmean
from time import perf_counter
from typing import Any

from earmark.corpus.answers import new_answer
from earmark.corpus.records import How, Item
from earmark.errors import EarmarkError
from earmark.formats.table import LABEL
from earmark.loop.batches import ranked
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.options import ImportOptions
from earmark.loop.labels.recipes import change_recipe, typed_changes
from earmark.loop.labels.table_items import admit
from earmark.loop.rounds import Round, open_round
from earmark.loop.simulation import scratch_project
from earmark.progress import Job, Progress, restated

# Retraining after every 20 labels, as the window does, would take hours on a large table.
_SMALLEST_BATCH = 50
_BATCH_SHARE = 20  # later, a batch is this fraction of the labels so far


@dataclass(frozen=True)
class Trial:
    of_sounds: bool = False
    method: str | None = None
    choices: Mapping[str, str] = field(default_factory=dict)  # fields of the recipe, as typed
    column: str = LABEL
    batch: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # the project's, such as the seed


@dataclass(frozen=True)
class LabelPoint:
    labels: int
    accuracy: float  # percent; a test item that gets no guess counts as wrong
    seconds: float  # that the last round took: training, scoring the pool and ranking it


@dataclass(frozen=True)
class LabelSimulation:
    points: list[LabelPoint]
    problems: list[str]


def simulate_labels(pool: Path, test: Path, counts: Sequence[int], trial: Trial) -> Job[LabelSimulation]:
    with scratch_project(trial.settings) as project:
        label_set = project.label_sets.add(LABEL, trial.of_sounds)
        task, intake = label_set.task, Intake(project, ImportOptions())
        change_recipe(project, task, **typed_changes(label_set, trial.method, trial.choices))
        hidden = {item.id: label for item, label in (yield from admit(intake, label_set, pool, trial.column))}
        references = yield from admit(intake, label_set, test, trial.column)
        project.checks.add(task, (item.id for item, _ in references))
        project.checks.fix(task)
        with open_round(project.folder, task) as work:
            replay, points = _Replay(work, hidden, trial.batch), []
            yield from work.learner.prepare(project.items.asked(task))
            for count in sorted(set(counts)):
                yield from replay.reach(count, max(counts))
                points.append((yield from replay.measure(references)))
            return LabelSimulation(points, intake.report.problems + list(work.outcome(True).problems))


class _Replay:
    def __init__(self, work: Round, hidden: Mapping[str, str], batch: int | None) -> None:
        self._work, self._hidden, self._batch = work, hidden, batch
        self._labels, self._seconds = 0, 0.0

    def reach(self, count: int, last: int) -> Job[None]:
        work = self._work
        while self._labels < count:
            size = self._batch or max(_SMALLEST_BATCH, self._labels // _BATCH_SHARE)
            size = min(size, count - self._labels) if work.task.strategy.needs_model else count - self._labels
            if not self._reveal(size):
                break
            began = perf_counter()
            yield from restated(self._round(), Progress("Labelling", self._labels, last))
            self._seconds = perf_counter() - began
        yield from work.improve()

    def measure(self, references: Sequence[tuple[Item, str]]) -> Job[LabelPoint]:
        work = self._work
        if not (model := work.drafting_model()):
            cause = work.learner.problems[-1] if work.learner.problems else ""
            raise EarmarkError(
                f"The pool has no row to learn from that the test table lacks. {cause}".strip()
            )
        guesses = yield from work.learner.predict(model, [item for item, _ in references])
        named = work.project.label_sets.get(work.task.name).class_named
        right = [i.id in guesses and guesses[i.id].value == named(label) for i, label in references]
        return LabelPoint(self._labels, 100 * fmean(right), self._seconds)

    def _round(self) -> Job[None]:
        yield from self._work.train()
        if self._work.task.strategy.needs_model:
            yield from self._work.score((yield from self._work.unscored()))

    def _reveal(self, count: int) -> bool:
        project, task = self._work.project, self._work.task
        items = [pick.item.id for pick in islice(ranked(project, task), count)]
        with project.transaction():
            named = project.label_sets.add_classes(task.name, (self._hidden[i] for i in items)).class_named
            project.answers.add(
                new_answer(item, task.name, named(self._hidden[item]) or "", How.IMPORTED, "")
                for item in items
            )
        self._labels += len(items)
        return bool(items)
