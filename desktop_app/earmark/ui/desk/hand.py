"""The item in hand and the way through the batches, for any task. Editors and the queue watch it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from earmark.corpus.records import TRANSCRIPT, Item
from earmark.errors import EarmarkError, explain
from earmark.loop.desk import Card, Desk
from earmark.loop.editing import overtaking
from earmark.loop.editing.journal import Journal, Step
from earmark.loop.editing.recutting import RefusedEditError

_KEEP_MILLISECONDS = 700
_BREAK_SECONDS = 60  # a longer pause is not time spent on the item
_SKIP_REASON = "no reason given"


class Hand(QObject):
    opened = Signal(bool)  # `card` is another; True if the user asked for it, and so expects to hear it
    drafted = Signal()  # the same card has gained its first draft
    batch_changed = Signal()
    answered = Signal()
    batch_finished = Signal()
    changed = Signal()  # by an edit other than an answer, or by an undo or redo
    refused = Signal(str)  # why an edit was not made
    failed = Signal(str)
    overtaken = Signal(object)  # an Answer came from elsewhere for the item that is being typed

    def __init__(self, parent: QObject, desk: Desk) -> None:
        super().__init__(parent)
        self.desk = desk
        self.journal = Journal(desk.project)
        self.card: Card | None = None
        self.number = 0  # of the batch that the card was opened from
        self._unkept: tuple[str, str] | None = None
        self._remarks: dict[str, str] = {}  # by task: typed for the card, and not yet an answer
        self._edited = False
        self._seconds, self._active = 0.0, time.monotonic()
        self._keeper = QTimer(self, singleShot=True, interval=_KEEP_MILLISECONDS)
        self._keeper.timeout.connect(self._keep_typing)

    def resume(self) -> None:
        """Catch up with a project that changed elsewhere. Text that is being typed stays as it is."""
        desk, card = self.desk, self.card
        if card and (
            self._edited or self._remarks or desk.project.answers.unfinished(card.item.id, desk.task)
        ):
            if self._store(self._live) and (theirs := overtaking.arrived(desk, card)):
                self.overtaken.emit(theirs)
        elif not card or overtaking.is_retired(desk, card.item):
            desk.start_batch()
            self._take(desk.next_item(), desk.batch_number, asked=False)
        elif overtaking.arrived(desk, card):
            self._take(card.item.id, self.number, asked=False)
        self.batch_changed.emit()

    def open(self, item: str, number: int) -> None:
        if self.keep():
            self._take(item, number, asked=True)

    def open_any(self, item: str) -> None:
        """Any utterance, in or out of turn."""
        self.open(item, self._batch_of(item))

    def step(self, by: int) -> None:
        """Open the entry before or after, crossing into the neighbouring batch."""
        numbers = range(max(1, self.number - 1), self.number + 2)
        places = [(entry.item.id, number) for number in numbers for entry in self.desk.batch(number)]
        here = (self.card.item.id, self.number) if self.card else None
        if here and here not in places and (waiting := self.desk.next_item()):
            self.open(waiting, self.desk.batch_number)
            return
        at = (places.index(here) if here in places else len(places)) + by
        if 0 <= at < len(places):
            self.open(*places[at])

    def edit(self, text: str, draft: str) -> None:
        self._unkept, self._edited = (text, draft), True
        self._count_time()
        self._keep_soon()

    def remark(self, task: str, text: str) -> None:
        """A note, translation or flag. It becomes an answer at the next `keep`."""
        self._remarks[task] = text
        self._keep_soon()

    def keep(self) -> bool:
        """Store all that is typed now. False if it could not be: it then exists only on the screen."""
        return self._save_remarks() and self._keep_typing()

    def change(self, title: str, others: Sequence[Item], edit: Callable[[Item], Sequence[Item]]) -> bool:
        """One undoable edit of the card's item and `others`. The first new item that it returns is opened."""

        def change() -> None:
            assert self.card
            items = [self.card.item, *others]
            with self.journal.step(title, [item.id for item in items]) as made:
                if any(overtaking.is_retired(self.desk, item) for item in items):
                    raise RefusedEditError("An import has just re-cut this utterance.")
                made += [item.id for item in edit(items[0])]
            self._show_change(made[0] if made else items[0].id)

        if not self.keep():
            return False
        steps = len(self.journal.done)
        return self._store(change) and len(self.journal.done) > steps

    def undo(self) -> Step | None:
        return self._turn(self.journal.undo) if self.keep() and self.journal.done else None

    def redo(self) -> Step | None:
        return self._turn(self.journal.redo) if self.keep() and self.journal.undone else None

    def submit(self, value: str, draft: str) -> None:
        given = "transcript" if self.desk.task == TRANSCRIPT else "label"
        title = given if value.strip() else "withdrawal"
        self._answer(title, lambda card: overtaking.submit(self.desk, card, value, draft, self._count_time()))

    def skip(self, text: str, draft: str) -> None:
        """What was typed stays with the item, in case the skip was a slip."""
        if self.card:
            self._unkept = text, draft
            self.skip_as(_SKIP_REASON)

    def skip_as(self, reason: str) -> None:
        def skip(card: Card) -> None:
            typed = self._unkept or self.desk.project.answers.unfinished(card.item.id, self.desk.task)
            if not overtaking.arrived(self.desk, card):  # a skip would hide it
                self.desk.skip(card.item.id, reason, self._count_time())
            if typed:
                self.desk.keep(card.item.id, *typed)

        self._answer("skip", skip)

    def answer_batch(self, answer: Callable[[Desk], object]) -> None:
        batch = [entry.item.id for entry in self.desk.batch()]
        self._answer("filled batch", lambda _: answer(self.desk), batch)

    def rerank(self) -> None:
        self.desk.rerank()
        self.batch_changed.emit()

    def fetch_draft(self) -> None:
        """For a card that was opened before there was any."""
        card = self.card
        if card and not card.prediction and (prediction := self.desk.open(card.item.id).prediction):
            self.card = replace(card, prediction=prediction)
            self.drafted.emit()

    def reread(self) -> None:
        """After a change of spelling, which the card's draft and answer lack. Half-typed text stays."""
        if (card := self.card) and self.keep():
            fresh = self.desk.open(card.item.id)
            if self.desk.project.answers.unfinished(card.item.id, self.desk.task):
                self.card = replace(card, answer=fresh.answer, prediction=fresh.prediction)
                self.drafted.emit()
            else:
                self.card = fresh
                self.opened.emit(False)
        self.changed.emit()
        self.batch_changed.emit()

    def close(self) -> None:
        self._keeper.stop()

    def _live(self) -> Card:
        """The card, moved to a new item if an import has retired its own."""
        assert self.card
        if overtaking.is_retired(self.desk, self.card.item):
            self.card = replace(self.card, item=overtaking.successor(self.desk, self.card.item, self.number))
        return self.card

    def _keep_soon(self) -> None:
        if not self._keeper.isActive():  # not restarted, or steady typing would never be kept
            self._keeper.start()

    def _keep_typing(self) -> bool:
        def keep() -> None:
            item = self._live().item.id
            with self.desk.project.transaction():
                if self._unkept:
                    self.desk.keep(item, *self._unkept)
                for task, text in self._remarks.items():
                    self.desk.about(task).keep(item, text)
            self._unkept = None

        self._keeper.stop()
        return not (self.card and (self._unkept or self._remarks)) or self._store(keep)

    def _save_remarks(self) -> bool:
        def save() -> None:
            item = self._live().item.id
            with self.journal.step(" and ".join(self._remarks), [item]):
                for task, text in self._remarks.items():
                    self.desk.about(task).submit(item, text)
            self._remarks.clear()
            self.batch_changed.emit()
            self.changed.emit()

        return not (self.card and self._remarks) or self._store(save)

    def _turn(self, turn: Callable[[str], Step]) -> Step | None:
        steps: list[Step] = []
        if not self._store(lambda: steps.append(turn(self.desk.author))):
            return None
        (step,) = steps
        in_hand = self.card.item.id if self.card else None
        # A flag or a note leaves the box, its cursor and the sound as they are.
        if (
            in_hand
            and list(step.after) == [in_hand] == [step.shown]
            and self.desk.task not in step.tasks(in_hand)
        ):
            self.batch_changed.emit()
            self.changed.emit()
        else:
            self._show_change(step.shown or self.desk.next_item())
        return step

    def _show_change(self, item: str | None) -> None:
        self._take(item, self._batch_of(item), asked=False)
        self.changed.emit()

    def _batch_of(self, item: str | None) -> int:
        numbers = self.desk.project.queue.batches_of(self.desk.task, item or "")
        return numbers[-1] if numbers else self.desk.batch_number

    def _answer(self, title: str, store: Callable[[Card], object], batch: Sequence[str] = ()) -> None:
        def answer() -> None:
            card = self._live()
            with self.journal.step(title, [card.item.id, *batch]):
                store(card)
                if coming := self.desk.next_item(card.item.id):  # now, so that opening it needs no commit
                    self.desk.project.queue.touch(self.desk.task, coming)

        if not self.card or not self._save_remarks() or not self._store(answer):
            return
        self._unkept = None
        following = self.desk.next_item(self.card.item.id)
        if following is None:
            self.desk.start_batch()
        self._take(following or self.desk.next_item(), self.desk.batch_number, asked=not batch)
        self.answered.emit()
        if following is None:
            self.batch_finished.emit()

    def _store(self, store: Callable[[], object]) -> bool:
        try:
            store()
        except RefusedEditError as error:
            self.refused.emit(str(error))
            return False
        except (EarmarkError, OSError) as error:
            self.failed.emit(f"Not saved. {explain(error)} Your text is still here.")
            return False
        return True

    def _take(self, item: str | None, number: int, asked: bool) -> None:
        self.card = self.desk.open(item) if item else None
        self.number, self._edited, self._remarks = number, False, {}
        self._seconds, self._active = 0.0, time.monotonic()
        self.opened.emit(asked)

    def _count_time(self) -> float:
        before, self._active = self._active, time.monotonic()
        self._seconds += min(self._active - before, _BREAK_SECONDS)
        return self._seconds
