"""Letters that the keyboard lacks: the project's own first, then the IPA."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QListView,
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QWidget,
)

from earmark.corpus.orthography import decomposed
from earmark.loop.alphabet import Letter, code_points, is_mark, names, visible
from earmark.ui.theme import scaled
from earmark.ui.widgets import column, label, row, tooltip
from earmark.ui.writing.alphabet_table import AlphabetTable
from earmark.ui.writing.ipa import SYMBOLS, matching

Key = Qt.Key
_ARROWS = (Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down)
_ENTER = (Key.Key_Return, Key.Key_Enter)
_MOST_OWN = 200  # a script with thousands of characters has an input method
_ROWS = 2


class Palette(QWidget):
    picked = Signal(str)
    left = Signal()  # the keyboard is wanted back in the text

    def __init__(self) -> None:
        super().__init__()
        self._all = SYMBOLS
        self.shown: list[str] = []
        self.search = QLineEdit(placeholderText="Find: n, acute…")
        self.search.setAccessibleName("Find a letter")
        self.search.setToolTip(tooltip("Type a similar letter or a name. Arrows choose, and Enter inserts."))
        self.search.setFixedWidth(self.fontMetrics().averageCharWidth() * 19)
        self.search.installEventFilter(self)
        self.search.textChanged.connect(self._fill)
        self.keys = QListWidget()
        self.keys.setAccessibleName("Letters and marks")
        self.keys.setProperty("role", "keys")
        self.keys.setFlow(QListView.Flow.LeftToRight)
        self.keys.setWrapping(True)
        self.keys.setResizeMode(QListView.ResizeMode.Adjust)
        self.keys.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.keys.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # a click leaves the cursor in the text
        self.keys.itemClicked.connect(self._pick)
        self._code = label(role="quiet")
        self.keys.currentRowChanged.connect(self._name_current)
        self.setLayout(row(column(self.search, self._code, None, spacing=2), self.keys))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setFocusProxy(self.search)
        self.set_font(self.font())

    def set_font(self, font: QFont) -> None:
        own = scaled(self.font(), 1.3)
        own.setFamilies(font.families())
        self.keys.setFont(own)
        self._side = self.fontMetrics().height() * 2
        self.keys.setFixedHeight(_ROWS * self._side + 4)
        self._fill()

    def offer(self, letters: Sequence[Letter]) -> None:
        common = sorted(letters, key=lambda letter: -letter.count)
        own = [letter.text for letter in common if not letter.text.isascii()][:_MOST_OWN]
        marks = [each for each in decomposed("".join(own)) if is_mark(each)]
        symbols = list(dict.fromkeys([*own, *marks, *SYMBOLS]))
        if symbols != self._all and not self.search.text():  # not while one is being chosen
            self._all = symbols
            self._fill()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() not in (*_ARROWS, *_ENTER, Key.Key_Escape):
            return False
        event.accept()  # ahead of any command that has the same key
        if event.type() != QEvent.Type.KeyPress:
            return True
        if event.key() in _ARROWS:
            QApplication.sendEvent(self.keys, QKeyEvent(event.type(), event.key(), event.modifiers()))
            return True
        if event.key() in _ENTER and self.shown:
            self._pick(self.keys.currentItem())
        self.search.clear()
        self.left.emit()
        return True

    def _fill(self) -> None:
        self.keys.clear()
        self.shown = matching(self._all, self.search.text())
        for symbol in self.shown:
            key = QListWidgetItem(visible(symbol), self.keys)
            key.setSizeHint(
                QSize(max(self._side, self.keys.fontMetrics().horizontalAdvance(symbol) + 8), self._side)
            )
            key.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            key.setToolTip(tooltip(f"{names(symbol)}\n{code_points(symbol)}"))
            key.setData(Qt.ItemDataRole.AccessibleTextRole, names(symbol))
        self.keys.setCurrentRow(0)
        self._name_current(self.keys.currentRow())

    def _name_current(self, at: int) -> None:
        self._code.setText(code_points(self.shown[at][:2]) if 0 <= at < len(self.shown) else "None found")

    def _pick(self, key: QListWidgetItem) -> None:
        self.picked.emit(self.shown[self.keys.row(key)])


class FieldPalette(Palette):
    """For a dialog: it types into whichever of the fields had the cursor last."""

    def __init__(
        self, fields: Sequence[QLineEdit | AlphabetTable], letters: Sequence[Letter], font: QFont
    ) -> None:
        self._fields, self._field = fields, fields[0]
        super().__init__()
        self.offer(letters)
        self.set_font(font)
        for field in fields:
            field.installEventFilter(self)
        self.picked.connect(lambda symbol: self._field.insert(symbol))
        self.left.connect(lambda: self._field.setFocus(Qt.FocusReason.OtherFocusReason))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(watched, QLineEdit | AlphabetTable) or watched not in self._fields:
            return super().eventFilter(watched, event)
        if event.type() == QEvent.Type.FocusIn:
            self._field = watched
        return False
