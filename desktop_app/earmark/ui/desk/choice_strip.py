"""Under the transcript: the numbered words that could stand at the cursor."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from earmark.loop.suggestions import Offer
from earmark.ui.theme import colours, scaled
from earmark.ui.timeline.network_lane import EMPTY_WORD

_PADDING, _GAP, _NUMBER = 7, 5, 14  # pixels


class ChoiceStrip(QWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.offer = Offer()
        self.setAccessibleName("Words for the cursor's place")
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # or the box would jump at every check
        self.setSizePolicy(policy)
        self.set_script(self.font(), right_to_left=False)

    def set_script(self, font: QFont, right_to_left: bool) -> None:
        self._word_font, self._right_to_left = font, right_to_left
        self.setFixedHeight(QFontMetrics(font).height() + 8)
        self.update()

    def show_offer(self, offer: Offer) -> None:
        self.offer = offer
        self.setAccessibleDescription(
            ", ".join(f"{n + 1} {word or 'no word'}{self._note(n)}" for n, word in enumerate(offer.choices))
        )
        self.update()

    def chips(self) -> list[QRectF]:
        chips, reached, metrics = [], 0.5, QFontMetrics(self._word_font)
        for at, word in enumerate(self.offer.choices):
            width = metrics.horizontalAdvance(word or EMPTY_WORD) + _NUMBER + 2 * _PADDING
            width += QFontMetrics(scaled(self.font(), 0.85)).horizontalAdvance(self._note(at))
            left = self.width() - reached - width if self._right_to_left else reached
            chips.append(QRectF(left, 0.5, width, self.height() - 1))
            reached += width + _GAP
        return chips

    def _note(self, at: int) -> str:
        return f" ({self.offer.notes[at - self.offer.ordinary]})" if at >= self.offer.ordinary else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for at, chip in enumerate(self.chips()):
            if chip.contains(event.position()) and event.button() == Qt.MouseButton.LeftButton:
                self.chosen.emit(at)

    def paintEvent(self, event: QPaintEvent) -> None:
        look, align = colours(), Qt.AlignmentFlag
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._right_to_left:
                painter.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
            for at, (word, chip) in enumerate(zip(self.offer.choices, self.chips(), strict=True)):
                marked = at == self.offer.marked
                painter.setPen(QColor(look.accent if marked else look.line))
                painter.setBrush(QColor(look.accent_wash if marked else look.panel))
                painter.drawRoundedRect(chip, 5, 5)
                inside = chip.adjusted(_PADDING, 0, -_PADDING, 0)
                painter.setFont(scaled(self.font(), 0.85))
                painter.setPen(QColor(look.quiet))
                painter.drawText(inside, align.AlignVCenter | align.AlignLeading, f"{at + 1}{self._note(at)}")
                painter.setFont(self._word_font)
                painter.setPen(QColor(look.text))
                painter.drawText(inside, align.AlignVCenter | align.AlignTrailing, word or EMPTY_WORD)
