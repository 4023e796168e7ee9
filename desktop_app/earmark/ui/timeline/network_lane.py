"""The confusion network: under each stretch of sound, the words that compete for it."""

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QHelpEvent, QMouseEvent, QPainter, QPolygonF
from PySide6.QtWidgets import QToolTip

from earmark.lattice.network import UNSURE, ConfusionNetwork, Slot
from earmark.ui.theme import colours, scaled
from earmark.ui.timeline.listening import Listening
from earmark.ui.timeline.network_layout import spread
from earmark.ui.timeline.view import Lane
from earmark.ui.widgets import tooltip

EMPTY_WORD = "∅"
_LEAST_POSTERIOR = 0.05
_MOST_ALTERNATIVES = 4
_GAP, _PADDING, _FUNNEL, _WIDEST = 4, 6, 22, 260  # pixels


def percent(posterior: float) -> str:
    return f"{posterior:.0%}"


def headed(slot: Slot) -> Slot:
    """The draft's word first, which need not be the likeliest, and then its rivals."""
    rivals = slot.alternatives[: slot.chosen] + slot.alternatives[slot.chosen + 1 :]
    return Slot(slot.start, slot.end, (slot.alternatives[slot.chosen], *rivals))


class NetworkLane(Lane):
    def __init__(self, listening: Listening) -> None:
        super().__init__(listening, "The model's guesses")
        self.slots: tuple[Slot, ...] = ()
        self.note = ""
        self._widths: list[float] = []
        self._heard: int | None = None
        self.setMinimumHeight(_FUNNEL + self._row_height())
        listening.moved.connect(self._follow)

    def show_network(self, network: ConfusionNetwork, note: str) -> None:
        """The note is shown if there are no words."""
        self.slots = tuple(map(headed, network.pruned(_LEAST_POSTERIOR, _MOST_ALTERNATIVES).slots))
        self.note = "" if self.slots else note
        self._widths = [self._width(slot) + _GAP for slot in self.slots]
        self.setMinimumWidth(round(sum(self._widths)))
        self.setAccessibleDescription(self.note or network.text)
        self.update()

    def boxes(self) -> list[QRectF]:
        """One for each slot, as tall as the alternatives that fit."""
        centres = [
            self.x_of(sum(self._span(at)) / 2) if self._in_time(at) else 0.0 for at in range(len(self.slots))
        ]
        lefts, row = spread(centres, self._widths, self.width()), self._row_height()
        rows = max(1, (self.height() - _FUNNEL) // row)
        return [
            QRectF(left + _GAP / 2, _FUNNEL, width - _GAP, row * min(rows, len(slot.alternatives)))
            for slot, left, width in zip(self.slots, lefts, self._widths, strict=True)
        ]

    def draw(self, painter: QPainter, area: QRect) -> None:
        if self.note:
            painter.setPen(QColor(colours().quiet))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(40, 0, -40, 0), flags, self.note)
        for at, box in enumerate(self.boxes()):
            self._draw_slot(painter, at, box)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = self._slot_at(event.position())
        if at is not None and event.button() == Qt.MouseButton.LeftButton:
            self.listening.play(self._span(at)[0])

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), self.tip_at(QPointF(event.pos())), self)
            return True
        return super().event(event)

    def tip_at(self, point: QPointF) -> str:
        if (at := self._slot_at(point)) is None:
            return ""
        lines = [
            f"{percent(p)}\t{word or EMPTY_WORD + ' (no word here)'}"
            for word, p in self.slots[at].alternatives
        ]
        return tooltip("\n".join(["How likely the model finds each word (its posterior):", *lines]))

    def _draw_slot(self, painter: QPainter, at: int, box: QRectF) -> None:
        look, slot = colours(), self.slots[at]
        top_word, confidence = slot.alternatives[0]
        ink, wash = (
            (look.unsure, look.unsure_wash) if confidence < UNSURE else (look.accent, look.accent_wash)
        )
        if not top_word:
            ink, wash = look.quiet, look.window
        row, (start, end) = self._row_height(), map(self.x_of, self._span(at))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(wash))
        if top_word and self._in_time(at):  # a gap's time overlaps its neighbours'
            corners = [
                (start + 1, 3),
                (end - 1, 3),
                (box.right() - 5, box.top()),
                (box.left() + 5, box.top()),
            ]
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
            painter.fillRect(QRectF(start + 1, 1, max(1, end - start - 2), 2), QColor(ink))
        painter.drawRoundedRect(QRectF(box.left(), box.top(), box.width(), row), 5, 5)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QColor(ink if at == self._heard else look.line))
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        for rank, (word, posterior) in enumerate(slot.alternatives[: round(box.height() / row)]):
            cell = QRectF(
                box.left() + _PADDING, box.top() + rank * row + 2, box.width() - 2 * _PADDING, row - 5
            )
            painter.setFont(self._word_font(rank))
            painter.setPen(QColor(look.text if word else look.quiet))
            text = painter.fontMetrics().elidedText(word or EMPTY_WORD, Qt.TextElideMode.ElideMiddle, _WIDEST)
            painter.drawText(cell, Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextDontClip, text)
            self._draw_posterior(painter, cell, posterior, ink if rank == 0 else look.quiet)

    def _draw_posterior(self, painter: QPainter, cell: QRectF, posterior: float, ink: str) -> None:
        painter.setFont(self._figure_font())
        painter.setPen(QColor(ink))
        painter.drawText(cell.adjusted(0, 0, 0, -3), Qt.AlignmentFlag.AlignBottom, percent(posterior))
        bar = QRectF(cell.left(), cell.bottom() - 3, cell.width(), 2)
        painter.fillRect(bar, QColor(colours().line))
        bar.setWidth(bar.width() * posterior)
        painter.fillRect(bar, QColor(ink))

    def _in_time(self, at: int) -> bool:
        """Without times, or sound to set them against, the slots read like a line of text."""
        item = self.listening.item
        return bool(item and item.recording) and self.slots[at].start is not None

    def _span(self, at: int) -> tuple[float, float]:
        """Slots without times share the utterance evenly."""
        slot, share = self.slots[at], self.seconds / len(self.slots)
        return (
            (at * share, (at + 1) * share)
            if slot.start is None or slot.end is None
            else (slot.start, slot.end)
        )

    def _slot_at(self, point: QPointF) -> int | None:
        return next((at for at, box in enumerate(self.boxes()) if box.contains(point)), None)

    def _follow(self) -> None:
        player = self.listening.player
        spans = [
            (at, *self._span(at)) for at, slot in enumerate(self.slots) if slot.word and self._in_time(at)
        ]
        heard = next(
            (at for at, start, end in spans if player.playing and start <= player.position < end), None
        )
        if heard != self._heard:
            self._heard = heard
            self.update()

    def _word_font(self, rank: int) -> QFont:
        return scaled(self.font(), 1.1 if rank == 0 else 1, bold=rank == 0)

    def _figure_font(self) -> QFont:
        return scaled(self.font(), 0.8)

    def _row_height(self) -> int:
        return QFontMetrics(self._word_font(0)).height() + QFontMetrics(self._figure_font()).height() + 8

    def _width(self, slot: Slot) -> float:
        words = (
            QFontMetrics(self._word_font(r)).horizontalAdvance(w)
            for r, (w, _) in enumerate(slot.alternatives)
        )
        figure = QFontMetrics(self._figure_font()).horizontalAdvance(percent(slot.alternatives[0][1]))
        return min(max(figure, *words), _WIDEST) + 2 * _PADDING
