"""The waveform under a ruler in the recording's own time."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from earmark.audio.picture import Picture
from earmark.ui.theme import colours, scaled
from earmark.ui.timeline.listening import Listening
from earmark.ui.timeline.sound_lane import SoundLane
from earmark.ui.wording import clock

_TICK_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60)
_TICK_PIXELS = 80


class WaveformLane(SoundLane):
    def __init__(self, listening: Listening) -> None:
        super().__init__(listening, "Waveform")
        self.setFont(scaled(self.font(), 0.85))
        self.setMinimumHeight(56)
        listening.scenery.surveyed.connect(self.update)

    def body(self) -> QRectF:
        return QRectF(self.rect()).adjusted(0, self.fontMetrics().height() + 2, 0, 0)

    def draw(self, painter: QPainter, area: QRect) -> None:
        super().draw(painter, area)
        self._draw_ruler(painter, area)
        if self.listening.sound and self.listening.recutting:
            self._draw_neighbours(painter, area)
            for x in map(self.x_of, self.listening.bounds):  # grips, to show that the boundaries move
                painter.fillRect(QRectF(x - 4, self.body().top(), 8, 10), QColor(colours().accent))

    def draw_picture(self, painter: QPainter, area: QRect, picture: Picture) -> None:
        density, body = self.devicePixelRatioF(), self.body()
        left, right = self.x_of(picture.start) * density, self.x_of(picture.end) * density
        first = math.ceil(max(left, (area.left() - 1) * density))
        last = math.floor(min(right, (area.right() + 2) * density))
        if last <= first:
            return
        count, rows = picture.envelope.shape[1], round(body.height() * density)
        edges = ((np.arange(first, last + 1) - left) / (right - left) * count).astype(int).clip(0, count - 1)
        lows = np.minimum.reduceat(picture.envelope[0], edges)[:-1]
        highs = np.maximum.reduceat(picture.envelope[1], edges)[:-1]
        heights, reach = (rows // 2 - np.arange(rows, dtype=np.float32))[:, None], 0.46 * rows
        inked = (heights >= lows * reach - 0.5) & (heights <= highs * reach + 0.5)
        pixels = inked * np.uint32(QColor(colours().accent).rgba())
        image = QImage(pixels.data, last - first, rows, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(density)
        painter.drawImage(QPointF(first / density, body.top()), image)

    def _draw_neighbours(self, painter: QPainter, area: QRect) -> None:
        """A bar over each of the other utterances, so that missed speech is what has none."""
        item = self.listening.item
        assert item
        first, last = (item.start + self.time_at(x) for x in (area.left(), area.right() + 1))
        for other in self.listening.scenery.neighbours or ():
            if other.start < last and other.end > first:
                left, right = self.x_of(other.start - item.start), self.x_of(other.end - item.start)
                painter.fillRect(QRectF(left, self.body().top(), right - left, 3), QColor(colours().quiet))

    def _draw_ruler(self, painter: QPainter, area: QRect) -> None:
        look, start = colours(), self.listening.item.start if self.listening.item else 0.0
        scale, metrics = self.x_of(1) - self.x_of(0), self.fontMetrics()
        step = next((s for s in _TICK_SECONDS if s * scale >= _TICK_PIXELS), _TICK_SECONDS[-1])
        first, last = (start + self.time_at(x) for x in (area.left(), area.right() + 1))
        for tick in range(math.floor(first / step), math.ceil(last / step)):
            x, text = round(self.x_of(tick * step - start)), clock(tick * step, (step < 1) + (step < 0.1))
            painter.setPen(QColor(look.line))
            painter.drawLine(QLineF(x, 2, x, self.body().top()))
            if x >= 0 and x + 4 + metrics.horizontalAdvance(text) < self.width():
                painter.setPen(QColor(look.quiet))
                painter.drawText(QPointF(x + 4, metrics.ascent()), text)
