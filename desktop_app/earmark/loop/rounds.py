"""The machine's side of the round: retrain, draft the check set, score the pool, rank it."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, ModelRecord, digest, draw, now
from earmark.errors import EarmarkError
from earmark.loop.batches import ranked
from earmark.loop.check_drafts import complete_curve, due_checks, fair
from earmark.loop.finding.review import listen_again
from earmark.loop.learner import Learner, Lesson, lesson_of
from earmark.loop.predictions import Predictions
from earmark.loop.settings import settings_of
from earmark.loop.tasks import Task, task_of, uses_lattices
from earmark.progress import Job, Progress, restated

# A round scores at most this much of the pool, the most promising first. Idle time does the rest.
_ROUND_SECONDS = 5 * 3600
# While a large import is still being encoded, a round waits only for this much of it.
_UNPREPARED_SECONDS = 15 * 60
# One training learns from at most this much untranscribed audio, and the next from another sample.
_SELF_TRAINING_SECONDS = 4 * 3600
_GROWN = 1.5  # an import that enlarges the pool this much is worth learning from again
_CHUNK = 256  # items between two writes to the cache
_RANKING = 1000  # picks kept for the window: many batches' worth


@dataclass(frozen=True)
class Outcome:
    model: ModelRecord | None  # the one in use; None while there is nothing to learn from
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
        yield from work.review()
        yield from complete_curve(work.project, task, work.learner, work.load)
        improved = yield from work.improve()
        yield from work.learner.prepare(work.project.items.asked(task))
        yield from work.score(work.unscored())
        return work.outcome(improved)


def draft_imported(folder: Path) -> Job[None]:
    """Imported lattices need no training: draft and rank those that have no draft. Otherwise do nothing."""
    with Project(folder) as project:
        if not uses_lattices(project):
            return
    with open_round(folder, TRANSCRIPT) as work:
        if lacking := work.learner.ready(work.unscored()):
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
        # Labels take seconds to learn, and must not wait for the recogniser.
        self._lock = FileLock(project.folder / f".{'training' if task.name == TRANSCRIPT else 'labels'}.lock")
        self._loaded: tuple[str, Any] | None = None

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
        return Outcome(self._current(), trained, tuple(dict.fromkeys(self.learner.problems)))

    def train(self) -> Job[bool]:
        if self._is_held():
            return False
        work = self.project.answers.work(self.task.name)
        lesson, learned = (yield from self._lesson()) if work.answers else (None, "")
        last, previous = self.project.models.newest(self.task.name), self._trained()
        if not lesson or (last and previous and last.learned == learned):
            return False
        if self.learner.passes(lesson) and self._untrained:
            yield from self.score(self.promising())
            lesson = self._with_drafts(lesson)
        model = yield from self.learner.train(lesson, previous)
        number, details = last.number + 1 if last else 1, {"learner": self.learner.name, "passes": 0}
        record = ModelRecord(
            "", self.task.name, number, now(), **asdict(work), learned=learned, details=details
        )
        yield from self._publish(record, model)
        return True

    def improve(self) -> Job[bool]:
        """Further passes over the same answers, each of which takes the last model's place on the curve."""
        improved = False
        while not self._is_held() and (record := self._current()) and self._trained():
            lesson, learned = yield from self._lesson()
            if not lesson or learned != record.learned:
                break
            self_training = settings_of(self.project).self_training
            pool = (
                min(sum(item.seconds for item in lesson.unlabelled), _SELF_TRAINING_SECONDS) * self_training
            )
            passes = record.details["passes"] if pool <= _GROWN * record.details.get("pool", 0) else 0
            left = self.learner.passes(lesson) - passes
            if left <= 0:
                break
            if self_training and (left == 1 or self._untrained):
                yield from self.score(_first_seconds(self.unscored(), _ROUND_SECONDS))
                lesson = self._with_drafts(lesson)
            model = yield from self.learner.train(replace(lesson, idle=True), self._trained())
            details = {**record.details, "passes": passes + 1, "pool": pool}
            yield from self._publish(replace(record, details=details), model)
            improved = True
        return improved

    def review(self) -> Job[None]:
        """Only a model that has been taught the transcripts as they now stand can judge them."""
        record = self._current()
        if self.task.name == TRANSCRIPT and record and self._trained():
            _, learned = yield from self._lesson()
            if learned == record.learned:
                yield from listen_again(self.project, self.learner, self._trained())

    def never_ranked(self) -> bool:
        with self._predictions() as predictions:
            return not predictions.ranking()

    def unscored(self) -> list[Item]:
        """What the model in use has not drafted yet, the most promising first."""
        if not self.drafting_model():
            return []
        with self._predictions() as predictions:
            done = predictions.made_by(self._drafter())
        items = [pick.item for pick in ranked(self.project, self.task)] + self._checks()
        return [item for item in items if item.id not in done]

    def promising(self) -> list[Item]:
        items = self.unscored()
        ready = _first_seconds(self.learner.ready(items), _ROUND_SECONDS)
        return list({item.id: item for item in ready + _first_seconds(items, _UNPREPARED_SECONDS)}.values())

    def drafting_model(self) -> Any:
        """The one in use, or what the learner has before any training; None if there is neither."""
        return self._trained() or self._untrained

    def score(self, items: Sequence[Item]) -> Job[None]:
        drafter, model = self._drafter(), self.drafting_model()
        if not model:
            return
        items = yield from self.learner.prepare(items)
        for at in range(0, len(items), _CHUNK):
            job = self.learner.predict(model, items[at : at + _CHUNK])
            guesses = yield from restated(job, Progress("Drafting the rest", at, len(items)))
            with self._predictions() as predictions:
                predictions.put(drafter, guesses)
        yield Progress("Choosing the next utterances")
        picks = list(islice(ranked(self.project, self.task), _RANKING))
        with self._predictions() as predictions:
            predictions.put_ranking(picks)

    def _lesson(self) -> Job[tuple[Lesson | None, str]]:
        """With a digest of all that makes a model out of date, such as audio that is plugged in again."""
        lesson = lesson_of(self.project, self.task.name)
        usable = yield from self.learner.prepare([item for item, _ in lesson.labelled])
        answers = sorted((item.id, value) for item, value in lesson.labelled)
        return lesson if usable else None, digest(self.learner.recipe(), len(usable), *answers)

    def _with_drafts(self, lesson: Lesson) -> Lesson:
        if not settings_of(self.project).self_training:
            return lesson
        record = self._current()
        turn = record and (record.number, record.details["passes"])
        shuffled = sorted(self.learner.ready(lesson.unlabelled), key=lambda item: draw(turn, item.id))
        with self._predictions() as predictions:
            fresh = predictions.made_by(self._drafter())
            items = _first_seconds([item for item in shuffled if item.id in fresh], _SELF_TRAINING_SECONDS)
            return replace(lesson, drafts=predictions.some(sorted(item.id for item in items)))

    def _publish(self, record: ModelRecord, model: Any) -> Job[None]:
        record = replace(record, id=secrets.token_hex(6))
        guesses = yield from self.learner.predict(model, due_checks(self.project, self.task.name))
        self.learner.save(model, self.project.models.path(record.id))
        self.project.models.add(record, fair(guesses))
        self._loaded = (record.id, model)
        with self._predictions() as predictions:
            predictions.put(self._drafter(), guesses)

    def _predictions(self) -> Predictions:
        return Predictions(self.project, self.task.name)

    def _checks(self) -> list[Item]:
        return list(self.project.items.some(self.project.checks.measuring(self.task.name)).values())

    def _current(self) -> ModelRecord | None:
        return self.project.models.current(self.task.name)

    def _is_held(self) -> bool:
        """Whether the user has gone back to an earlier model. One that cannot be loaded is let go."""
        models = self.project.models
        if models.held(self.task.name) and not self._trained():
            models.release(self.task.name)
        return models.held(self.task.name) is not None

    def _drafter(self) -> str:
        """The name that new drafts go under. Other settings make the drafts stale, as another model does."""
        record = self._current()
        return f"{record.id if record and self._trained() else ''}:{digest(self.learner.drafting())}"

    @cached_property
    def _untrained(self) -> Any:
        return self.learner.untrained()

    def _trained(self) -> Any:
        record = self._current()
        if record and (not self._loaded or self._loaded[0] != record.id):
            self._loaded = (record.id, self.load(record))
        return self._loaded[1] if self._loaded else None

    def load(self, record: ModelRecord) -> Any:
        """None if another learner made it, or its file was lost: the answers can always train another."""
        if record.details["learner"] != self.learner.name:
            return None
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
