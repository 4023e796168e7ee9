"""The waveform under a ruler in the recording's own time, with the playhead."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from earmark.audio.decoders import Samples
from earmark.ui.theme import colours, scaled
from earmark.ui.timeline.listening import Listening
from earmark.ui.timeline.view import Lane
from earmark.ui.wording import clock

_TICK_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 300, 600, 1800)
_TICK_PIXELS = 80
_QUIETEST = 0.003  # fainter sound is not magnified to full height, or silence would look like speech


def envelope(samples: Samples, columns: int) -> Samples:
    """The lowest and highest sample in each column, shape (2, columns), scaled to fill -1 to 1."""
    if not len(samples):
        return np.zeros((2, columns), np.float32)
    edges = np.arange(columns) * len(samples) // columns
    extremes = np.stack([np.minimum.reduceat(samples, edges), np.maximum.reduceat(samples, edges)])
    return extremes / max(np.abs(extremes).max(), _QUIETEST)


class WaveformLane(Lane):
    def __init__(self, listening: Listening) -> None:
        super().__init__(listening, "Waveform")
        self.playhead = 0.0  # in pixels
        self._envelope: Samples | None = None
        self.setMinimumHeight(80)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        listening.changed.connect(self._forget)
        listening.moved.connect(self._move_playhead)

    def draw(self, painter: QPainter, area: QRect) -> None:
        look = colours()
        painter.setFont(scaled(self.font(), 0.85))
        body = QRectF(self.rect()).adjusted(0, painter.fontMetrics().height() + 2, 0, 0)
        painter.fillRect(body, QColor(look.window))
        self._draw_ruler(painter, body)
        if not (sound := self.listening.sound):
            return
        density = self.devicePixelRatioF()
        columns = max(1, round(self.x_of(len(sound.samples) / sound.rate) * density))
        if self._envelope is None or self._envelope.shape[1] != columns:
            self._envelope = envelope(sound.samples, columns)
        first, last = max(0, int(area.left() * density) - 1), int((area.right() + 2) * density)
        lows, highs = (body.center().y() - self._envelope[:, first:last] * (body.height() / 2 - 6)).tolist()
        xs = (np.arange(first, first + len(lows)) + 0.5) / density
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(QColor(look.accent), 0))
        painter.drawLines(
            [QLineF(x, low + 0.5, x, high - 0.5) for x, low, high in zip(xs, lows, highs, strict=True)]
        )
        self.playhead = self.x_of(self.listening.player.position)
        x = min(max(self.playhead, 1), self.width() - 1)
        painter.setPen(QPen(QColor(look.text), 2))
        painter.drawLine(QLineF(x, body.top(), x, body.bottom()))

    def _draw_ruler(self, painter: QPainter, body: QRectF) -> None:
        look, start = colours(), self.listening.item.start if self.listening.item else 0.0
        step = next((s for s in _TICK_SECONDS if self.x_of(s) >= _TICK_PIXELS), _TICK_SECONDS[-1])
        for tick in range(math.ceil(start / step), math.ceil((start + self.seconds) / step)):
            x, text = round(self.x_of(tick * step - start)) + 0.5, clock(tick * step, int(step < 1))
            painter.setPen(QColor(look.line))
            painter.drawLine(QLineF(x, 2, x, body.bottom()))
            if x + 4 + painter.fontMetrics().horizontalAdvance(text) < self.width():
                painter.setPen(QColor(look.quiet))
                painter.drawText(QPointF(x + 4, painter.fontMetrics().ascent()), text)

    def _forget(self) -> None:
        self._envelope = None

    def _move_playhead(self) -> None:
        left, right = sorted((self.playhead, self.x_of(self.listening.player.position)))
        self.update(int(left) - 3, 0, int(right - left) + 8, self.height())
