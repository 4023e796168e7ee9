"""Files into the project and out of it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from earmark.loop.exporting.contents import ExportReport
from earmark.loop.exporting.run import EXPORTS, export
from earmark.loop.importing.run import ImportOptions, ImportReport, import_paths
from earmark.ui.dialogs import Dialog, pick_files, pick_folder, pick_target
from earmark.ui.jobs import Request
from earmark.ui.notices import Notices
from earmark.ui.shell import Shell
from earmark.ui.widgets import button, label, tooltip


class Transfers(QObject):
    imported = Signal()  # also after a stop or a fault, since part of it may be in

    def __init__(self, page: QWidget, folder: Path, shell: Shell, notices: Notices) -> None:
        super().__init__(page)
        self._page = page
        self._folder = folder
        self._errands = shell.errands
        self._notices = notices
        shell.menus.add(self, "transfer", "&Import a folder…", self.ask_for_folder, "Ctrl+I")
        shell.menus.add(self, "transfer", "Import &files…", self.ask_for_files, "Ctrl+Shift+I")
        exports = shell.menus.add_submenu(page, "transfer", "&Export")
        for name, kind in EXPORTS.items():
            action = exports.addAction(f"{kind.title}…")
            action.setToolTip(tooltip(kind.note))
            action.triggered.connect(lambda _=False, name=name: self._explain_export(name))

    def ask_for_folder(self) -> None:
        pick_folder(self._page, "Import a folder", lambda folder: self.bring_in([folder]))

    def ask_for_files(self) -> None:
        pick_files(self._page, "Import recordings or tables", self.bring_in)

    def bring_in(self, paths: list[Path]) -> None:
        arguments = (self._folder, paths, ImportOptions())
        self._errands.submit(
            Request(
                "Importing", import_paths, arguments, self._imported, self._import_failed, self.imported.emit
            )
        )

    def _imported(self, report: ImportReport) -> None:
        self._notices.report("import", report.summary(), report.problems)
        self.imported.emit()

    def _import_failed(self, error: Exception) -> None:
        self._notices.fault("import", "The import did not finish.", error)
        self.imported.emit()

    def _explain_export(self, name: str) -> None:
        kind = EXPORTS[name]
        if not kind.note:
            self._ask_for_target(name)
            return
        dialog = Dialog(self._page, f"Export: {kind.title}")
        go_on = dialog.choice("Choose where…", partial(self._ask_for_target, name), "primary")
        dialog.present(label(kind.note, wrap=True), buttons=[button("Cancel", dialog.reject), go_on])

    def _ask_for_target(self, name: str) -> None:
        kind = EXPORTS[name]
        title, send = f"Export: {kind.title}", partial(self._send_out, name)
        if kind.suffix:
            pick_target(self._page, title, self._folder, kind.suffix, send)
        else:
            pick_folder(self._page, title, send)

    def _send_out(self, name: str, target: Path) -> None:
        failed = partial(self._notices.fault, "export", "Nothing was exported.")
        self._errands.submit(
            Request("Exporting", export, (self._folder, target, name), self._exported, failed)
        )

    def _exported(self, report: ExportReport) -> None:
        self._notices.post("export", report.summary())
