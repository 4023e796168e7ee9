"""Undo and Redo: first the typing in the field that has the cursor, then the edits."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QKeyCombination, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QTextEdit

from earmark.loop.editing.journal import Step
from earmark.ui.desk.hand import Hand
from earmark.ui.menus import Menus
from earmark.ui.widgets import key_of


class Undoing(QObject):
    def __init__(self, parent: QObject, hand: Hand, menus: Menus, say: Callable[..., object]) -> None:
        super().__init__(parent)
        self._hand, self._say = hand, say
        self.undo = menus.add(self, "edit", "&Undo", self._undo, "Ctrl+Z")
        self.redo = menus.add(self, "edit", "&Redo", self._redo, "Ctrl+Shift+Z", "Ctrl+Y")

    def _undo(self) -> None:
        if _in_field(undo=True) or not self._hand.keep():
            return
        if not self._hand.journal.done:
            self._say("There is nothing to undo.")
        elif step := self._hand.undo():
            self._say(*self._news(step))

    def _news(self, step: Step) -> tuple[str, str]:
        """One Undo too many leaves the utterance in hand, which must not go unnoticed."""
        redo = key_of(self.redo) or "Redo"
        card = self._hand.card
        if step.title != "transcript" or not card:
            return f"Undid the {step.title}. {redo} redoes it.", "quiet"
        state = "its earlier text holds again" if card.answer and card.answer.given else "it is not saved now"
        return f"Undid your last save: {state}. {redo} saves it again.", "warning"

    def _redo(self) -> None:
        if _in_field(undo=False) or not self._hand.keep():
            return
        if not self._hand.journal.undone:
            self._say("There is nothing to redo.")
        elif step := self._hand.redo():
            self._say(f"Redid the {step.title}.")


class KeyGuard(QObject):
    """Text fields claim keys such as Ctrl+Z for themselves. This filter lets commands have them."""

    def __init__(self, parent: QObject, keys: Callable[[], list[QKeySequence]]) -> None:
        super().__init__(parent)
        self._keys = keys

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        if QKeySequence(QKeyCombination(event.modifiers(), Qt.Key(event.key()))) not in self._keys():
            return False
        event.ignore()
        return True


def _in_field(undo: bool) -> bool:
    """Undo or redo typing, if the focused field has any."""
    field = QApplication.focusWidget()
    if not isinstance(field, QLineEdit | QPlainTextEdit | QTextEdit):
        return False
    typing = field if isinstance(field, QLineEdit) else field.document()
    if possible := typing.isUndoAvailable() if undo else typing.isRedoAvailable():
        (field.undo if undo else field.redo)()
    return possible
