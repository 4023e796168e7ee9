"""The confusion network: under each stretch of sound, the words that compete for it."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QHelpEvent, QMouseEvent, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QToolTip

from earmark.lattice.network import UNSURE, Slot
from earmark.ui.theme import colours, scaled
from earmark.ui.timeline.lane import Lane
from earmark.ui.timeline.listening import Listening
from earmark.ui.timeline.network_layout import spread
from earmark.ui.widgets import tooltip

EMPTY_WORD = "∅"
_GAP, _PADDING, _FUNNEL, _WIDEST = 4, 5, 14, 260  # pixels
_LEAST_ROWS = 3
_WORD_PLACE = Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextDontClip
_FIGURE_PLACE = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignTrailing
_AROUND_SECONDS = 0.06  # a word's times are rough, and a clipped word is hard to judge


def percent(posterior: float) -> str:
    return f"{posterior:.0%}"


class NetworkLane(Lane):
    word_chosen = Signal(int, str)  # a slot, and one of its words
    cursor_moved = Signal(QRectF)  # to the slot in this box

    def __init__(self, listening: Listening) -> None:
        super().__init__(listening, "The model's guesses")
        self.slots: Sequence[Slot] = ()
        self.note = ""
        self.current: int | None = None  # the text cursor's slot
        self._written: Mapping[int | None, str] = {}
        self._heard: int | None = None
        self.set_script(scaled(self.font(), 1.05), right_to_left=False)
        listening.moved.connect(self._follow)

    def set_script(self, font: QFont, right_to_left: bool) -> None:
        """Slots that have times keep the order of the sound, whichever way their words are written."""
        self._word_font, self._right_to_left = font, right_to_left
        self._written_font = scaled(font, 1, bold=True)
        self._metrics = QFontMetrics(self._written_font)
        self._figure_font = scaled(self.font(), 0.78)
        self._row = QFontMetrics(font).height() + 7
        self.setMinimumHeight(_FUNNEL + _LEAST_ROWS * self._row + 2)
        self.show_slots(self.slots, self.note)

    def show_slots(self, slots: Sequence[Slot], note: str) -> None:
        """Each slot has the draft's word first. The note is shown if there are none."""
        self.slots, self.note = slots, "" if slots else note
        self.current, self._written = None, {}
        self._widths = [self._width(slot) + _GAP for slot in slots]
        self.setMinimumWidth(round(sum(self._widths)))
        self.setAccessibleDescription(self.note or " ".join(slot.word for slot in slots if slot.word))
        self.update()

    def show_cursor(self, slot: int | None, written: Mapping[int | None, str]) -> None:
        """`written` has the word that the transcript holds for a slot."""
        changed = {at for at, _ in self._written.items() ^ written.items()}
        before, self.current, self._written = self.current, slot, written
        self._update_slots(changed | ({before} ^ {slot}))
        if slot is not None and slot != before:
            self.cursor_moved.emit(self.boxes()[slot])

    def play_slot(self, at: int) -> None:
        start, end = self._span(at)
        self.listening.play_span(start - _AROUND_SECONDS, end + _AROUND_SECONDS)

    def boxes(self) -> list[QRectF]:
        """One for each slot, as tall as the alternatives that fit."""
        timed = self._is_timed()
        centres = [self.x_of(sum(self._span(at)) / 2) if timed else 0.0 for at in range(len(self.slots))]
        lefts = spread(centres, self._widths, self.width())
        if self._right_to_left and not timed:
            lefts = [self.width() - left - width for left, width in zip(lefts, self._widths, strict=True)]
        rows = max(1, (self.height() - _FUNNEL - 2) // self._row)
        return [
            QRectF(left + _GAP / 2, _FUNNEL, width - _GAP, self._row * min(rows, len(slot.alternatives)))
            for slot, left, width in zip(self.slots, lefts, self._widths, strict=True)
        ]

    def cell(self, box: QRectF, rank: int) -> QRectF:
        return QRectF(box.left(), box.top() + rank * self._row, box.width(), self._row)

    def draw(self, painter: QPainter, area: QRect) -> None:
        if self.note:
            painter.setPen(QColor(colours().quiet))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.visibleRegion().boundingRect().adjusted(20, 0, -20, 0), flags, self.note)
        if self._right_to_left:
            painter.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        timed = self._is_timed()
        for at, box in enumerate(self.boxes()):
            if self._reach(at, box, timed).intersects(area):
                self._draw_slot(painter, at, box, timed)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A word is chosen; above the words, or with the right button, its slot is heard."""
        point = event.position()
        if (at := self._slot_at(QPointF(point.x(), max(point.y(), _FUNNEL)))) is None:
            return
        if event.button() == Qt.MouseButton.LeftButton and point.y() >= _FUNNEL:
            alternatives = self.slots[at].alternatives
            rank = min(int(point.y() - _FUNNEL) // self._row, len(alternatives) - 1)
            self.word_chosen.emit(at, alternatives[rank][0])
        else:
            self.play_slot(at)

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
        title = "How likely the model finds each word (its posterior):"
        return tooltip("\n".join([title, *lines, "Click a word to use it. Right-click to hear it."]))

    def _reach(self, at: int, box: QRectF, timed: bool) -> QRect:
        """All that the slot paints on, with the funnel up to its sound."""
        xs = [box.left(), box.right(), *(map(self.x_of, self._span(at)) if timed else ())]
        return QRect(int(min(xs)) - 2, 0, int(max(xs) - min(xs)) + 6, self.height())

    def _update_slots(self, slots: set[int | None]) -> None:
        if slots:
            timed = self._is_timed()
            for at, box in enumerate(self.boxes()):
                if at in slots:
                    self.update(self._reach(at, box, timed))

    def _draw_slot(self, painter: QPainter, at: int, box: QRectF, timed: bool) -> None:
        look, slot = colours(), self.slots[at]
        top_word, confidence = slot.alternatives[0]
        ink, wash = (
            (look.unsure, look.unsure_wash) if confidence < UNSURE else (look.accent, look.accent_wash)
        )
        if not top_word:
            ink, wash = look.quiet, look.window
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(ink if at == self._heard else wash))
        if top_word and timed:  # a gap's time overlaps its neighbours'
            start, end = map(self.x_of, self._span(at))
            corners = [
                (start + 1, 3),
                (end - 1, 3),
                (box.right() - 5, box.top()),
                (box.left() + 5, box.top()),
            ]
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
            painter.fillRect(QRectF(start + 1, 1, max(1, end - start - 2), 2), QColor(ink))
        painter.setBrush(QColor(wash))
        painter.drawRoundedRect(self.cell(box, 0), 5, 5)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(look.text), 2) if at == self.current else QPen(QColor(look.line)))
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        text, quiet = QColor(look.text), QColor(look.quiet)
        for rank, (word, posterior) in enumerate(slot.alternatives[: round(box.height() / self._row)]):
            cell = self.cell(box, rank).adjusted(_PADDING, 1, -_PADDING, -3)
            painter.setPen(text if word else quiet)
            painter.setFont(self._written_font if self._written.get(at) == word else self._word_font)
            shown = self._metrics.elidedText(word or EMPTY_WORD, Qt.TextElideMode.ElideMiddle, _WIDEST)
            painter.drawText(cell, _WORD_PLACE, shown)
            self._draw_posterior(painter, cell, posterior, quiet if rank else QColor(ink))

    def _draw_posterior(self, painter: QPainter, cell: QRectF, posterior: float, ink: QColor) -> None:
        painter.setFont(self._figure_font)
        painter.setPen(ink)
        painter.drawText(cell, _FIGURE_PLACE, percent(posterior))
        length = cell.width() * posterior
        left = cell.right() - length if self._right_to_left else cell.left()
        painter.fillRect(QRectF(left, cell.bottom() - 2, length, 2), ink)

    def _is_timed(self) -> bool:
        item = self.listening.item
        return bool(item and item.seconds > 0) and all(None not in (s.start, s.end) for s in self.slots)

    def _span(self, at: int) -> tuple[float, float]:
        """A slot without times takes an equal share of the utterance."""
        slot, share = self.slots[at], self.seconds / len(self.slots)
        if slot.start is None or slot.end is None:
            return at * share, (at + 1) * share
        return slot.start, slot.end

    def _slot_at(self, point: QPointF) -> int | None:
        return next((at for at, box in enumerate(self.boxes()) if box.contains(point)), None)

    def _follow(self) -> None:
        heard, now = None, self.listening.position
        if self.listening.playing and self._is_timed():
            spans = ((at, *self._span(at)) for at, slot in enumerate(self.slots) if slot.word)
            heard = next((at for at, start, end in spans if start <= now < end), None)
        self._update_slots({heard} ^ {self._heard})
        self._heard = heard

    def _width(self, slot: Slot) -> float:
        words, figures = self._metrics, QFontMetrics(self._figure_font)
        widths = (
            min(words.horizontalAdvance(word or EMPTY_WORD), _WIDEST) + figures.horizontalAdvance(percent(p))
            for word, p in slot.alternatives
        )
        return max(widths) + 2 * _PADDING + 3
