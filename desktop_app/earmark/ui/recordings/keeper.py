"""The commands about recordings: list them, and locate those that have moved."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from earmark.corpus.project import Project
from earmark.loop.relinking import relink
from earmark.ui.dialogs import pick_folder
from earmark.ui.jobs import Request
from earmark.ui.notices import Notices
from earmark.ui.recordings.dialog import RecordingsDialog
from earmark.ui.recordings.rows import list_recordings
from earmark.ui.shell import Shell
from earmark.wording import counted


class RecordingKeeper(QObject):
    relinked = Signal()
    reviewed = Signal()  # the list was closed, and restrictions may have changed
    listed = Signal(object)  # a signal, since the dialog may have closed by then

    def __init__(self, page: QWidget, project: Project, shell: Shell, notices: Notices) -> None:
        super().__init__(page)
        self._page = page
        self._project = project
        self._errands = shell.errands
        self._notices = notices
        shell.menus.add(self, "recordings", "&Recordings…", self._show, "Ctrl+R")
        shell.menus.add(self, "recordings", "&Locate missing audio…", self.locate)

    def locate(self, over: QWidget | None = None) -> None:
        pick_folder(over or self._page, "The folder that the recordings are in now", self._relink)

    def _show(self) -> None:
        dialog = RecordingsDialog(self._page, self._project, self.locate)
        dialog.finished.connect(self.reviewed)
        self.listed.connect(dialog.show_rows)
        self._list()

    def _list(self) -> None:
        failed = partial(self._notices.fault, "recordings", "The recordings could not be listed.")
        arguments = (self._project.folder,)
        self._errands.submit(Request("Listing", list_recordings, arguments, self.listed.emit, failed))

    def _relink(self, where: Path) -> None:
        failed = partial(self._notices.fault, "locate", "The search did not finish.")
        done, arguments = partial(self._found, where), (self._project.folder, where)
        self._errands.submit(Request("Locating", relink, arguments, done, failed, self.relinked.emit))

    def _found(self, where: Path, counts: tuple[int, int]) -> None:
        found, left = counts
        text = f"Found {counted(found, 'recording')} in {where}." if found or left else "No audio is missing."
        if left:
            text += f" Still missing: {left:,}."
        self._notices.post("locate", text, {"Look elsewhere…": self.locate} if left else {}, bool(left))
        if self._page.findChild(RecordingsDialog):
            self._list()
        if found:
            self.relinked.emit()
