"""Tells of texts that changed both here and elsewhere, and opens the comparison."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from earmark.corpus.project import Project
from earmark.ui.conflicts import ConflictsDialog
from earmark.ui.menus import Menus
from earmark.ui.notices import Notices
from earmark.ui.timeline.listening import Listening
from earmark.wording import counted


class ConflictNotice(QObject):
    compared = Signal()

    def __init__(
        self, page: QWidget, project: Project, menus: Menus, notices: Notices, listening: Listening
    ) -> None:
        super().__init__(page)
        self._page, self._project, self._notices, self._listening = page, project, notices, listening
        self._count = 0
        self._action = menus.add(self, "recordings", "Compare conflicting &texts…", self._compare)
        self._action.setEnabled(False)

    def mention(self) -> None:
        count, notices = len(self._project.conflicts.all()), self._notices
        if not count:
            notices.withdraw("conflicts")
        elif count > self._count or "conflicts" in notices.shown:  # if dismissed, only for news
            text = f"{counted(count, 'text')} changed both here and elsewhere. Yours hold until you choose."
            notices.post("conflicts", text, {"Compare…": self._compare}, warning=True)
        self._count = count
        self._action.setEnabled(count > 0)

    def _compare(self) -> None:
        if self._listening.player.playing:
            self._listening.toggle()
        ConflictsDialog(self._page, self._project).finished.connect(self.compared)
