"""Lanes of equal width, one above the other, so that a moment has the same x in all of them."""

from collections.abc import Mapping

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from earmark.ui.timeline.listening import Listening
from earmark.ui.widgets import column

_OVERLAP = 120  # pixels of what was just heard that stay in view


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
        return time / self.seconds * self.width()

    def time_at(self, x: float) -> float:
        return x / self.width() * self.seconds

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


class Timeline(QScrollArea):
    def __init__(self, listening: Listening, lanes: Mapping[Lane, int]) -> None:
        """Each lane comes with its share of the height."""
        super().__init__()
        self._listening = listening
        self._first = next(iter(lanes))
        layout = column(*lanes, spacing=0)
        for lane, share in lanes.items():
            layout.setStretchFactor(lane, share)
        canvas = QWidget()
        canvas.setLayout(layout)
        self.setWidget(canvas)
        canvas.setAutoFillBackground(False)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        listening.changed.connect(lambda: self.horizontalScrollBar().setValue(0))
        listening.moved.connect(self._follow)

    def _follow(self) -> None:
        """Turn the page rather than glide: moving words cannot be read."""
        x, bar = round(self._first.x_of(self._listening.player.position)), self.horizontalScrollBar()
        seen = bar.value() <= x <= bar.value() + self.viewport().width()
        if self._listening.player.playing and not seen:
            bar.setValue(x - _OVERLAP)
