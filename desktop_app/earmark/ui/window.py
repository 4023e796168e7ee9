"""The main window: the welcome page or one project, the menus, and the workers."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from earmark.corpus.backup_file import BACKUPS, BEFORE_RESTORE, Backup
from earmark.corpus.database import DamagedDatabaseError
from earmark.corpus.project import DATABASE_NAME, NoProjectError, Project, folder_of, is_project
from earmark.errors import EarmarkError, UnwritableError, explain
from earmark.ui.backups.keeper import BackupKeeper
from earmark.ui.dialogs import Dialog, confirm, free_project_folder, pick_folder, pick_target, show_error
from earmark.ui.general_menus import add_clipboard, add_help, add_themes
from earmark.ui.jobs import JobQueue, Request
from earmark.ui.keys import is_function_key, portable, pressed
from earmark.ui.menus import Menus
from earmark.ui.preferences import Preferences
from earmark.ui.shell import Shell
from earmark.ui.status_bar import StatusBar
from earmark.ui.theme import icon
from earmark.ui.welcome import WelcomePage
from earmark.ui.widgets import button, label

if TYPE_CHECKING:
    from earmark.loop.backups.restoring import Restored
    from earmark.ui.project_view import ProjectView

_TITLE_BAR = 36  # pixels; its true height is known only once the window is shown
_CHECKED_BYTES = 10_000_000  # a larger database would delay opening, and is left to its next backup
_LEAVING_SECONDS = 30  # for the jobs and the last backup to let go of a project that is to be restored


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._queues = queues = JobQueue(self), JobQueue(self), JobQueue(self)
        self.shell = Shell(Menus(self.menuBar(), preferences), StatusBar(*queues), preferences, *queues)
        self.view: ProjectView | None = None
        self.backups = BackupKeeper(self)
        self.backups.restore_asked.connect(self._ask_for_backup)
        self.welcome = WelcomePage(self.ask_for_new, self.ask_for_existing, self.open_demo)
        self.welcome.recent_chosen.connect(self.open_project)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.shell.status_bar)
        self.setWindowIcon(icon("earmark"))
        self.setAcceptDrops(True)
        menus = self.shell.menus
        menus.add(self, "open", "&New project…", self.ask_for_new, "Ctrl+N")
        menus.add(self, "open", "&Open a project…", self.ask_for_existing, "Ctrl+O")
        menus.add(self, "open", "Open the &demo", self.open_demo)
        menus.add(self, "backups", "Restore from a &backup…", self._ask_for_backup)
        menus.add(self, "backups", "Second dri&ve for backups…", self._ask_for_drive)
        self._close = menus.add(
            self, "leave", "&Close the project", lambda: self._leave(lambda: None), "Ctrl+Shift+W"
        )
        menus.add(self, "leave", "&Quit", self.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)
        add_clipboard(self, menus)
        add_themes(self, menus, preferences)
        add_help(self, menus)
        room = self.screen().availableGeometry().size() - QSize(0, _TITLE_BAR)
        self.resize(QSize(1280, 720).boundedTo(room.expandedTo(QSize(1280, 640))))
        self.restoreGeometry(preferences.geometry)
        self._show_page()

    def ask_for_new(self, paths: list[Path] | None = None) -> None:
        create = partial(self.open_project, create=True, paths=paths)
        name = "My language"
        if paths:
            name = f"{(paths[0] if paths[0].is_dir() else paths[0].parent).name} project"
        pick_target(self, "Name the new project's folder", free_project_folder(name), "", create)

    def ask_for_existing(self) -> None:
        pick_folder(self, "Open a project's folder", self.open_project)

    def open_project(self, folder: Path, create: bool = False, paths: list[Path] | None = None) -> None:
        """`paths` are imported into it. If it cannot be opened, the project that is open stays."""
        if self.view and self.view.project.folder == folder.resolve():
            return
        try:
            with Project(folder, create) as project:
                project.database.check_writable()  # rather than let anyone type what cannot be kept
                if (
                    project.database.path.stat().st_size < _CHECKED_BYTES
                    and (project.folder / BACKUPS).exists()
                ):
                    project.database.check_whole()
        except (EarmarkError, OSError) as error:
            self._refuse(folder_of(folder), error)
            return
        self._leave(partial(self._enter, folder, create, paths))

    def open_demo(self) -> None:
        from earmark.loop.demo import create_demo, demo_folder  # slow to import

        folder = demo_folder()

        def prepare() -> None:
            failed = partial(show_error, self, title="The demo could not be prepared")
            opened = partial(self.open_project, folder)
            self.shell.errands.submit(
                Request("Preparing the demo", create_demo, (folder,), lambda _: opened(), failed)
            )

        self._leave(prepare)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A foot pedal works wherever the focus is, even for a command that is confined to the transcript."""
        keys = pressed(event.key(), event.modifiers())
        holders = self.shell.menus.bindings.holders(portable(keys)) if keys else []
        if holders and is_function_key(event.key()) and not event.isAutoRepeat():
            holders[0].action.trigger()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            # Never a move, or the source would delete the files.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        first = paths[0].parent if paths[0].name == DATABASE_NAME else paths[0]
        if self.view and is_project(first) and not paths[1:]:
            self._open_or_merge(self.view, first)
        elif self.view:
            self.view.importer.bring_in(paths)
        elif is_project(first):
            self.open_project(first)
        else:
            self.ask_for_new(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._leave(lambda: None, later=self.close):
            event.ignore()
            return
        self.shell.preferences.geometry = self.saveGeometry()
        self.hide()  # a job may take a moment to stop
        for queue in self._queues:
            queue.close()
        self.backups.close()

    def _refuse(self, folder: Path, error: EarmarkError | OSError) -> None:
        from earmark.loop.backups.restoring import backups_of
        from earmark.ui.backups.dialogs import RestoreDialog

        if isinstance(error, DamagedDatabaseError | NoProjectError) and backups_of(folder):
            RestoreDialog(self, folder, self._restore, explain(error))
            return
        if isinstance(error, UnwritableError) and is_project(folder):
            error = EarmarkError(f"{error} Make room, or copy the folder to a place where you can save.")
        show_error(self, error, "The project could not be opened")

    def _ask_for_backup(self) -> None:
        from earmark.ui.backups.dialogs import RestoreDialog, ask_for_backup_file

        if self.view:
            RestoreDialog(self, self.view.project.folder, self._restore)
        else:
            ask_for_backup_file(self, self._restore)

    def _ask_for_drive(self) -> None:
        from earmark.ui.backups.dialogs import ask_for_second_drive

        ask_for_second_drive(self, self.backups.back_up)

    def _restore(self, folder: Path, backup: Backup) -> None:
        from earmark.loop.backups.restoring import restore

        def done(restored: "Restored") -> None:
            self.open_project(folder)
            if self.view:
                undoable = restored.kept and restored.kept.suffix == ".zip"  # not a damaged database
                undo = f"{restored.headline()} To undo that, restore the one marked “{BEFORE_RESTORE}”."
                self.view.notices.post("restored", undo if undoable else restored.summary())

        def failed(error: Exception) -> None:
            if was_open:
                self.open_project(was_open)
            show_error(self, error, "Nothing was restored")

        was_open = self.view.project.folder if self.view else None
        request = Request("Restoring", restore, (folder, backup, _LEAVING_SECONDS), done, failed)
        self._leave(partial(self.shell.errands.submit, request))

    def _open_or_merge(self, view: "ProjectView", folder: Path) -> None:
        if folder.resolve() == view.project.folder:
            return
        dialog = Dialog(self, f"Open {folder.name}, or merge it?")
        text = (
            f"Merging adds its recordings and transcripts to {view.project.folder.name}, and does not change "
            f"{folder}. Where you both changed a text, you choose which to keep."
        )
        buttons = [
            button("Cancel", dialog.reject),
            dialog.choice("Merge into this project", partial(view.importer.bring_in, [folder])),
            dialog.choice("Open it", partial(self.open_project, folder), "primary"),
        ]
        dialog.present(label(text, wrap=True), buttons=buttons)

    def _enter(self, folder: Path, new: bool, paths: list[Path] | None) -> None:
        from earmark.ui.project_view import ProjectView  # the plots and audio libraries are slow to import

        project = Project(folder)
        try:
            view = self.view = ProjectView(project, self.shell)
            self.shell.preferences.remember(project.folder)
            self.backups.enter(project.folder, view.notices)
            view.recordings.reviewed.connect(self.backups.back_up)
            self._pages.addWidget(view)
            self._show_page()
            view.start(new, paths)
        except DamagedDatabaseError as error:
            self._release(project.close)
            self._refuse(project.folder, error)

    def _leave(self, then: Callable[[], object], later: Callable[[], object] | None = None) -> bool:
        """Close the project and go on. If that would lose something, ask first, and return False."""
        errand = self.shell.errands.current
        if self.view and not self.view.hand.keep():
            loss = "What you have typed could not be saved. Copy it somewhere before you leave."
        elif self.view and errand:
            loss = f"Earmark is still busy ({errand.title}). Leaving stops that."
        else:
            self._release(then)
            return True
        confirm(self, "Leave this project?", loss, "Leave anyway", partial(self._release, later or then))
        return False

    def _release(self, then: Callable[[], object]) -> None:
        self.shell.errands.abandon()
        if view := self.view:
            self.view = None
            view.release()
            self.backups.leave()
            self._pages.removeWidget(view)
            view.deleteLater()
            self._show_page()
        then()

    def _show_page(self) -> None:
        self.welcome.show_recent(self.shell.preferences.recent())
        page = self.view or self.welcome
        self._pages.setCurrentWidget(page)
        page.setFocus()
        self.setWindowTitle(f"{self.view.project.folder.name} – Earmark" if self.view else "Earmark")
        self._close.setEnabled(self.view is not None)
        self.shell.menus.hide_empty()
