"""Where the transcript is typed: one paragraph of plain text that wraps."""

from PySide6.QtCore import QEvent, QKeyCombination, QMimeData, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from earmark.ui.theme import scaled

_LINES = 3


class TranscriptBox(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Transcript")
        self.setTabChangesFocus(True)
        self.setAcceptDrops(False)  # a dropped file is for importing
        self.setFont(scaled(self.font(), 1.45))
        self.setFixedHeight(_LINES * self.fontMetrics().lineSpacing() + 22)

    def text(self) -> str:
        """As typed: `toPlainText` would turn no-break spaces into ordinary ones."""
        return self.document().toRawText().replace("\u2029", "\n")

    def start_with(self, text: str) -> None:
        """Another item's text: Undo must not bring back the last one's."""
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)

    def replace_with(self, text: str) -> None:
        """One step that Undo takes back."""
        self.selectAll()
        self.insertPlainText(text)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            held = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
            pressed = QKeySequence(QKeyCombination(held, Qt.Key(event.key())))
            if any(pressed in action.shortcuts() for action in self.actions()):
                event.ignore()  # a text box would otherwise claim Tab and Enter for itself
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(" ".join(source.text().replace("\t", " ").splitlines()))
