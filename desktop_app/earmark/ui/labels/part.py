"""The way between the transcripts and the label sets. A project with no set sees only one menu entry."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QStackedWidget, QTabBar, QWidget

from earmark.corpus.records import TRANSCRIPT
from earmark.loop.encoder_need import has_speech_to_transcribe
from earmark.ui.labels.page import LabelPage
from earmark.ui.labels.set_dialog import NewSetDialog
from earmark.ui.shell import Shell
from earmark.ui.widgets import column, tooltip

if TYPE_CHECKING:
    from earmark.ui.project_view import ProjectView

_REMEMBERED = 50  # projects


class Labelling(QWidget):
    """It holds the pages. A set's is made when it is first shown, and then kept with all that is on it."""

    turned = Signal(str)  # to this task, or it has changed

    def __init__(self, view: "ProjectView", shell: Shell) -> None:
        super().__init__(view)
        self._view, self._shell, self._project = view, shell, view.project
        self.task = TRANSCRIPT
        self.pages: dict[str, LabelPage] = {}
        self._tasks = [TRANSCRIPT]  # in the order of the tabs
        self.tabs = QTabBar()
        self.tabs.setAccessibleName("Transcripts and label sets")
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)
        self.tabs.setAutoHide(True)
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.setStyleSheet("QTabBar::tab { padding: 3px 14px; }")
        self.tabs.addTab("Transcripts")
        self._stack = QStackedWidget()
        self._stack.addWidget(view.desk)
        self.setLayout(column(self.tabs, self._stack, spacing=6))
        add = partial(shell.menus.add, self)
        add("sets", "&New label set…", self._ask_for_set)
        self._stepping = [
            add("switch", "Next &tab", partial(self._step, 1), "Ctrl+PgDown"),
            add("switch", "&Previous tab", partial(self._step, -1), "Ctrl+PgUp"),
        ]
        view.trainer.landed.connect(self._redrafted)
        self.tabs.currentChanged.connect(lambda at: self.choose(self._tasks[at]))

    @property
    def page(self) -> LabelPage | None:
        """The one in view, unless that is the transcripts'."""
        return self.pages.get(self.task)

    def take_stock(self) -> None:
        """Sets may have come or gone."""
        sets = self._project.label_sets.all()
        opening, self._tasks = len(self._tasks) == 1, [TRANSCRIPT, *(one.task for one in sets)]
        self.tabs.blockSignals(True)
        while self.tabs.count() > 1:
            self.tabs.removeTab(1)
        for one in sets:
            self.tabs.setTabToolTip(self.tabs.addTab(one.name.replace("&", "&&")), tooltip(one.name))
        self.tabs.blockSignals(False)
        for action in self._stepping:
            action.setVisible(bool(sets))
        wanted = (
            self._shell.preferences.value("tabs", {}).get(str(self._project.folder)) if opening else self.task
        )
        if wanted not in self._tasks:
            wanted = sets[0].task if sets and not has_speech_to_transcribe(self._project) else TRANSCRIPT
        self._show(wanted)
        for task in self.pages.keys() - set(self._tasks):
            page = self.pages.pop(task)
            page.release()
            self._stack.removeWidget(page)
            page.deleteLater()

    def release(self) -> None:
        for page in self.pages.values():
            page.release()

    def _redrafted(self) -> None:
        if self.page:
            self.page.redrafted()

    def _step(self, by: int) -> None:
        self.choose(self._tasks[(self._tasks.index(self.task) + by) % len(self._tasks)])

    def choose(self, task: str) -> None:
        preferences, folder = self._shell.preferences, str(self._project.folder)
        others = [each for each in preferences.value("tabs", {}).items() if each[0] != folder]
        preferences.set_value("tabs", dict([*others[-_REMEMBERED:], (folder, task)]))
        self._show(task)

    def _show(self, task: str) -> None:
        view, leaving = self._view, task != self.task
        if leaving:
            QApplication.inputMethod().commit()  # a letter still being composed belongs to the page it is on
            left = self.page or view
            left.hand.keep()
            left.listening.pause()
            left.progress.in_view = False
        if task != TRANSCRIPT and task not in self.pages:
            self.pages[task] = page = LabelPage(view, task, self._shell)
            page.set_changed.connect(self.take_stock)
            self._stack.addWidget(page)
        self.task = task
        self.tabs.blockSignals(True)
        self.tabs.setCurrentIndex(self._tasks.index(task))
        self.tabs.blockSignals(False)
        shown = self.page or view
        shown.progress.in_view = True
        self._stack.setCurrentWidget(self.page or view.desk)
        self._shell.menus.turn_to(shown, [page for page in self.pages.values() if page is not shown])
        if self.page:
            self.page.take_stock()
        elif leaving:
            view.progress.measure()
        if leaving:
            shown.desk.setFocus()
        self.turned.emit(task)

    def _ask_for_set(self) -> None:
        NewSetDialog(self._view, self._project).saved.connect(self._made)

    def _made(self, task: str) -> None:
        self.take_stock()
        self.choose(task)
