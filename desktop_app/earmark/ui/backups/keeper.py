"""When the window backs up: soon after opening a project, every so often, and on leaving it."""

import time
from concurrent.futures import ThreadPoolExecutor
from math import inf
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from earmark.corpus.database import DamagedDatabaseError
from earmark.progress import Progress, finish
from earmark.ui.dialogs import log_fault
from earmark.ui.notices import Notices

_FIRST_MILLISECONDS = 5_000  # opening has enough else to do
_LATER_MILLISECONDS = 600_000
_PARTING_SECONDS = 20  # for the second drive, once the window has gone; the rest waits until next time


class _TimeUpError(Exception):
    pass


class BackupKeeper(QObject):
    """It has a thread of its own: a backup waits for no job, and outlasts the project's page."""

    restore_asked = Signal()
    ended = Signal(object, object)  # a project's folder, and an exception or the second drive's problem

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "backup")
        self._open: tuple[Path, Notices] | None = None
        self._told = ""  # a lasting trouble is told once
        self._deadline = inf
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.back_up)
        self.ended.connect(self._tell, Qt.ConnectionType.QueuedConnection)

    def enter(self, folder: Path, notices: Notices) -> None:
        self._open, self._told = (folder, notices), ""
        self._timer.start(_FIRST_MILLISECONDS)

    def leave(self) -> None:
        self.back_up()
        self._open = None
        self._timer.stop()

    def back_up(self) -> None:
        if self._open:
            self._thread.submit(self._work, self._open[0])
            self._timer.start(_LATER_MILLISECONDS)

    def close(self) -> None:
        self._deadline = time.monotonic() + _PARTING_SECONDS
        self._thread.shutdown()

    def _work(self, folder: Path) -> None:
        from earmark.loop.backups.making import back_up

        try:
            self.ended.emit(folder, finish(back_up(folder), self._mind_the_time).drive_problem)
        except Exception as error:
            self.ended.emit(folder, error)

    def _mind_the_time(self, _: Progress) -> None:
        if time.monotonic() > self._deadline:
            raise _TimeUpError

    def _tell(self, folder: Path, trouble: str | Exception) -> None:
        if isinstance(trouble, Exception):
            log_fault(trouble)
        kind = type(trouble).__name__ if trouble else ""
        if not self._open or self._open[0] != folder or kind == self._told:
            return
        notices, self._told = self._open[1], kind
        if isinstance(trouble, Exception):
            damaged = isinstance(trouble, DamagedDatabaseError)
            offers = {"Restore from a backup…": self.restore_asked.emit} if damaged else {}
            notices.fault("backup", "No backup was made.", trouble, offers)
        elif trouble:
            notices.post("backup", f"{trouble} Backups go on in the project's folder.", warning=True)
        else:
            notices.withdraw("backup")
