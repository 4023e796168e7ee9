"""The desk's page: the batch on the left, a task's editor in the middle, panels on the right."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from earmark.ui.desk.hand import Hand
from earmark.ui.desk.queue_panel import QueuePanel
from earmark.ui.menus import Menus
from earmark.ui.widgets import column


class DeskPage(QSplitter):
    def __init__(self, hand: Hand, menus: Menus, editor: QWidget, empty: QWidget, panels: Sequence[QWidget]):
        """`empty` stands in for the editor while there is no item to work on."""
        super().__init__()
        self._hand = hand
        self._editor, self._empty = editor, empty
        self.queue = QueuePanel(hand)
        self._middle = QStackedWidget()
        self._middle.addWidget(empty)
        self._middle.addWidget(editor)
        self._side = QWidget()
        self._side.setLayout(column(*panels))
        for part in (self.queue, self._middle, self._side):
            self.addWidget(part)
        self.setHandleWidth(8)
        self.setChildrenCollapsible(False)
        self.setStretchFactor(1, 1)
        self.setSizes([250, 740, 250])
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        menus.add(self, "move", "&Previous utterance", lambda: hand.step(-1), "Alt+Up")
        menus.add(self, "move", "&Next utterance", lambda: hand.step(1), "Alt+Down")
        menus.add(self, "focus", "&Switch between batch and transcript", self._switch_focus, "F6", "Esc")
        hand.opened.connect(self._show_card)

    def _shown(self) -> QWidget:
        return self._editor if self._hand.card else self._empty

    def _show_card(self) -> None:
        shown = self._shown()
        self._middle.setCurrentWidget(shown)
        for part in (self.queue, self._side):
            part.setVisible(self._hand.number > 0)
        shown.setFocus()

    def _switch_focus(self) -> None:
        (self._shown() if self.queue.hasFocus() else self.queue).setFocus()
