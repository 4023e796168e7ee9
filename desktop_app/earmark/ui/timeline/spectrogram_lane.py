"""The spectrogram, and the pitch track over it."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, qRgba

from earmark.audio.picture import TOP_HERTZ, Picture
from earmark.audio.pitch import HIGHEST, LOWEST
from earmark.ui.theme import colours, scaled
from earmark.ui.timeline.listening import Listening
from earmark.ui.timeline.sound_lane import SoundLane, translucent

_HEADROOM = 1.25  # around the voice's usual range


@cache
def _shades(ink: str) -> list[int]:
    colour = QColor(ink)
    opacities = (round(255 * (level / 255) ** 1.5) for level in range(256))
    return [qRgba(colour.red(), colour.green(), colour.blue(), opacity) for opacity in opacities]


class SpectrogramLane(SoundLane):
    def __init__(self, listening: Listening) -> None:
        super().__init__(listening, "Spectrogram and pitch")
        self.setFont(scaled(self.font(), 0.8))
        self.setMinimumHeight(44)
        self.setToolTip(f"The spectrogram runs from 0 to {TOP_HERTZ} Hz.")
        self._drawn: tuple[Picture, str] | None = None
        self._image = QImage()
        self._range = (float(LOWEST), float(HIGHEST))

    def body(self) -> QRectF:
        return QRectF(self.rect()).adjusted(0, 2, 0, 0)

    def draw(self, painter: QPainter, area: QRect) -> None:
        super().draw(painter, area)
        scenery = self.listening.scenery
        if scenery.layers["pitch"] and scenery.picture:  # last, or it would be dimmed with the context
            self._draw_scale(painter, scenery.picture)

    def draw_picture(self, painter: QPainter, area: QRect, picture: Picture) -> None:
        self._prepare(picture)
        layers, place = self.listening.scenery.layers, self.body()
        place.setLeft(self.x_of(picture.start))
        place.setRight(self.x_of(picture.end))
        painter.save()
        if layers["spectrogram"]:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setOpacity(0.55 if layers["pitch"] else 1)
            painter.drawImage(place, self._image)
            painter.setOpacity(1)
        if layers["pitch"]:
            self._draw_pitch(painter, area, place, picture)
        painter.restore()

    def _prepare(self, picture: Picture) -> None:
        if self._drawn == (wanted := (picture, colours().text)):
            return
        self._drawn, (rows, columns) = wanted, picture.spectrogram.shape
        image = QImage(picture.spectrogram.data, columns, rows, columns, QImage.Format.Format_Indexed8)
        image.setColorTable(_shades(colours().text))
        self._image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        if len(voiced := np.sort(picture.pitch[~np.isnan(picture.pitch)])):
            stray = len(voiced) // 20
            self._range = (voiced[stray] / _HEADROOM, voiced[-1 - stray] * _HEADROOM)

    def _draw_pitch(self, painter: QPainter, area: QRect, place: QRectF, picture: Picture) -> None:
        """On a scale of semitones, which is how tone is heard."""
        look, (low, high), pitch = colours(), self._range, picture.pitch
        xs = place.left() + (np.arange(len(pitch)) + 0.5) / len(pitch) * place.width()
        ys = place.bottom() - np.log(pitch / low) / np.log(high / low) * place.height()
        shown = (xs > area.left() - 4) & (xs < area.right() + 4) & ~np.isnan(ys)
        points = [QPointF(x, y) for x, y in zip(xs[shown].tolist(), ys[shown].tolist(), strict=True)]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(look.unsure), 3.5, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(points)

    def _draw_scale(self, painter: QPainter, picture: Picture) -> None:
        look, (low, high), corner = colours(), self._range, self.body()
        corner.setLeft(self.x_of(picture.start) + 2)
        painter.setPen(QColor(look.unsure))
        for hertz, edge in ((high, Qt.AlignmentFlag.AlignTop), (low, Qt.AlignmentFlag.AlignBottom)):
            text = f"{hertz:.0f} Hz"
            painter.fillRect(painter.boundingRect(corner, edge, text), translucent(look.panel, 0.8))
            painter.drawText(corner, edge, text)
