"""What the table, the search and the review list have in common."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QLineEdit

_PAUSE_MILLISECONDS = 200


class TextField(QLineEdit):
    """Says when the typing pauses. Down and Enter lead on to what it has found."""

    settled = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setPlaceholderText(name)
        self.setAccessibleName(name)
        self._results: QAbstractItemView | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self.settled)
        self.textChanged.connect(lambda: self._pause.start())

    def lead_to(self, results: QAbstractItemView) -> None:
        self._results = results

    def stop(self) -> None:
        self._pause.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._results and event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self._pause.isActive():
                self.stop()
                self.settled.emit()
            self._results.setFocus()
        else:
            super().keyPressEvent(event)


def open_on_click(view: QAbstractItemView, opened: Callable[[int], object]) -> None:
    """And on Enter. `opened` is given the row."""
    for signal in (view.clicked, view.activated):
        signal.connect(lambda index: opened(index.row()))
