"""What the round needs from a task. Transcripts, utterance labels and sound labels stand behind it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, Kind
from earmark.loop.settings import settings_of
from earmark.progress import Job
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
    """The one place where training data leaves the store, so that the check set cannot leak."""
    with project.transaction():
        project.checks.settle(task)
        asked = project.items.asked(task)
        # A sentence with no audio cannot be transcribed, and still teaches the language.
        sentences = project.items.all(Kind.TEXT) if task == TRANSCRIPT else []
        answers = project.answers.current(task)
        checks = set(project.checks.all(task))
    reserved = defaultdict(list)
    for item in asked:
        if item.id in checks and item.recording:
            reserved[item.recording].append(item)
    clean = settings_of(project).orthography.clean
    check_texts = {clean(answers[item].value) for item in checks & answers.keys()}

    def is_free(item: Item) -> bool:
        """The same speech may have been imported twice: with other boundaries, or as its text alone."""
        if item.kind == Kind.TEXT and task == TRANSCRIPT and item.id in answers:
            return clean(answers[item.id].value) not in check_texts
        twins = reserved.get(item.recording or "", ())
        return item.id not in checks and all(
            2 * item.overlap(c) <= min(item.seconds, c.seconds) for c in twins
        )

    free = {item.id: item for item in (*asked, *sentences) if is_free(item)}
    return Lesson(
        [(free[item], answer.value) for item, answer in answers.items() if item in free and answer.given],
        [item for item in asked if item.id in free and item.id not in answers],
        sorted(check_texts),
    )
