"""What the waveform and the spectrogram share: dimmed context, boundaries, the selection and the playhead."""

from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication

from earmark.audio.picture import Picture
from earmark.ui.theme import colours
from earmark.ui.timeline.lane import Lane
from earmark.ui.timeline.listening import Listening

_GRIP = 6  # pixels on either side of a boundary


def translucent(colour: str, opacity: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(opacity)
    return made


class SoundLane(Lane):
    """A click plays from there, a drag selects and plays, and a drag from a boundary moves it."""

    def __init__(self, listening: Listening, name: str) -> None:
        super().__init__(listening, name)
        self.playhead = 0.0  # in pixels
        self._pressed: float | None = None
        self._side: int | None = None  # of the boundary that was pressed
        self._dragging = False
        self.setMouseTracking(True)
        listening.changed.connect(self._let_go)
        listening.moved.connect(self._move_playhead)
        listening.marked.connect(self.update)
        listening.scenery.pictured.connect(self.update)

    def body(self) -> QRectF:
        return QRectF(self.rect())

    def draw_picture(self, painter: QPainter, area: QRect, picture: Picture) -> None:
        raise NotImplementedError

    def draw(self, painter: QPainter, area: QRect) -> None:
        look, listening, body = colours(), self.listening, self.body()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.fillRect(body.intersected(area), QColor(look.window))
        if not listening.sound:
            return
        if picture := listening.scenery.picture:
            self.draw_picture(painter, area, picture)

        def fill(left: float, right: float, colour: QColor) -> None:
            painter.fillRect(QRectF(left, body.top(), right - left, body.height()).intersected(area), colour)

        start, end = map(self.x_of, listening.bounds)
        fill(0, start, translucent(look.panel, 0.62))
        fill(end, self.width(), translucent(look.panel, 0.62))
        if listening.selection:
            left, right = map(self.x_of, listening.selection)
            fill(left, right, translucent(look.check, 0.25))
        self.playhead = self.x_of(listening.position)
        for x, colour in ((start, look.accent), (end, look.accent), (self.playhead, look.text)):
            x = min(max(x, 1), self.width() - 1)
            painter.setPen(QPen(QColor(colour), 2))
            painter.drawLine(QLineF(x, body.top(), x, body.bottom()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._dragging = event.position().x(), False
            self._side = self._side_at(self._pressed)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        if self._pressed is None:
            gripping = self._side_at(x) is not None
            self.setCursor(Qt.CursorShape.SplitHCursor if gripping else Qt.CursorShape.IBeamCursor)
            return
        self._dragging |= abs(x - self._pressed) >= QApplication.startDragDistance() / 2
        if self._dragging and self._side is not None:
            self.listening.drag_bound(self._side, self.time_at(x))
        elif self._dragging:
            start, end = sorted((self._pressed, min(max(x, 0), self.width())))
            self.listening.select((self.time_at(start), self.time_at(end)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or event.button() != Qt.MouseButton.LeftButton:
            return
        pressed, self._pressed = self._pressed, None
        if not self._dragging:
            self.listening.select(None)
            self.listening.play(self.time_at(pressed))
        elif self._side is None:
            self.listening.play_selection()
        else:
            self.listening.drop_bound()

    def _side_at(self, x: float) -> int | None:
        distance, side = min((abs(self.x_of(t) - x), side) for side, t in enumerate(self.listening.bounds))
        return side if distance <= _GRIP and self.listening.recutting else None

    def _let_go(self) -> None:
        self._pressed = None

    def _move_playhead(self) -> None:
        left, right = sorted((self.playhead, self.x_of(self.listening.position)))
        self.update(int(left) - 3, 0, int(right - left) + 8, self.height())
