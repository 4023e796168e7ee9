"""Above the lanes: the whole recording with its utterances, and what is said just before and after."""

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from earmark.corpus.surroundings import Neighbour
from earmark.ui.theme import colours
from earmark.ui.timeline.listening import Listening
from earmark.ui.timeline.sound_lane import translucent
from earmark.ui.widgets import label, row, tooltip
from earmark.ui.wording import clock

_MARK, _REACH = 4, 4  # pixels: an utterance's bar, and how near it a click must be
_NEAR_SECONDS = 30.0  # speech further away is no context


def _said(neighbour: Neighbour) -> str:
    text = " ".join(neighbour.text.split()) or "(not transcribed)"
    return f"{neighbour.speaker}: {text}" if neighbour.speaker and neighbour.text else text


class Overview(QWidget):
    """Transcribed utterances have a thick bar and the others a thin one. A click opens one."""

    def __init__(self, listening: Listening) -> None:
        super().__init__()
        self._listening = listening
        self.setAccessibleName("Overview of the recording")
        self.setFixedHeight(22)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        listening.scenery.surveyed.connect(self.update)

    def x_of(self, time: float) -> float:
        """Of seconds from the recording's start."""
        sound = self._listening.sound
        return time / sound.duration * self.width() if sound else 0.0

    def paintEvent(self, event: QPaintEvent) -> None:
        look, item, scenery = colours(), self._listening.item, self._listening.scenery
        if not item or not self._listening.sound:
            return
        floor = self.height() - _MARK - 1
        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), floor, QColor(look.window))
            if scenery.overview is not None:
                levels = np.nan_to_num(scenery.overview)
                levels = np.maximum.reduceat(levels, np.arange(self.width()) * len(levels) // self.width())
                tops = floor * (1 - np.sqrt(levels / max(levels.max(), 1e-3)))
                painter.setPen(translucent(look.quiet, 0.45))
                painter.drawLines([QLineF(x, floor, x, top) for x, top in enumerate(tops.tolist())])
            scale = self.x_of(1)
            bars = {
                (int(n.start * scale), int(n.end * scale), bool(n.text)) for n in scenery.neighbours or ()
            }
            for left, right, done in sorted(bars, key=lambda bar: bar[2]):
                colour, height = (look.accent, _MARK) if done else (look.quiet, 1)
                painter.fillRect(left, floor + 1, max(1, right - left), height, QColor(colour))
            here = QRectF(item.start * scale - 1, 0, max(3, item.seconds * scale + 1), self.height() - 1)
            painter.setPen(QColor(look.text))
            painter.setBrush(translucent(look.accent, 0.3))
            painter.drawRect(here.intersected(QRectF(0, 0, self.width() - 1, self.height())))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (found := self._at(event.position().x())):
            self._listening.neighbour_chosen.emit(found.id)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            found = self._at(event.pos().x())
            text = f"{clock(found.start)}  {_said(found)}" if found else "The whole recording"
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)

    def _at(self, x: float) -> Neighbour | None:
        def distance(start: float, end: float) -> float:
            return max(self.x_of(start) - x, x - self.x_of(end))

        item, neighbours = self._listening.item, self._listening.scenery.neighbours
        if not item or not neighbours:
            return None
        nearest = min(neighbours, key=lambda each: distance(each.start, each.end))
        within = min(_REACH, distance(item.start, item.end))
        return nearest if distance(nearest.start, nearest.end) < within else None


class ContextTexts(QWidget):
    def __init__(self, listening: Listening) -> None:
        super().__init__()
        self._listening = listening
        self.before, self.after = label(role="quiet"), label(role="quiet")
        for each, name, side in (
            (self.before, "Said before", Qt.AlignmentFlag.AlignLeft),
            (self.after, "Said after", Qt.AlignmentFlag.AlignRight),
        ):
            each.setAccessibleName(name)
            each.setAlignment(side | Qt.AlignmentFlag.AlignAbsolute)
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(row(self.before, self.after, spacing=24))
        listening.scenery.surveyed.connect(self._show)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show()

    def _show(self) -> None:
        item, neighbours = self._listening.item, self._listening.scenery.neighbours or []
        start, end = (item.start, item.end) if item else (0.0, 0.0)
        near = [n for n in neighbours if n.end > start - _NEAR_SECONDS and n.start < end + _NEAR_SECONDS]
        for each, found, form, cut in (
            (self.before, [n for n in near if n.start < start][-1:], "‹ {}", Qt.TextElideMode.ElideLeft),
            (self.after, [n for n in near if n.start >= start][:1], "{} ›", Qt.TextElideMode.ElideRight),
        ):
            text = _said(found[0]) if found else ""
            short = each.fontMetrics().elidedText(text, cut, each.width() - 16)
            # Isolated, so that right-to-left text does not carry the arrow to the other side.
            each.setText(form.format(f"\u2068{short}\u2069") if text else "")
            each.setToolTip(tooltip(text))
            each.setAccessibleDescription(text)
