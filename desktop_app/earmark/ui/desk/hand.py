"""The item in hand and the way through the batches, for any task. Editors and the queue watch it."""

import time
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from earmark.errors import EarmarkError, explain
from earmark.loop.desk import Card, Desk
from earmark.ui.desk import overtaking

_KEEP_MILLISECONDS = 700
_BREAK_SECONDS = 60  # a longer pause is not time spent on the item
_SKIP_REASON = "no reason given"


class Hand(QObject):
    opened = Signal(bool)  # `card` is another; True if the user asked for it, and so expects to hear it
    drafted = Signal()  # the same card has gained its first draft
    batch_changed = Signal()
    answered = Signal()
    batch_finished = Signal()
    failed = Signal(str)
    overtaken = Signal(object)  # an Answer came from elsewhere for the item that is being typed

    def __init__(self, parent: QObject, desk: Desk) -> None:
        super().__init__(parent)
        self.desk = desk
        self.card: Card | None = None
        self.number = 0  # of the batch that the card was opened from
        self._unkept: tuple[str, str] | None = None
        self._edited = False
        self._seconds, self._active = 0.0, time.monotonic()
        self._keeper = QTimer(self, singleShot=True, interval=_KEEP_MILLISECONDS)
        self._keeper.timeout.connect(self.keep)

    def resume(self) -> None:
        """Catch up with a project that changed elsewhere. Text that is being typed stays as it is."""
        desk, card = self.desk, self.card
        if card and (self._edited or desk.project.answers.unfinished(card.item.id, desk.task)):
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

    def step(self, by: int) -> None:
        """Open the entry before or after, crossing into the neighbouring batch."""
        numbers = range(max(1, self.number - 1), self.number + 2)
        places = [(entry.item.id, number) for number in numbers for entry in self.desk.batch(number)]
        here = (self.card.item.id, self.number) if self.card else None
        at = (places.index(here) if here in places else len(places)) + by
        if 0 <= at < len(places):
            self.open(*places[at])

    def edit(self, text: str, draft: str) -> None:
        self._unkept, self._edited = (text, draft), True
        self._count_time()
        if not self._keeper.isActive():  # not restarted, or steady typing would never be kept
            self._keeper.start()

    def keep(self) -> bool:
        """Store half-typed text now. False if it could not be: it then exists only on the screen."""
        self._keeper.stop()
        card, unkept = self.card, self._unkept
        if card and unkept and not self._store(lambda: self.desk.keep(self._live().item.id, *unkept)):
            return False
        self._unkept = None
        return True

    def submit(self, value: str, draft: str) -> None:
        self._answer(lambda card: overtaking.submit(self.desk, card, value, draft, self._count_time()))

    def skip(self, text: str, draft: str) -> None:
        """What was typed stays with the item, in case the skip was a slip."""

        def skip(card: Card) -> None:
            with self.desk.project.transaction():
                if not overtaking.arrived(self.desk, card):  # a skip would hide it
                    self.desk.skip(card.item.id, _SKIP_REASON, self._count_time())
                self.desk.keep(card.item.id, text, draft)

        self._answer(skip)

    def answer_batch(self, answer: Callable[[Desk], object]) -> None:
        self._answer(lambda _: answer(self.desk), asked=False)

    def rerank(self) -> None:
        self.desk.rerank()
        self.batch_changed.emit()

    def fetch_draft(self) -> None:
        """For a card that was opened before there was any."""
        card = self.card
        if card and not card.prediction and (prediction := self.desk.open(card.item.id).prediction):
            self.card = replace(card, prediction=prediction)
            self.drafted.emit()

    def close(self) -> None:
        self._keeper.stop()

    def _live(self) -> Card:
        """The card, moved to a new item if an import has retired its own."""
        assert self.card
        if overtaking.is_retired(self.desk, self.card.item):
            self.card = replace(self.card, item=overtaking.successor(self.desk, self.card.item, self.number))
        return self.card

    def _answer(self, store: Callable[[Card], object], asked: bool = True) -> None:
        if not self.card or not self._store(lambda: store(self._live())):
            return
        self._unkept = None
        following = self.desk.next_item(self.card.item.id)
        if following is None:
            self.desk.start_batch()
        self._take(following or self.desk.next_item(), self.desk.batch_number, asked)
        self.answered.emit()
        if following is None:
            self.batch_finished.emit()

    def _store(self, store: Callable[[], object]) -> bool:
        try:
            store()
        except (EarmarkError, OSError) as error:
            self.failed.emit(f"Not saved. {explain(error)} Your text is still here.")
            return False
        return True

    def _take(self, item: str | None, number: int, asked: bool) -> None:
        self.card = self.desk.open(item) if item else None
        self.number, self._edited = number, False
        self._seconds, self._active = 0.0, time.monotonic()
        self.opened.emit(asked)

    def _count_time(self) -> float:
        before, self._active = self._active, time.monotonic()
        self._seconds += min(self._active - before, _BREAK_SECONDS)
        return self._seconds
