"""The classes to choose from: ranked by the model, narrowed by typing, or taken with one key."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QLineEdit, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from earmark.corpus.label_sets import LabelSet
from earmark.ui.labels.class_names import matching, number_keys
from earmark.ui.table import Index
from earmark.ui.theme import colours, scaled
from earmark.ui.widgets import column

_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -8, Qt.Key.Key_PageDown: 8}
_COMMANDS = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
)
_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute
_BAR = 110  # pixels for a probability of 1


class _Field(QLineEdit):
    def __init__(self, picker: "ClassPicker") -> None:
        super().__init__()
        self._picker = picker
        self.setAccessibleName("Class")
        self.setAcceptDrops(False)  # a dropped file is for importing

    def event(self, event: QEvent) -> bool:
        asked = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if asked and event.key() == Qt.Key.Key_Escape and self.text():  # type: ignore[attr-defined]
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        picker, key = self._picker, Qt.Key(event.key())
        if key in _STEPS:
            picker.step(_STEPS[key])
        elif key == Qt.Key.Key_Escape:
            self.clear()
        elif not self.text() and event.text() in picker.keys and not event.modifiers() & _COMMANDS:
            if not event.isAutoRepeat():  # a key that is held down must not label the whole batch
                picker.chosen.emit(picker.keys[event.text()])
        else:
            super().keyPressEvent(event)


class _List(QListView):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Its second click would label the next item."""


class _Row(QStyledItemDelegate):
    def __init__(self, picker: "ClassPicker") -> None:
        super().__init__(picker)
        self._picker = picker

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, option.fontMetrics.height() + 11)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        picker, look, name = self._picker, colours(), index.data()
        area, current = option.rect.adjusted(1, 1, -1, -1), name == picker.current
        hovered = option.state & QStyle.StateFlag.State_MouseOver
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(look.accent if current else "transparent"))
        painter.setBrush(QColor(look.accent_wash if current else look.window if hovered else "transparent"))
        painter.drawRoundedRect(area, 6, 6)
        painter.setFont(scaled(option.font, 0.9))
        side = area.height() - 6
        key = next((key for key, meant in picker.keys.items() if meant == name), "")
        if key and not picker.field.text():  # after a letter, a digit is part of a name
            cap = QRect(area.left() + 5, area.top() + 3, side, side)
            painter.setPen(QColor(look.quiet))
            painter.setBrush(QColor(look.panel))
            painter.drawRoundedRect(cap, 4, 4)
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, key)
        words = area.adjusted(side + 14 if picker.keys else 10, 0, -10, 0)
        if name in picker.guesses:
            self._draw_share(painter, words, picker.guesses[name])
        if name == picker.saved:
            painter.setPen(QColor(look.accent))
            painter.drawText(words, _MIDDLE | Qt.AlignmentFlag.AlignRight, "saved")
            words.setRight(words.right() - painter.fontMetrics().horizontalAdvance("saved") - 10)
        painter.setFont(scaled(option.font, 1, bold=current))
        painter.setPen(QColor(look.text))
        text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, words.width())
        painter.drawText(words, _MIDDLE | Qt.AlignmentFlag.AlignLeft, text)
        painter.restore()

    def _draw_share(self, painter: QPainter, words: QRect, share: float) -> None:
        """It takes its room from the right of `words`."""
        look = colours()
        painter.setPen(QColor(look.quiet))
        painter.drawText(
            words, _MIDDLE | Qt.AlignmentFlag.AlignRight, f"{share:.0%}" if share >= 0.005 else "<1%"
        )
        left = words.right() - painter.fontMetrics().horizontalAdvance("100%") - 8 - _BAR
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, width in ((look.line, _BAR), (look.accent, round(_BAR * share))):
            painter.setBrush(QColor(colour))
            painter.drawRoundedRect(QRect(left, words.center().y() - 2, width, 6), 3, 3)
        words.setRight(left - 12)


class ClassPicker(QWidget):
    chosen = Signal(str)  # by its key or a click

    def __init__(self) -> None:
        super().__init__()
        self.keys: dict[str, str] = {}
        self.guesses: Mapping[str, float] = {}  # the best first
        self.saved = ""
        self._ranked: list[str] = []
        self.field = _Field(self)
        self.list = _List()
        self._model = QStringListModel(self)
        self.list.setModel(self._model)
        self.list.setItemDelegate(_Row(self))
        self.list.setFont(scaled(self.font(), 1.1))
        self.list.setProperty("role", "bare")
        self.list.setAccessibleName("Classes")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setUniformItemSizes(True)
        self.list.setMouseTracking(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.field, self.list, spacing=4))
        self.setFocusProxy(self.field)
        self.field.textChanged.connect(self._narrow)
        self.list.clicked.connect(lambda index: self.chosen.emit(index.data()))

    @property
    def shown(self) -> list[str]:
        return self._model.stringList()

    @property
    def current(self) -> str:
        """What Enter would save; empty if nothing."""
        return self.list.currentIndex().data() or ""

    @property
    def untouched(self) -> bool:
        """Whether the rows can change places without the user taking the wrong one."""
        return not (self.field.text() or self.current or self.list.underMouse())

    def offer(self, label_set: LabelSet, guesses: Mapping[str, float], saved: str) -> None:
        """What the user has marked stays marked."""
        marked = self.current
        self.keys, self.guesses, self.saved = number_keys(label_set.places), guesses, saved
        self._ranked = list(dict.fromkeys([*guesses, *label_set.classes]))
        hint = (
            "Press a class's number, or type part of its name" if self.keys else "Type part of a class's name"
        )
        self.field.setPlaceholderText(hint)
        self._narrow()
        if marked in self.shown:
            self.list.setCurrentIndex(self._model.index(self.shown.index(marked)))

    def clear(self) -> None:
        self.field.setText("")  # which also forgets the typing, for Undo
        self._model.setStringList([])

    def step(self, by: int) -> None:
        at = min(max(self.list.currentIndex().row() + by, 0), self._model.rowCount() - 1)
        self.list.setCurrentIndex(self._model.index(at))

    def _narrow(self) -> None:
        typed = self.field.text().strip()
        shown = matching(typed, self._ranked) if typed else self._ranked
        self._model.setStringList(shown)
        self.list.scrollToTop()
        if not typed and self.saved in shown:
            self.list.setCurrentIndex(self._model.index(shown.index(self.saved)))
        elif typed or self.guesses:
            self.list.setCurrentIndex(self._model.index(0))
