"""The batch as a list, with a way back to earlier batches."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from earmark.corpus.records import TRANSCRIPT, Kind, Recording
from earmark.loop.desk import Entry
from earmark.ui.desk.hand import Hand
from earmark.ui.desk.recording_meters import RecordingMeters
from earmark.ui.table import Index
from earmark.ui.theme import colours, scaled
from earmark.ui.widgets import Bar, Panel, button, column, heading, label, row, tooltip
from earmark.ui.wording import clock, length_of, name_of, sound_in_word

_ROOT = QModelIndex()
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


def state_of(entry: Entry) -> str:
    return "waiting" if not entry.answer else "done" if entry.answer.given else "skipped"


def _place(entry: Entry, text: str) -> str:
    item = entry.item
    if item.kind == Kind.SOUND and (sound := sound_in_word(item)):
        return sound
    return f"{clock(int(item.start))}  {entry.audio.stem}" if entry.audio else text or name_of(item)


def _remark(entry: Entry) -> str:
    if not entry.answer:
        return entry.reason
    return " ".join(entry.answer.value.split()) if entry.answer.given else f"Skipped: {entry.answer.value}"


class BatchModel(QAbstractListModel):
    def __init__(self, parent: QListView) -> None:
        super().__init__(parent)
        self.entries: list[Entry] = []
        self.in_hand = ""
        self.texts: dict[str, str] = {}  # by item, for those that are known by their text

    def place(self, entry: Entry) -> str:
        return _place(entry, self.texts.get(entry.item.id, ""))

    def show(self, entries: list[Entry], in_hand: str) -> None:
        if len(entries) == len(self.entries) > 0:  # the list keeps its scroll and its cursor
            before, handled = self.entries, (self.in_hand, in_hand)
            self.entries, self.in_hand = entries, in_hand
            for at, (old, new) in enumerate(zip(before, entries, strict=True)):
                if old != new or new.item.id in handled:
                    self.dataChanged.emit(self.index(at), self.index(at))
        else:
            self.beginResetModel()
            self.entries, self.in_hand = entries, in_hand
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:  # what a screen reader says
            return f"{state_of(entry)}{', flagged' * entry.flagged}, {self.place(entry)}, {_remark(entry)}"
        if role == Qt.ItemDataRole.ToolTipRole:
            lines = [str(entry.audio or ""), entry.reason, _remark(entry)]
            return tooltip("\n".join(dict.fromkeys(filter(None, lines))))
        return None


class _EntryDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + 12)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model = index.model()
        assert isinstance(model, BatchModel)
        entry, look = model.entries[index.row()], colours()
        in_hand, area = entry.item.id == model.in_hand, option.rect.adjusted(1, 1, -1, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        hovered = option.state & QStyle.StateFlag.State_MouseOver
        focused = option.state & QStyle.StateFlag.State_HasFocus
        painter.setPen(QColor(look.accent if focused else "transparent"))
        painter.setBrush(QColor(look.accent_wash if in_hand else look.window if hovered else "transparent"))
        painter.drawRoundedRect(area, 6, 6)
        height = option.fontMetrics.height()
        first = QRect(area.left() + 30, area.top() + 5, area.width() - 36, height)
        self._mark(painter, area.left() + 15, first.center().y() + 1, state_of(entry), in_hand)
        painter.setFont(scaled(option.font, 0.9))
        painter.setPen(QColor(look.quiet))
        _elided(painter, first.translated(0, height), _remark(entry), Qt.TextElideMode.ElideRight)
        tag = "check" if entry.check else length_of(entry.item) if entry.audio else ""
        tag = f"flagged  {tag}" if entry.flagged else tag
        painter.setPen(QColor(look.unsure if entry.flagged else look.check if entry.check else look.quiet))
        painter.drawText(first, Qt.AlignmentFlag.AlignRight | _MIDDLE, tag)
        first.setRight(first.right() - painter.fontMetrics().horizontalAdvance(tag) - 8)
        painter.setFont(scaled(option.font, 1, bold=in_hand))
        painter.setPen(QColor(look.text))
        cut = Qt.TextElideMode.ElideRight if entry.item.id in model.texts else Qt.TextElideMode.ElideMiddle
        _elided(painter, first, model.place(entry), cut)
        painter.restore()

    def _mark(self, painter: QPainter, x: int, y: int, state: str, in_hand: bool) -> None:
        """A tick, a dash or a ring, so that the state does not depend on colour."""
        look = colours()
        painter.setPen(QPen(QColor(look.accent if state == "done" or in_hand else look.quiet), 1.6))
        painter.setBrush(QColor(look.accent if in_hand else "transparent"))
        if state == "done":
            painter.drawLine(x - 5, y, x - 2, y + 4)
            painter.drawLine(x - 2, y + 4, x + 5, y - 4)
        elif state == "skipped":
            painter.drawLine(x - 4, y, x + 4, y)
        else:
            painter.drawEllipse(x - 4, y - 4, 8, 8)


def _elided(painter: QPainter, area: QRect, text: str, mode: Qt.TextElideMode) -> None:
    painter.drawText(area, _MIDDLE, painter.fontMetrics().elidedText(text, mode, area.width()))


class QueuePanel(Panel):
    def __init__(self, hand: Hand) -> None:
        super().__init__()
        self._hand = hand
        self.number = 0  # the batch on show
        self.title = heading()
        self.count = label(role="quiet")
        self.earlier = button("Earlier batch", lambda: self._show(self.number - 1), "link", "earlier")
        self.later = button("Later batch", lambda: self._show(self.number + 1), "link", "later")
        self._bar = Bar()
        self.view = QListView()
        self.model = BatchModel(self.view)
        self.view.setModel(self.model)
        self.view.setItemDelegate(_EntryDelegate(self.view))
        self.view.setProperty("role", "bare")
        self.view.setAccessibleName("Batch")
        self.view.setMouseTracking(True)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.clicked.connect(self._open)
        self.view.activated.connect(self._open)
        self.setFocusProxy(self.view)
        top = column(
            row(self.title, self.count, None, row(self.earlier, self.later, spacing=0)), self._bar, margin=6
        )
        self.recordings = RecordingMeters()
        self._progress: list[tuple[Recording, int, int]] = []
        self.setLayout(column(top, self.view, self.recordings, margin=8, spacing=4))
        hand.opened.connect(self._follow)
        hand.batch_changed.connect(lambda: self._show(self.number))

    def show_recordings(self, progress: list[tuple[Recording, int, int]]) -> None:
        self._progress = progress
        entries = self.model.entries
        in_hand = next((at for at, entry in enumerate(entries) if entry.item.id == self.model.in_hand), 0)
        coming = entries[in_hand:] + entries[:in_hand]
        self.recordings.fill(progress, [entry.item.recording for entry in coming if not entry.check])

    def _follow(self) -> None:
        self._show(self._hand.number)
        for at, entry in enumerate(self.model.entries):
            if entry.item.id == self.model.in_hand:
                self.view.setCurrentIndex(self.model.index(at))

    def _show(self, number: int) -> None:
        hand = self._hand
        self.number = number
        entries = hand.desk.batch(number)
        texts = [entry.item.id for entry in entries if entry.item.kind == Kind.TEXT]
        answers = hand.desk.project.answers.of_items(texts) if texts else []
        self.model.texts = {a.item: " ".join(a.value.split()) for a in answers if a.task == TRANSCRIPT}
        self.model.show(entries, hand.card.item.id if hand.card else "")
        done = sum(entry.answer is not None for entry in entries)
        self.title.setText(f"Batch {number}")
        self.count.setText(f"{done} of {len(entries)} done")
        self._bar.fill(done, len(entries))
        self.earlier.setEnabled(number > 1)
        self.later.setEnabled(number < hand.desk.batch_number)
        self.show_recordings(self._progress)

    def _open(self, index: QModelIndex) -> None:
        self._hand.open(self.model.entries[index.row()].item.id, self.number)
