"""Where the transcript is typed: one paragraph of plain text that wraps, and a faint suggestion after it.

The suggestion is only painted, so nothing that reads the text can take it for the user's. Positions here
count code points, as Python does, and not UTF-16 units, as Qt does.
"""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QKeyCombination, QMimeData, QPointF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QTextCharFormat,
    QTextCursor,
    QTextLayout,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from earmark.loop.suggestions import Edit
from earmark.ui.theme import colours, scaled
from earmark.ui.wording import qt_length

_LEAST_LINES, _MOST_LINES = 2, 5


class TranscriptBox(QPlainTextEdit):
    composition_changed = Signal()
    recoloured = Signal()  # the marks need the new theme's colours

    def __init__(self) -> None:
        super().__init__()
        self.ghost = ""
        self.composing = False  # an input method or a dead key has not finished its letter
        self.right_to_left = False
        self._next_word = 0  # how much of the ghost one key takes
        self._prompt = ""
        self._lines = _LEAST_LINES
        self.setAccessibleName("Transcript")
        self.setTabChangesFocus(True)
        self.setAcceptDrops(False)  # a dropped file is for importing
        self.set_script(scaled(self.font(), 1.45), right_to_left=False)

    def set_script(self, font: QFont, right_to_left: bool) -> None:
        self.right_to_left = right_to_left
        self.setFont(font)
        direction = Qt.LayoutDirection.RightToLeft if right_to_left else Qt.LayoutDirection.LeftToRight
        self.setLayoutDirection(direction)
        option = self.document().defaultTextOption()
        option.setTextDirection(direction)
        side = Qt.AlignmentFlag.AlignRight if right_to_left else Qt.AlignmentFlag.AlignLeft
        option.setAlignment(side | Qt.AlignmentFlag.AlignAbsolute)
        self.document().setDefaultTextOption(option)
        self._make_room()

    def text(self) -> str:
        """As typed: `toPlainText` would turn no-break spaces into ordinary ones."""
        return self.document().toRawText().replace("\u2029", "\n")

    def selection(self) -> tuple[int, int]:
        encoded, cursor = self.text().encode("utf-16-le", "surrogatepass"), self.textCursor()
        start, end = (
            len(encoded[: 2 * at].decode("utf-16-le", "surrogatepass"))
            for at in (cursor.selectionStart(), cursor.selectionEnd())
        )
        return start, end

    def select(self, start: int, end: int) -> None:
        self.setTextCursor(self._cursor(start, end))

    def start_with(self, text: str, prompt: str) -> None:
        """Another item's text: Undo must not bring back the last one's."""
        self._prompt, self._lines, self.composing = prompt, _LEAST_LINES, False
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)

    def apply(self, edit: Edit) -> None:
        """One step that Undo takes back."""
        cursor = self._cursor(edit.start, edit.end)
        cursor.beginEditBlock()
        cursor.insertText(edit.text)
        self.setTextCursor(cursor)
        cursor.endEditBlock()

    def suggest(self, ghost: str, next_word: int) -> None:
        self.ghost, self._next_word = ghost, next_word
        self.setPlaceholderText("" if ghost else self._prompt)
        self.setAccessibleDescription(ghost and f"Suggested: {ghost}")
        self._make_room()
        self.viewport().update()

    def shows_whole_ghost(self) -> bool:
        return self._ghost_layout().boundingRect().bottom() <= self.viewport().height()

    def mark(self, unsure: Iterable[tuple[int, int]], drafted: bool) -> None:
        """Underline the unsure words. `drafted` tints all the text, as being the machine's."""
        tint, doubt, look = QTextCharFormat(), QTextCharFormat(), colours()
        tint.setBackground(QColor(look.accent_wash))
        doubt.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        doubt.setUnderlineColor(QColor(look.unsure))
        marks = []
        for span, style in [((0, len(self.text())), tint)] * drafted + [(span, doubt) for span in unsure]:
            marks.append(mark := QTextEdit.ExtraSelection())
            mark.cursor, mark.format = self._cursor(*span), style
        self.setExtraSelections(marks)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            held = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
            pressed = QKeySequence(QKeyCombination(held, Qt.Key(event.key())))
            if any(pressed in action.shortcuts() for action in self.actions()):
                event.ignore()  # a text box would otherwise claim Tab and Enter for itself
                return True
        if event.type() == QEvent.Type.PaletteChange:
            self.recoloured.emit()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self.composing = bool(event.preeditString())
        super().inputMethodEvent(event)
        self.composition_changed.emit()

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(" ".join(source.text().replace("\t", " ").splitlines()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.ghost:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().quiet))
                self._ghost_layout().draw(painter, QPointF())

    def _cursor(self, start: int, end: int) -> QTextCursor:
        text, cursor = self.text(), QTextCursor(self.document())
        cursor.setPosition(qt_length(text[:start]))
        cursor.setPosition(qt_length(text[:end]), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _ghost_layout(self) -> QTextLayout:
        """It starts at the cursor, and wraps as the text will once it is taken."""
        font, option = QFont(self.font()), self.document().defaultTextOption()
        font.setItalic(True)
        layout = QTextLayout(self.ghost, font)
        layout.setTextOption(option)
        first = QTextLayout.FormatRange()
        first.start, first.length, first.format = (
            0,
            qt_length(self.ghost[: self._next_word].rstrip()),
            QTextCharFormat(),
        )
        first.format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
        layout.setFormats([first])
        caret, margin = self.cursorRect(), self.document().documentMargin()
        left, right = margin, self.viewport().width() - margin
        span: tuple[float, float]
        span, top = (
            (left, caret.left() - 1) if self.right_to_left else (caret.right() + 2, right),
            caret.top(),
        )
        if span[1] - span[0] < self.fontMetrics().horizontalAdvance(self.ghost[: self._next_word]):
            span, top = (left, right), top + caret.height()
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(span[1] - span[0])
            line.setPosition(QPointF(span[0], top))
            span, top = (left, right), top + caret.height()
        layout.endLayout()
        return layout

    def _make_room(self) -> None:
        """It only grows while one utterance is typed, so that the desk does not jump about."""
        metrics = self.fontMetrics()
        wanted = (
            1.15 * metrics.horizontalAdvance(self.text() + self.ghost) / max(300, self.viewport().width())
        )
        self._lines = min(max(self._lines, int(wanted) + 1), _MOST_LINES)
        self.setFixedHeight(self._lines * metrics.lineSpacing() + 24)
