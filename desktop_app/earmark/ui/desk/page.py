"""The desk's page: a list on the left, a task's editor in the middle, panels on the right."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QWidget

from earmark.corpus.records import TRANSCRIPT
from earmark.ui.desk.hand import Hand
from earmark.ui.desk.queue_panel import QueuePanel
from earmark.ui.menus import Menus
from earmark.ui.widgets import Panel, column


class DeskPage(QSplitter):
    list_changed = Signal()

    def __init__(self, hand: Hand, menus: Menus, editor: QWidget, empty: QWidget, panels: Sequence[QWidget]):
        """`empty` stands in for the editor while there is no item to work on."""
        super().__init__()
        self._hand = hand
        self._editor, self._empty = editor, empty
        self.queue = QueuePanel(hand)
        self.listed: QWidget = self.queue
        self._frames: dict[QWidget, QWidget] = {self.queue: self.queue}  # by list, in the order of the tabs
        self._widths: dict[QWidget, int] = {}
        self._batch_sizes: list[int] = []
        self.tabs = QTabBar()
        self.tabs.setAccessibleName("Lists")
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)  # a tab stays under the pointer as the panel widens
        self.tabs.setUsesScrollButtons(False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.setStyleSheet("QTabBar::tab { padding: 5px 10px; }")
        self.tabs.setAutoHide(True)
        self.tabs.addTab("Batch")
        self._stack = column(self.queue)
        self._left = QWidget()
        self._left.setLayout(column(self._stack, self.tabs, spacing=4))
        self._middle = QStackedWidget()
        self._middle.addWidget(empty)
        self._middle.addWidget(editor)
        self._side = QWidget()
        self._side.setLayout(column(*panels))
        for part in (self._left, self._middle, self._side):
            self.addWidget(part)
        self.setHandleWidth(8)
        self.setChildrenCollapsible(False)
        self.setStretchFactor(1, 1)
        self.setSizes([250, 740, 250])
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        menus.add(self, "move", "&Previous utterance", lambda: hand.step(-1), "Alt+Up")
        menus.add(self, "move", "&Next utterance", lambda: hand.step(1), "Alt+Down")
        menus.add(self, "focus", "S&witch between list and transcript", self._switch_focus, "F6", "Esc")
        hand.opened.connect(self._show_card)
        self.tabs.currentChanged.connect(self._turn)
        self.tabs.tabBarClicked.connect(self._tab_clicked)

    def add_list(self, title: str, content: QWidget, width: int) -> None:
        """A tab beside the batch's. While it is shown, it takes the room of the panels on the right."""
        frame = Panel()
        frame.setLayout(column(content))
        frame.hide()
        self._stack.addWidget(frame)
        self._frames[content], self._widths[content] = frame, width
        self.tabs.addTab(title)

    def show_list(self, content: QWidget) -> None:
        self.tabs.setCurrentIndex(list(self._frames).index(content))
        self._focus_list()

    def _focus_list(self) -> None:
        (self._shown() if self.listed is self.queue else self.listed).setFocus()

    def _tab_clicked(self, at: int) -> None:
        if at == self.tabs.currentIndex():
            self._focus_list()

    def _turn(self, at: int) -> None:
        sizes, on_tabs = self.sizes(), self.tabs.hasFocus()
        if self.listed is self.queue:
            self._batch_sizes = sizes
        else:
            self._widths[self.listed] = sizes[0]
        self._frames[self.listed].hide()
        self.listed = list(self._frames)[at]
        self._frames[self.listed].show()
        width = self._widths.get(self.listed)
        self._show_sides()
        self.setSizes([width, sum(sizes) - width, 0] if width else self._batch_sizes)
        if not width:  # the dividers that are remembered are the batch's
            self.splitterMoved.emit(self.sizes()[0], 1)
        if not on_tabs:
            self._focus_list()
        self.list_changed.emit()

    def _shown(self) -> QWidget:
        return self._editor if self._hand.card else self._empty

    def _show_sides(self) -> None:
        # A project that came fully transcribed has no batch, and still much to find.
        items, task = self._hand.desk.project.items, self._hand.desk.task
        filled = bool(self._hand.card or (items.newest() if task == TRANSCRIPT else items.count_asked(task)))
        self._left.setVisible(filled)
        self._side.setVisible(filled and self.listed is self.queue)

    def _show_card(self) -> None:
        shown = self._shown()
        self._middle.setCurrentWidget(shown)
        self._show_sides()
        self.setFocusProxy(shown)
        if self.isVisibleTo(self.window()):  # a page that is not in view must not take the keyboard
            shown.setFocus()

    def _switch_focus(self) -> None:
        focused = self.window().focusWidget()
        (self._shown() if focused and self._left.isAncestorOf(focused) else self.listed).setFocus()
