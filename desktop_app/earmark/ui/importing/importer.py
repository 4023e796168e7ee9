"""Files into the project: looked through first, asked about only if need be, then imported."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from earmark.corpus.project import is_project
from earmark.errors import EarmarkError
from earmark.loop.importing.planning import Plan, plan_import
from earmark.loop.importing.run import ImportOptions, ImportReport, import_paths
from earmark.loop.importing.survey import MODEL_SUFFIX
from earmark.ui.dialogs import pick_file, pick_files, pick_folder, show_error
from earmark.ui.importing.dialog import ImportDialog
from earmark.ui.jobs import Request
from earmark.ui.notices import Notices
from earmark.ui.shell import Shell


class Importer(QObject):
    ended = Signal()  # also after a stop or a fault, since part of it may be in

    def __init__(self, page: QWidget, folder: Path, shell: Shell, notices: Notices) -> None:
        super().__init__(page)
        self._page = page
        self._folder = folder
        self._errands = shell.errands
        self._notices = notices
        shell.menus.add(self, "transfer", "&Import a folder…", self.ask_for_folder, "Ctrl+I")
        shell.menus.add(self, "transfer", "Import &files…", self.ask_for_files, "Ctrl+Shift+I")
        shell.menus.add(self, "transfer", "&Merge a colleague's project…", self._ask_for_project)
        shell.menus.add(self, "train", "Start from a colleague's &model…", self._ask_for_model)

    def ask_for_folder(self) -> None:
        pick_folder(self._page, "Import a folder", lambda folder: self.bring_in([folder]))

    def ask_for_files(self) -> None:
        pick_files(self._page, "Import recordings, annotations or tables", self.bring_in)

    def bring_in(self, paths: list[Path]) -> None:
        arguments, planned = (self._folder, paths), partial(self._planned, paths)
        self._errands.submit(
            Request("Importing", plan_import, arguments, planned, self._failed, self.ended.emit)
        )

    def _ask_for_project(self) -> None:
        pick_folder(self._page, "The folder of your colleague's project", self._merge)

    def _merge(self, folder: Path) -> None:
        if is_project(folder):
            self.bring_in([folder])
        else:
            show_error(self._page, EarmarkError(f"{folder} is not an Earmark project."), "Nothing was merged")

    def _ask_for_model(self) -> None:
        kinds = f"Earmark models (*{MODEL_SUFFIX})"
        pick_file(self._page, "Your colleague's model", lambda path: self.bring_in([path]), kinds)

    def _planned(self, paths: list[Path], plan: Plan) -> None:
        if plan.has_questions:
            ImportDialog(self._page, plan, partial(self._import, paths)).rejected.connect(self.ended)
        else:
            self._import(paths, ImportOptions())

    def _import(self, paths: list[Path], options: ImportOptions) -> None:
        arguments = (self._folder, paths, options)
        self._errands.submit(
            Request("Importing", import_paths, arguments, self._imported, self._failed, self.ended.emit)
        )

    def _imported(self, report: ImportReport) -> None:
        self._notices.report("import", report.summary(), report.problems)
        self.ended.emit()

    def _failed(self, error: Exception) -> None:
        self._notices.fault("import", "The import did not finish.", error)
        self.ended.emit()
