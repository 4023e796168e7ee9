"""Dividers stay where the user dragged them. Each splitter is known by its object name."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QSplitter, QWidget

from earmark.ui.preferences import Preferences


class LayoutMemory(QObject):
    def __init__(self, page: QWidget, preferences: Preferences) -> None:
        super().__init__(page)
        self._preferences = preferences
        self._sizes: dict[str, list[int]] = preferences.value("splitters", {})
        for splitter in page.findChildren(QSplitter):
            if name := splitter.objectName():
                if len(sizes := self._sizes.get(name, [])) == splitter.count():
                    splitter.setSizes(sizes)
                splitter.splitterMoved.connect(partial(self._moved, splitter))

    def close(self) -> None:
        self._preferences.set_value("splitters", self._sizes)

    def _moved(self, splitter: QSplitter, *_: int) -> None:
        if all(sizes := splitter.sizes()):  # a part that is hidden for now would come back with no room
            self._sizes[splitter.objectName()] = sizes
