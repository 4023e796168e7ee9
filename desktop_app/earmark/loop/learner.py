"""What the round needs from a task. Transcripts, utterance labels and sound labels stand behind it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, Kind
from earmark.loop.settings import settings_of
from earmark.progress import Job, Progress, finish
from earmark.selection.pool import Prediction

M = TypeVar("M")


@dataclass(frozen=True)
class Lesson:
    """All that a learner may learn from. No check item is in it."""

    labelled: Sequence[tuple[Item, str]]  # oldest answer first
    unlabelled: Sequence[Item]
    withheld: Sequence[str] = ()  # the checks' answers, only to be kept out of other texts
    drafts: Mapping[str, Prediction] = field(default_factory=dict)  # of unlabelled items, to learn from
    idle: bool = False  # nobody is waiting for the model

    def own_texts(self) -> list[str]:
        """What a background text must not give away: the checks, and any fold of the rest."""
        return [*self.withheld, *(text for _, text in self.labelled)]


class Learner(Protocol[M]):
    name: str  # tells its models from another learner's
    problems: list[str]  # a sentence for each thing that it had to leave out

    def recipe(self) -> object:
        """The settings that shape a model. When its text changes, the model is out of date."""

    def drafting(self) -> object:
        """What shapes a prediction besides the model. When its text changes, the predictions are stale."""

    def untrained(self) -> M | None:
        """What can predict before there is any answer."""

    def passes(self, lesson: Lesson) -> int:
        """How many more times to train in idle time. The last has the newest drafts in its lesson."""

    def starts_from_drafts(self, lesson: Lesson) -> bool:
        """Whether this training needs the newest drafts although it is not the last pass."""

    def ready(self, items: Sequence[Item]) -> list[Item]:
        """Those that need no preparing."""

    def prepare(self, items: Sequence[Item]) -> Job[list[Item]]:
        """Do the slow, cached work on these items. Returns those that can be used."""

    def train(self, lesson: Lesson, previous: M | None) -> Job[M]: ...

    def predict(self, model: M, items: Sequence[Item]) -> Job[dict[str, Prediction]]:
        """By item, leaving out those that cannot be used."""

    def save(self, model: M, path: Path) -> None: ...

    def load(self, path: Path) -> M: ...

    def close(self) -> None: ...


def lesson_of(project: Project, task: str) -> Lesson:
    return finish(read_lesson(project, task))


def read_lesson(project: Project, task: str, with_pool: bool = True) -> Job[Lesson]:
    """The one place where training data leaves the store, so that the check set cannot leak."""
    with project.transaction():
        project.checks.settle(task)
        settled = project.items.newest()
        answers = project.answers.current(task)
        checks = set(project.checks.all(task))
        known = project.items.some([*answers, *checks])
        asked = project.items.asked_among(task, answers)
        # A sentence with no audio cannot be transcribed, and still teaches the language.
        asked.update(item.id for item in known.values() if item.kind == Kind.TEXT and task == TRANSCRIPT)
    # The pool is read outside the transaction, or the desk could not save meanwhile.
    pool: list[Item] = []
    for page in project.items.pages(task, settled) if with_pool else ():
        yield Progress("Reading the project")
        pool += page
    checks.update(project.checks.all(task))  # an undo may have brought one back
    reserved = defaultdict(list)
    for item in known.values():
        if item.id in checks and item.recording:
            reserved[item.recording].append(item)
    clean = settings_of(project).orthography.clean
    check_texts = {clean(answers[item].value) for item in checks & answers.keys()}

    def is_free(item: Item) -> bool:
        """The same speech may have been imported twice: with other boundaries, or as its text alone."""
        if item.kind == Kind.TEXT and task == TRANSCRIPT and item.id in answers:
            return clean(answers[item.id].value) not in check_texts
        return item.id not in checks and all(
            2 * item.overlap(check) <= min(item.seconds, check.seconds)
            for check in reserved.get(item.recording or "", ())
            if check.start < item.end and item.start < check.end
        )

    taught = [known[item] for item, answer in answers.items() if answer.given and item in asked]
    return Lesson(
        [(item, answers[item.id].value) for item in taught if is_free(item)],
        [item for item in pool if item.id not in answers and is_free(item)],
        sorted(check_texts),
    )
