"""Choosing a backup to restore, and the second drive."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QListWidget, QWidget

from earmark.corpus.backup_file import BACKUPS, Backup, read_backup
from earmark.errors import EarmarkError
from earmark.loop.backups.restoring import amount_of, backups_of, date_of
from earmark.loop.backups.second_drive import WHAT_IT_HOLDS, choose_second_drive, second_drive
from earmark.ui.dialogs import Dialog, free_project_folder, pick_file, pick_folder, pick_target, show_error
from earmark.ui.widgets import button, label

Restore = Callable[[Path, Backup], object]  # into a project's folder


class RestoreDialog(Dialog):
    def __init__(self, window: QWidget, folder: Path, restore: Restore, trouble: str = "") -> None:
        super().__init__(window, f"Restore {folder.name} from a backup")
        backups = backups_of(folder)
        self.list = QListWidget(self)
        self.list.setAccessibleName("Backups")
        for one in backups:
            where = "" if one.path.parent == folder / BACKUPS else "on the second drive"
            self.list.addItem(
                "   ·   ".join(filter(None, (date_of(one), amount_of(one), one.occasion, where)))
            )
        self.list.setCurrentRow(0)
        self.list.setVisible(bool(backups))
        text = (
            "The project goes back to how it was then. What it holds now is kept among the backups."
            if backups
            else "It has no backups here. If they are on a second drive, plug that in and try again."
        )
        elsewhere = self.choice("From another backup file…", partial(ask_for_backup_file, window, restore))
        buttons = [button("Cancel", self.reject)]
        if backups:
            chosen = self.choice(
                "Restore", lambda: restore(folder, backups[self.list.currentRow()]), "primary"
            )
            buttons.append(chosen)
        self.present(
            label(f"{trouble} {text}".strip(), wrap=True), self.list, buttons=buttons, aside=elsewhere
        )


def ask_for_backup_file(window: QWidget, restore: Restore) -> None:
    """After the loss of a computer, say. It becomes a project of its own."""

    def ask_where(path: Path) -> None:
        try:
            backup = read_backup(path)
        except EarmarkError as error:
            show_error(window, error, "Nothing was restored")
            return
        proposed = free_project_folder("Restored project")
        pick_target(
            window, "Name the restored project's folder", proposed, "", lambda to: restore(to, backup)
        )

    pick_file(window, "The backup to restore", ask_where, "Earmark backups (*.zip)")


def ask_for_second_drive(window: QWidget, chosen: Callable[[], object]) -> None:
    def choose(folder: Path | None) -> None:
        try:
            choose_second_drive(folder)
        except EarmarkError as error:
            show_error(window, error, "The second drive was not changed")
        else:
            chosen()

    dialog, drive = Dialog(window, "A second drive for backups"), second_drive()
    now = (
        f"Backups are copied to {drive} whenever it is plugged in."
        if drive
        else "Backups are kept in each project's own folder, so they would be lost with this computer."
    )
    browse = partial(pick_folder, window, "A folder on the second drive", choose)
    buttons = [
        button("Cancel", dialog.reject),
        *([dialog.choice("Stop using it", partial(choose, None))] if drive else []),
        dialog.choice("Choose a folder…", browse, "primary"),
    ]
    dialog.present(label(now, wrap=True), label(WHAT_IT_HOLDS, wrap=True), buttons=buttons)
