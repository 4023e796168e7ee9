"""Lanes of equal width, one above the other, so that a moment has the same x in all of them."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from earmark.corpus.records import Item, Kind
from earmark.ui.timeline.lane import Lane
from earmark.ui.timeline.listening import Listening
from earmark.ui.timeline.spectrogram_lane import SpectrogramLane
from earmark.ui.timeline.surroundings import ContextTexts, Overview
from earmark.ui.widgets import column

_OVERLAP = 120  # pixels of what was just heard that stay in view
_NOTCH, _NOTCH_ZOOM = 120, 1.3  # of a mouse wheel


def _is_recut(one: Item, other: Item) -> bool:
    return one.id in other.parents or other.id in one.parents


class Timeline(QScrollArea):
    def __init__(self, listening: Listening, lanes: Mapping[Lane, int], spectrogram_share: int = 2) -> None:
        """Each lane comes with its share of the height. The spectrogram goes under the first."""
        super().__init__()
        self._listening = listening
        self._first, *others = lanes
        self._position = 0.0
        self._view = (0.0, 1.0)
        self._item: Item | None = None
        self._close_up: tuple[float, float] | None = None  # the view while zoomed in, in the recording's time
        self.spectrogram = SpectrogramLane(listening)
        self.overview, self.context = Overview(listening), ContextTexts(listening)
        self._header = QWidget(self)
        self._header.setLayout(column(self.overview, self.context, spacing=2))
        self._lanes = column(self._first, self.spectrogram, *others, spacing=0)
        for lane, share in {**lanes, self.spectrogram: spectrogram_share}.items():
            self._lanes.setStretchFactor(lane, share)
        self._canvas = QWidget()
        self._canvas.setLayout(self._lanes)
        self.setWidget(self._canvas)
        self._canvas.setAutoFillBackground(False)
        self._canvas.installEventFilter(self)
        self.setAccessibleName("Timeline")
        self.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._settled = QTimer(self, singleShot=True)
        self._settled.timeout.connect(lambda: listening.scenery.look_at(*self.visible_span()))
        self.horizontalScrollBar().valueChanged.connect(self._look)
        listening.changed.connect(self._start_again)
        listening.moved.connect(self._follow)
        listening.axis.zoomed.connect(self._zoomed)
        listening.scenery.pictured.connect(self._show_parts)

    def visible_span(self) -> tuple[float, float]:
        left = self.horizontalScrollBar().value()
        return self._first.time_at(left), self._first.time_at(left + self.viewport().width())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # a lane wants another width
            self._lay_out()
        return super().eventFilter(watched, event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn, bar = event.angleDelta().x() + event.angleDelta().y(), self.horizontalScrollBar()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            anchor = self._first.time_at(bar.value() + event.position().x())
            self._listening.axis.zoom(_NOTCH_ZOOM ** (turn / _NOTCH), anchor)
        else:
            bar.setValue(bar.value() - turn)

    def _start_again(self) -> None:
        """Whoever has zoomed in to move a boundary stays there."""
        listening, before = self._listening, self._item
        item, self._position = listening.item, listening.position
        if not (item and before and (item == before or _is_recut(item, before))):
            self._close_up = None
        self._item, close_up = item, self._close_up if listening.sound else None
        if close_up:
            listening.axis.hold(close_up[1] - close_up[0])
        self._show_parts()
        self._lay_out()
        left = round(self._first.x_of(close_up[0] - item.start)) if close_up and item else 0
        self.horizontalScrollBar().setValue(left)

    def _show_parts(self) -> None:
        item = self._listening.item
        audible = bool(item and item.recording)
        self.spectrogram.setVisible(audible and any(self._listening.scenery.layers.values()))
        among_utterances = audible and item is not None and item.kind != Kind.SOUND
        self._header.setVisible(among_utterances)
        if (
            top := self._header.sizeHint().height() + 2 if among_utterances else 0
        ) != self.viewportMargins().top():
            self.setViewportMargins(0, top, 0, 0)

    def _lay_out(self) -> None:
        room = self.viewport().size()
        self._header.setGeometry(0, 0, self.width(), self._header.sizeHint().height())
        width = max(round(room.width() * self._listening.axis.pages), self._lanes.minimumSize().width())
        self._canvas.resize(width, room.height())
        self._look()

    def _look(self) -> None:
        start, end = self._view = self.visible_span()
        if self._listening.sound and (item := self._listening.item) and item == self._item:
            self._close_up = (
                (item.start + start, item.start + end) if self._listening.axis.pages > 1 else None
            )
        self._settled.start()

    def _zoomed(self, anchor: float) -> None:
        start, end = self._view
        if not start <= anchor <= end:
            anchor = (start + end) / 2
        self._lay_out()
        share = (anchor - start) / (end - start)
        self.horizontalScrollBar().setValue(round(self._first.x_of(anchor) - share * self.viewport().width()))
        self._canvas.update()

    def _follow(self) -> None:
        """Turn the page rather than glide: moving words cannot be read."""
        before, self._position = self._position, self._listening.position
        x, bar = round(self._first.x_of(self._position)), self.horizontalScrollBar()
        if self._position != before and not bar.value() <= x <= bar.value() + self.viewport().width():
            bar.setValue(x - _OVERLAP)
