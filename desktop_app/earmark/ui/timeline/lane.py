"""One strip of the timeline."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from earmark.ui.timeline.listening import Listening


class Lane(QWidget):
    """A click plays from there. A lane that needs more room sets its minimum width, and all then scroll."""

    def __init__(self, listening: Listening, name: str) -> None:
        super().__init__()
        self.listening = listening
        self.setAccessibleName(name)
        listening.changed.connect(self.update)

    @property
    def seconds(self) -> float:
        item = self.listening.item
        return item.seconds if item and item.seconds > 0 else 1.0

    def x_of(self, time: float) -> float:
        axis = self.listening.axis
        return (time - axis.start) / (axis.end - axis.start) * self.width()

    def time_at(self, x: float) -> float:
        axis = self.listening.axis
        return axis.start + x / max(1, self.width()) * (axis.end - axis.start)

    def draw(self, painter: QPainter, area: QRect) -> None:
        """Paint at least this part of the lane."""
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter, event.rect())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.listening.play(self.time_at(event.position().x()))
