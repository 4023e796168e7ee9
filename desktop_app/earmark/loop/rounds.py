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

from earmark.corpus.models import EXPENDABLE
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, ModelRecord, digest, draw, now
from earmark.errors import EarmarkError
from earmark.loop.batches import CHOOSING, pool_of, ranked_quickly, ranking
from earmark.loop.check_drafts import complete_curve, due_checks, fair
from earmark.loop.finding.review import listen_again
from earmark.loop.learner import Learner, Lesson, read_lesson
from earmark.loop.predictions import Predictions
from earmark.loop.settings import settings_of
from earmark.loop.tasks import Task, task_of, uses_lattices
from earmark.progress import Job, Progress, restated

# A round scores a pool of this size whole, and of a larger one the most promising. Idle time does the rest.
_WHOLE_SECONDS = 5 * 3600
_PROMISING_SECONDS = 2 * 3600
_LEAST_SECONDS = 0.5  # what a text or a sound counts as
# While a large import is still being encoded, a round waits only for this much of it.
_UNPREPARED_SECONDS = 15 * 60
# One training learns from at most this much untranscribed audio, and the next from another sample.
_SELF_TRAINING_SECONDS = 4 * 3600
_GROWN = 1.5  # an import that enlarges the pool this much is worth learning from again
_CHUNK = 256  # items between two writes to the cache
_RANKING = 2000  # picks kept: many batches' worth for the window, and the next round's most promising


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
            yield from work.score((yield from work.promising()))
        return work.outcome(trained)


def idle_passes(folder: Path, task: str = TRANSCRIPT) -> Job[Outcome]:
    """The slow rest. It can be stopped at any point, and takes up where it left off."""
    with open_round(folder, task) as work:
        yield from work.take_turn()
        yield from work.review()
        yield from complete_curve(work.project, task, work.learner, work.load)
        improved = yield from work.improve()
        yield from work.catch_up()
        return work.outcome(improved)


def draft_imported(folder: Path) -> Job[None]:
    """Imported lattices need no training: draft and rank those that have no draft. Otherwise do nothing."""
    with Project(folder) as project:
        if not uses_lattices(project):
            return
    with open_round(folder, TRANSCRIPT) as work:
        if lacking := work.learner.ready((yield from work.unscored())):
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
        learned = (yield from self._learned()) if work.answers else ""
        last, previous = self.project.models.newest(self.task.name), self._trained()
        if not learned or (last and previous and last.learned == learned):
            return False
        lesson = yield from read_lesson(self.project, self.task.name)
        if not (learned := (yield from self._learned(lesson))):
            return False
        if self.learner.starts_from_drafts(lesson):
            yield from self.score((yield from self.promising()))
            lesson = self._with_drafts(lesson)
        model = yield from self.learner.train(lesson, previous)
        number = last.number + 1 if last else 1
        details = {"learner": self.learner.name, "passes": 0, EXPENDABLE: True}
        record = ModelRecord(
            "", self.task.name, number, now(), **asdict(work), learned=learned, details=details
        )
        yield from self._publish(record, model)
        return True

    def improve(self) -> Job[bool]:
        """Further passes over the same answers, each of which takes the last model's place on the curve."""
        improved, lesson = False, None
        while not self._is_held() and (record := self._current()) and self._trained():
            if (yield from self._learned()) != record.learned:
                break
            lesson = lesson or replace((yield from read_lesson(self.project, self.task.name)), idle=True)
            if (yield from self._learned(lesson)) != record.learned:
                break
            self_training = settings_of(self.project).self_training
            pool = (
                min(sum(item.seconds for item in lesson.unlabelled), _SELF_TRAINING_SECONDS) * self_training
            )
            passes = record.details["passes"] if pool <= _GROWN * record.details.get("pool", 0) else 0
            left = self.learner.passes(lesson) - passes
            if left <= 0:
                break
            if self_training and (left == 1 or self.learner.starts_from_drafts(lesson)):
                yield from self.score(_first_seconds((yield from self.unscored()), _WHOLE_SECONDS))
                lesson = self._with_drafts(lesson)
            model = yield from self.learner.train(lesson, self._trained())
            details = {**record.details, "passes": passes + 1, "pool": pool}
            yield from self._publish(replace(record, details=details), model)
            improved = True
        return improved

    def review(self) -> Job[None]:
        """Only a model that has been taught the transcripts as they now stand can judge them."""
        record = self._current()
        judges = self.task.name == TRANSCRIPT and self._trained()
        if record and judges and (yield from self._learned()) == record.learned:
            yield from listen_again(self.project, self.learner, self._trained())

    def catch_up(self) -> Job[None]:
        """Prepare and draft all that is left."""
        items = yield from self._in_turn()
        answered = self.project.items.some(self.project.answers.current(self.task.name))
        yield from self.learner.prepare([*answered.values(), *items])
        yield from self.score(self._lacking(items))

    def never_ranked(self) -> bool:
        with self._predictions() as predictions:
            return not predictions.ranking()

    def unscored(self) -> Job[list[Item]]:
        """What the model in use has not drafted yet, the most promising first."""
        return self._lacking((yield from self._in_turn())) if self.drafting_model() else []

    def promising(self) -> Job[list[Item]]:
        items = yield from self.unscored()
        ready = self.learner.ready(items)
        if len(_first_seconds(ready, _WHOLE_SECONDS, _LEAST_SECONDS)) < len(ready):
            ready = _first_seconds(ready, _PROMISING_SECONDS, _LEAST_SECONDS)
        first = _first_seconds(items, _UNPREPARED_SECONDS, _LEAST_SECONDS)
        return list({item.id: item for item in ready + first}.values())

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
        picks = []
        for pick in islice((yield from ranking(self.project, self.task)), _RANKING):
            yield CHOOSING
            picks.append(pick)
        with self._predictions() as predictions:
            predictions.put_ranking(picks)

    def _in_turn(self) -> Job[list[Item]]:
        """All that is to be drafted: the top of the last ranking, then the rest at random, and the checks."""
        pool = yield from pool_of(self.project, self.task.name)
        pool.sort(key=lambda item: draw("turn", item.id))
        yield CHOOSING
        first = [pick.item for pick in ranked_quickly(self.project, self.task)]
        return list({item.id: item for item in (*first, *pool, *self._checks())}.values())

    def _lacking(self, items: Sequence[Item]) -> list[Item]:
        with self._predictions() as predictions:
            done = predictions.made_by(self._drafter())
        return [item for item in items if item.id not in done]

    def _learned(self, lesson: Lesson | None = None) -> Job[str]:
        """A digest of all that makes a model out of date, such as audio that is plugged in again.

        It is empty while there is nothing to learn from.
        """
        lesson = lesson or (yield from read_lesson(self.project, self.task.name, with_pool=False))
        usable = yield from self.learner.prepare([item for item, _ in lesson.labelled])
        answers = sorted((item.id, value) for item, value in lesson.labelled)
        return digest(self.learner.recipe(), len(usable), *answers) if usable else ""

    def _with_drafts(self, lesson: Lesson) -> Lesson:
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
        self.project.models.thin_out(self.task.name)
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
        """None if another learner made it, or its file is gone: the answers can always train another."""
        if record.details["learner"] != self.learner.name or self.project.models.was_thinned_out(record):
            return None
        try:
            return self.learner.load(self.project.models.path(record.id))
        except EarmarkError as error:
            self.learner.problems.append(str(error))
            return None


def _first_seconds(items: Sequence[Item], seconds: float, least: float = 0.0) -> list[Item]:
    first = []
    for item in items:
        if seconds <= 0:
            break
        first.append(item)
        seconds -= max(item.seconds, least)
    return first
