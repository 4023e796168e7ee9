"""The machine's side of the round: retrain, draft the check set, score the pool, rank it."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, ModelRecord, digest, now
from earmark.errors import EarmarkError
from earmark.loop.batches import ranked
from earmark.loop.learner import Learner, Lesson, lesson_of
from earmark.loop.predictions import Predictions
from earmark.loop.tasks import Task, task_of, uses_lattices
from earmark.progress import Job, Progress, restated

# A round scores at most this much of the pool, the most promising first. Idle time does the rest.
_ROUND_SECONDS = 5 * 3600
# While a large import is still being encoded, a round waits only for this much of it.
_UNPREPARED_SECONDS = 15 * 60
_CHUNK = 256  # items between two writes to the cache
_RANKING = 1000  # picks kept for the window: many batches' worth

ON_LATTICES = "lattices"  # in the details of a model that only rescores imported lattices


@dataclass(frozen=True)
class Outcome:
    model: ModelRecord | None  # the newest; None while there is nothing to learn from
    trained: bool  # False if that model was there before
    problems: tuple[str, ...]


def retrain(folder: Path, task: str = TRANSCRIPT) -> Job[Outcome]:
    """The part that the linguist is waiting for. It does little if no answer has changed."""
    with open_round(folder, task) as work:
        yield from work.take_turn()
        trained = yield from work.train()
        if trained or work.never_ranked():
            yield from work.score(work.promising())
        return work.outcome(trained)


def idle_passes(folder: Path, task: str = TRANSCRIPT) -> Job[Outcome]:
    """The slow rest. It can be stopped at any point, and takes up where it left off."""
    with open_round(folder, task) as work:
        yield from work.take_turn()
        yield from work.learner.prepare(work.project.items.all(work.task.kind))
        yield from work.score(work.unscored())
        yield from work.complete_curve()
        return work.outcome(False)


def draft_imported(folder: Path) -> Job[None]:
    """Imported lattices need no training: draft and rank those that have no draft. Otherwise do nothing."""
    with Project(folder) as project:
        if not uses_lattices(project):
            return
    with open_round(folder, TRANSCRIPT) as work:
        if lacking := work.unscored():
            yield from work.score(lacking)


@contextmanager
def open_round(folder: Path, task: str) -> Iterator["Round"]:
    with Project(folder) as project:
        asked = task_of(project, task)
        with closing(asked.learner()) as learner, closing(Round(project, asked, learner)) as work:
            yield work


class Round:
    def __init__(self, project: Project, task: Task, learner: Learner[Any]) -> None:
        self.project = project
        self.task = task
        self.learner = learner
        self._lock = FileLock(project.folder / ".training.lock")
        self._loaded: tuple[str, Any] | None = None
        self._on_lattices = task.name == TRANSCRIPT and uses_lattices(project)

    def close(self) -> None:
        self._lock.release(force=True)

    def take_turn(self) -> Job[None]:
        """The window and a command may both want to train."""
        while True:
            try:
                self._lock.acquire(timeout=0.2)
            except Timeout:
                yield Progress("Waiting for another Earmark to finish training")
            else:
                return

    def outcome(self, trained: bool) -> Outcome:
        return Outcome(self._newest(), trained, tuple(dict.fromkeys(self.learner.problems)))

    def train(self) -> Job[bool]:
        work = self.project.answers.work(self.task.name)
        if not work.answers:
            return False
        lesson = lesson_of(self.project, self.task.name, self.task.kind)
        usable = yield from self.learner.prepare([item for item, _ in lesson.labelled])
        if not usable:
            return False
        # Audio that was unplugged last time and is back now also makes the model out of date.
        learned = digest(self.learner.recipe(), len(usable), *((i.id, value) for i, value in lesson.labelled))
        last, previous = self._newest(), self._model()
        if last and previous and last.learned == learned:
            return False
        model = yield from self.learner.train(lesson, previous)
        number = last.number + 1 if last else 1
        details = {ON_LATTICES: digest(self.learner.recipe())} if self._on_lattices else {}
        record = ModelRecord(
            secrets.token_hex(6),
            self.task.name,
            number,
            now(),
            **asdict(work),
            learned=learned,
            details=details,
        )
        yield from self._publish(record, model)
        return True

    def never_ranked(self) -> bool:
        with Predictions(self.project, self.task.name) as predictions:
            return not predictions.ranking()

    def unscored(self) -> list[Item]:
        """What the newest model has not drafted yet, the most promising first."""
        drafter = self._drafter()
        if not drafter:
            return []
        with Predictions(self.project, self.task.name) as predictions:
            done = predictions.made_by(drafter)
        pool = [pick.item for pick in ranked(self.project, self.task)]
        if self._on_lattices:
            pool = self.learner.ready(pool + self._checks())
        return [item for item in pool if item.id not in done]

    def promising(self) -> list[Item]:
        items = self.unscored()
        ready = _first_seconds(self.learner.ready(items), _ROUND_SECONDS)
        return list({item.id: item for item in ready + _first_seconds(items, _UNPREPARED_SECONDS)}.values())

    def drafting_model(self) -> Job[Any]:
        """The newest, if there is one."""
        if self._on_lattices and not self._model():
            return (yield from self.learner.train(Lesson([], []), None))
        return self._model()

    def score(self, items: Sequence[Item]) -> Job[None]:
        drafter, model = self._drafter(), (yield from self.drafting_model())
        if not drafter or not model:
            return
        items = yield from self.learner.prepare(items)
        for at in range(0, len(items), _CHUNK):
            job = self.learner.predict(model, items[at : at + _CHUNK])
            guesses = yield from restated(job, Progress("Drafting the rest", at, len(items)))
            with Predictions(self.project, self.task.name) as predictions:
                predictions.put(drafter, guesses)
        yield Progress("Choosing the next utterances")
        picks = list(islice(ranked(self.project, self.task), _RANKING))
        with Predictions(self.project, self.task.name) as predictions:
            predictions.put_ranking(picks)

    def complete_curve(self) -> Job[None]:
        """Have earlier models draft the check items that came after them."""
        checks = self._checks()
        drafts = self.project.models.check_drafts(self.task.name)
        records = self.project.models.all(self.task.name)
        for at, record in enumerate(records):
            lacking = [item for item in checks if item.id not in drafts[record.id]]
            if lacking and (model := self._load(record)):
                job = self.learner.predict(model, lacking)
                guesses = yield from restated(job, Progress("Updating the learning curve", at, len(records)))
                self.project.models.add_check_drafts(record.id, {i: p.value for i, p in guesses.items()})

    def _publish(self, record: ModelRecord, model: Any) -> Job[None]:
        guesses = yield from self.learner.predict(model, self._checks())
        self.learner.save(model, self.project.models.path(record.id))
        self.project.models.add(record, {item: guess.value for item, guess in guesses.items()})
        self._loaded = (record.id, model)
        with Predictions(self.project, self.task.name) as predictions:
            predictions.put(record.id, guesses)

    def _checks(self) -> list[Item]:
        return list(self.project.items.some(self.project.checks.all(self.task.name)).values())

    def _newest(self) -> ModelRecord | None:
        return self.project.models.newest(self.task.name)

    def _drafter(self) -> str | None:
        """The name that new drafts go under. Imported lattices are drafts before there is any model."""
        record = self._newest()
        if not self._on_lattices:
            return record.id if record else None
        recipe = digest(self.learner.recipe())
        if not record or not self._model():
            return recipe
        # Lattices or settings that changed since the training make its drafts stale.
        return record.id if record.details[ON_LATTICES] == recipe else digest(record.id, recipe)

    def _model(self) -> Any:
        record = self._newest()
        if record and (not self._loaded or self._loaded[0] != record.id):
            self._loaded = (record.id, self._load(record))
        return self._loaded[1] if self._loaded else None

    def _load(self, record: ModelRecord) -> Any:
        """None if its file was lost: the transcripts can always train another."""
        if (ON_LATTICES in record.details) != self._on_lattices:
            return None  # made by the other recogniser
        try:
            return self.learner.load(self.project.models.path(record.id))
        except EarmarkError as error:
            self.learner.problems.append(str(error))
            return None


def _first_seconds(items: Sequence[Item], seconds: float) -> list[Item]:
    first = []
    for item in items:
        if seconds <= 0:
            break
        first.append(item)
        seconds -= item.seconds
    return first
