"""A list of utterances, each with the words that it is listed for."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from earmark.loop.finding.hits import Hit, Marked
from earmark.loop.finding.table import recording_of
from earmark.ui.finding.fields import open_on_click
from earmark.ui.table import Index
from earmark.ui.theme import colours, scaled
from earmark.ui.widgets import tooltip
from earmark.ui.wording import clock, qt_length

_ROOT = QModelIndex()
_LEAD = 2  # words kept before the first marked one, when the line is too long


def _place(hit: Hit) -> str:
    listed = hit.listed
    time = clock(int(listed.start)) if listed.path else ""
    return "  ".join(filter(None, (time, recording_of(listed), listed.speaker)))


def _tag(hit: Hit) -> str:
    if hit.note:
        return f"{hit.note}, {hit.chance:.0%} in draft" if hit.draft else hit.note
    if hit.chance is None:
        return "transcript"
    return f"{hit.chance:.0%} sure" if hit.transcript else f"draft, {hit.chance:.0%} likely"


def _lines(hit: Hit) -> list[tuple[str, Marked]]:
    if hit.transcript and hit.draft:
        return [("Typed", hit.transcript), ("Model", hit.draft)]
    return [("", marked) for marked in (hit.transcript, hit.draft) if marked]


class HitModel(QAbstractListModel):
    def __init__(self, parent: QListView) -> None:
        super().__init__(parent)
        self.hits: list[Hit] = []

    def show(self, hits: list[Hit]) -> None:
        self.beginResetModel()
        self.hits = hits
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.hits)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid() or role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        hit = self.hits[index.row()]
        lines = [(f"{name}: " if name else "") + " ".join(marked.words) for name, marked in _lines(hit)]
        text = "\n".join([f"{_place(hit)}, {_tag(hit)}", *lines])
        return text if role == Qt.ItemDataRole.DisplayRole else tooltip(text)


class _HitDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, (1 + len(_lines(self._hit(index)))) * (option.fontMetrics.height() + 3) + 10)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        hit, look, state = self._hit(index), colours(), QStyle.StateFlag
        area, height = option.rect.adjusted(1, 1, -1, -1), option.fontMetrics.height() + 3
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        wash = look.window if option.state & state.State_MouseOver else "transparent"
        painter.setPen(QColor(look.accent if option.state & state.State_HasFocus else "transparent"))
        painter.setBrush(QColor(look.accent_wash if option.state & state.State_Selected else wash))
        painter.drawRoundedRect(area, 6, 6)
        line = QRect(area.left() + 8, area.top() + 4, area.width() - 16, height)
        painter.setFont(scaled(option.font, 0.9))
        painter.setPen(QColor(look.quiet))
        metrics, middle = painter.fontMetrics(), Qt.AlignmentFlag.AlignVCenter
        painter.drawText(line, Qt.AlignmentFlag.AlignRight | middle, _tag(hit))
        room = line.width() - metrics.horizontalAdvance(_tag(hit)) - 8
        painter.drawText(line, middle, metrics.elidedText(_place(hit), Qt.TextElideMode.ElideMiddle, room))
        lines = _lines(hit)
        indent = max(metrics.horizontalAdvance(f"{name}   ") if name else 0 for name, _ in lines)
        longest = max(option.fontMetrics.horizontalAdvance(" ".join(marked.words)) for _, marked in lines)
        first = min((at for _, marked in lines for at in marked.marks), default=0)
        skipped = max(0, first - _LEAD) if longest > 0.9 * (line.width() - indent) else 0
        for name, marked in lines:
            line.translate(0, height)
            painter.drawText(line, middle, name)
            font = QFont(option.font)
            font.setItalic(marked is hit.draft)
            self._paint_words(painter, line.adjusted(indent, 0, 0, 0), font, marked, skipped)
        painter.restore()

    def _paint_words(self, painter: QPainter, area: QRect, font: QFont, marked: Marked, skipped: int) -> None:
        look, text, formats = colours(), "… " if skipped else "", []
        stress = QTextCharFormat()
        stress.setFontWeight(QFont.Weight.Bold)
        stress.setForeground(QColor(look.unsure))
        stress.setBackground(QColor(look.unsure_wash))
        for at, word in enumerate(marked.words[skipped:], skipped):
            if at in marked.marks:
                span = QTextLayout.FormatRange()
                span.start, span.length, span.format = qt_length(text), qt_length(word), stress
                formats.append(span)
            text += word + " "
        layout, wrapping = QTextLayout(text, font), QTextOption()
        wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(wrapping)
        layout.setFormats(formats)
        layout.beginLayout()
        shown, dots = layout.createLine(), painter.fontMetrics().horizontalAdvance("…")
        shown.setLineWidth(area.width() - dots)
        layout.endLayout()
        if shown.textLength() < qt_length(text):
            painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, "…")
        painter.save()
        painter.setPen(QColor(look.text))
        layout.draw(painter, QPointF(area.left(), area.top() + (area.height() - shown.height()) / 2))
        painter.restore()

    def _hit(self, index: Index) -> Hit:
        model = index.model()
        assert isinstance(model, HitModel)
        return model.hits[index.row()]


class HitList(QListView):
    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = HitModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_HitDelegate(self))
        self.setAccessibleName(name)
        self.setProperty("role", "bare")
        self.setMouseTracking(True)
        self.setUniformItemSizes(True)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        open_on_click(self, lambda at: self.chosen.emit(self.hits[at]))

    @property
    def hits(self) -> list[Hit]:
        return self._model.hits

    @property
    def current(self) -> Hit | None:
        return self.hits[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def show_hits(self, hits: list[Hit], keep_place: bool) -> None:
        """The place is the row: once an utterance is dealt with and leaves it, the next one is there."""
        at = max(0, self.currentIndex().row()) if keep_place else 0
        if hits != self.hits:
            self._model.show(hits)
            self.setCurrentIndex(self._model.index(min(at, len(hits) - 1)))
