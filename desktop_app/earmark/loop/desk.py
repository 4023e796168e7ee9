"""The linguist's side of the round: the batch, the item in hand, and their answers. It knows no Qt."""

from dataclasses import dataclass
from pathlib import Path

from earmark.corpus.answers import new_answer
from earmark.corpus.project import Project
from earmark.corpus.queue import Queued
from earmark.corpus.records import FLAG, TRANSCRIPT, Answer, How, Item, same_text
from earmark.loop.batches import ranked_quickly
from earmark.loop.checking import CHECK_REASON, by_stretch, with_checks
from earmark.loop.passages import layout_of
from earmark.loop.predictions import Predictions
from earmark.loop.settings import settings_of
from earmark.loop.tasks import task_of
from earmark.selection.pool import Prediction


@dataclass(frozen=True)
class Entry:
    """A line of the batch."""

    item: Item
    audio: Path | None  # where it was last seen; `clip_of` finds it for playing
    reason: str
    check: bool
    answer: Answer | None
    flagged: bool


@dataclass(frozen=True)
class Card:
    """The item in hand. It is a snapshot: a new model does not change it."""

    item: Item
    check: bool
    answer: Answer | None  # as it stood when the typing began, so that one that came since can be noticed
    prediction: Prediction | None  # never for a check item, whose answer must owe nothing to the model
    text: str  # to go on with: what was half typed, else the answer, else nothing
    draft: str  # the machine's draft that half-typed text started from, if any


class Desk:
    def __init__(self, project: Project, author: str, task: str = TRANSCRIPT) -> None:
        self.project = project
        self.author = author
        self.task = task

    @property
    def batch_number(self) -> int:
        return self.project.queue.newest(self.task)

    def about(self, task: str) -> "Desk":
        """The same person answering another question, such as for a note."""
        return Desk(self.project, self.author, task)

    def batch(self, number: int | None = None) -> list[Entry]:
        project = self.project
        queued = project.queue.batch(self.task, number or self.batch_number)
        items = project.items.some(entry.item for entry in queued)
        newest = {(answer.item, answer.task): answer for answer in project.answers.of_items(items)}
        held = {key: answer for key, answer in newest.items() if answer.how != How.CLEARED}
        recordings = {item.recording for item in items.values()}
        audio = {name: project.recordings.get(name).path if name else None for name in recordings}
        checks = set(project.checks.all(self.task))
        return [
            Entry(
                items[entry.item],
                audio[items[entry.item].recording],
                entry.reason,
                entry.item in checks,
                held.get((entry.item, self.task)),
                (entry.item, FLAG) in held,
            )
            for entry in queued
        ]

    def next_item(self, after: str | None = None) -> str | None:
        """The batch's next unanswered item, going round to those passed over; None when it is finished."""
        queued = [entry.item for entry in self.project.queue.batch(self.task, self.batch_number)]
        at = queued.index(after) + 1 if after in queued else 0
        return next((item for item in queued[at:] + queued[:at] if self._is_open(item)), None)

    def start_batch(self) -> bool:
        """Put up a new batch if the last is finished. False when there is nothing left to do."""
        return self.next_item() is not None or self._fill(self.batch_number + 1, [])

    def rerank(self) -> None:
        """Choose the untouched part of the batch again, by the newest ranking. A begun stretch stays."""
        if self.next_item() is None:
            return
        project, number = self.project, self.batch_number
        queued = project.queue.batch(self.task, number)
        whole = task_of(project, self.task).unit != "utterance"
        stretch_of = layout_of(project).stretch_of if whole else {}

        def passage(entry: Queued) -> object:
            return (entry.reason != CHECK_REASON and stretch_of.get(entry.item)) or (entry.item,)

        begun = {passage(entry) for entry in queued if entry.touched or not self._is_open(entry.item)}
        self._fill(number, [entry for entry in queued if passage(entry) in begun])

    def open(self, item: str) -> Card:
        project = self.project
        project.queue.touch(self.task, item)
        answer = project.answers.get(item, self.task)
        given = answer if answer and answer.given else None
        check = project.checks.holds(self.task, item)
        with Predictions(project, self.task) as predictions:
            prediction = None if check else predictions.get(item)
        text, draft = project.answers.unfinished(item, self.task) or (given.value if given else "", "")
        seen = project.answers.when_begun(item, self.task, answer)
        return Card(project.items.get(item), check, seen, prediction, text, draft)

    def keep(self, item: str, text: str, draft: str = "") -> None:
        """Store half-typed text, so that it survives navigation and a crash.

        A blank is not kept, or it would hide the item's answer.
        """
        if text.strip():
            self.project.answers.keep_unfinished(item, self.task, text, draft)
        else:
            self.project.answers.drop_unfinished(item, self.task)

    def submit(self, item: str, text: str, draft: str = "", seconds: float = 0.0) -> None:
        """Store an answer. `draft` is the machine's text that the box was filled with, if it was.

        Empty text withdraws an earlier answer.
        """
        text = text.strip()
        if not text:
            how = How.CLEARED
        elif not draft:
            before = self.project.answers.get(item, self.task)
            how = How.CORRECTED if before and before.how in (How.ACCEPTED, How.CORRECTED) else How.TYPED
        else:
            how = How.ACCEPTED if same_text(text, draft) else How.CORRECTED
        self._answer(item, text, how, seconds)

    def skip(self, item: str, reason: str, seconds: float = 0.0) -> None:
        """An answer that is there already stays."""
        before = self.project.answers.get(item, self.task)
        if not (before and before.given):
            self._answer(item, reason, How.SKIPPED, seconds)

    def _answer(self, item: str, value: str, how: How, seconds: float) -> None:
        answers = self.project.answers
        with self.project.transaction():
            before = answers.get(item, self.task)
            was = (before.value, before.given) if before else ("", False)
            answer = new_answer(item, self.task, value, how, self.author, seconds)
            if (value, answer.given) != was:
                answers.add([answer])
            answers.drop_unfinished(item, self.task)

    def _fill(self, number: int, kept: list[Queued]) -> bool:
        project, task = self.project, task_of(self.project, self.task)
        pending = {entry.item for entry in kept if self._is_open(entry.item)}
        picks = with_checks(project, task, ranked_quickly(project, task), pending)
        entries, size, stretches = list(kept), settings_of(project).batch_size, by_stretch(picks)
        while len(entries) < size and (stretch := next(stretches, None)):
            entries += [Queued(pick.item.id, pick.reason) for pick in stretch]
        project.queue.put(self.task, number, entries)
        return bool(entries)

    def _is_open(self, item: str) -> bool:
        return self.project.answers.get(item, self.task) is None
