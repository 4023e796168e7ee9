"""Keeps the side panel, the status bar and the Progress view up to date, reading off the main thread."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from earmark.corpus.records import TRANSCRIPT
from earmark.loop.insights.reading import (
    Standing,
    read_insights,
    read_label_insights,
    read_pool_error,
    read_standing,
)
from earmark.ui.jobs import Latest
from earmark.ui.progress.dialog import ProgressDialog
from earmark.ui.progress.label_dialog import LabelProgressDialog
from earmark.ui.progress.measure_box import MeasureChoice
from earmark.ui.progress.panel import CurvePanel
from earmark.ui.shell import Shell


class ProgressWatcher(QObject):
    recordings_counted = Signal(object)
    failed = Signal(object)

    def __init__(self, page: QWidget, folder: Path, shell: Shell, task: str = TRANSCRIPT) -> None:
        super().__init__(page)
        self._page = page
        self._folder, self._task = folder, task
        self._shell = shell
        self.in_view = True  # the status bar speaks of one task at a time
        self._measure = MeasureChoice(self, shell.preferences)
        self._dialog: ProgressDialog | LabelProgressDialog | None = None
        self.panel = CurvePanel(self._measure, self._open, of_labels=task != TRANSCRIPT)
        self._readers = self._standing, self._pool, self._insights = Latest(self), Latest(self), Latest(self)
        self._standing.ready.connect(self._show_standing)
        self._pool.ready.connect(self.panel.show_pool_error)
        for reader in self._readers:
            reader.failed.connect(self.failed)
        shell.menus.add(self, "progress", "&Progress…", self._open)

    def measure(self) -> None:
        self._standing.request(read_standing, self._folder, self._task)
        if self._dialog and self._task == TRANSCRIPT:
            self._insights.request(read_insights, self._folder)
        elif self._dialog:
            self._insights.request(read_label_insights, self._folder, self._task)

    def measure_all(self) -> None:
        """The pool too, which is too large to read after every answer."""
        self.measure()
        if self._task == TRANSCRIPT:
            self._pool.request(read_pool_error, self._folder)

    def close(self) -> None:
        for reader in self._readers:
            reader.close()

    def _show_standing(self, standing: Standing) -> None:
        if self.in_view:
            self._shell.status_bar.show_standing(standing)
        self.panel.show_standing(standing)
        self.recordings_counted.emit(standing.recordings)

    def _open(self) -> None:
        if self._task == TRANSCRIPT:
            self._dialog = ProgressDialog(self._page, self._folder, self._measure)
        else:
            self._dialog = LabelProgressDialog(self._page, self._folder, self._task, self._shell.labelling)
        self._dialog.finished.connect(self._closed)
        self._insights.ready.connect(self._dialog.show_insights)
        self._insights.failed.connect(self._dialog.reject)
        self.measure()

    def _closed(self) -> None:
        self._dialog = None
        self._insights.cancel()
