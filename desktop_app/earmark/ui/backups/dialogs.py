"""Choosing a backup to restore, and the second drive."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QHeaderView, QWidget

from earmark.corpus.backup_file import BACKUPS, SHELF, Backup, read_backup
from earmark.errors import EarmarkError
from earmark.loop.backups.restoring import amount_of, backups_of, date_of
from earmark.loop.backups.second_drive import WHAT_IT_HOLDS, choose_second_drive, is_plugged_in, second_drive
from earmark.ui.dialogs import (
    Dialog,
    MessageDialog,
    free_project_folder,
    pick_file,
    pick_folder,
    pick_target,
    show_error,
)
from earmark.ui.table import Column, Table
from earmark.ui.widgets import Part, button, label

Restore = Callable[[Path, Backup], object]  # into a project's folder

_CHOOSE = "Choose the moment to go back to. What the project holds now is backed up first, so you can return."
_MEND = "Restore the newest backup to carry on. Work done after it was made will be missing."
_NONE = "This project has no backups on this computer. If a second drive has them, plug it in and try again."
_FROM_FILE = (
    f"On a second drive, open “{SHELF}” and then the project's folder. Its backups are .zip files, named by "
    "date. The one that you choose becomes a new project, beside any that you have."
)
_NO_DRIVE = (
    "Backups are kept only in each project's own folder, so they would be lost with this computer. "
    "Choose a folder on a USB stick or another disk."
)
_SAME_DISK = "That folder is on this computer's own disk. A USB stick or another disk is safer."


class RestoreDialog(Dialog):
    def __init__(self, window: QWidget, folder: Path, restore: Restore, trouble: str = "") -> None:
        super().__init__(window, f"Restore {folder.name} from a backup")
        parts: list[Part] = [label(trouble, "fault", wrap=True)] if trouble else []
        buttons = [button("Cancel", self.reject)]
        if backups := backups_of(folder):
            table = _table_of(backups, folder)
            parts += [label(_MEND if trouble else _CHOOSE, wrap=True), table]
            buttons.append(self.choice("Restore", lambda: restore(folder, table.current), "primary"))
            self.resize(720, 460)
        else:
            parts.append(label(_NONE, wrap=True))
        elsewhere = self.choice("From a backup file…", partial(ask_for_backup_file, window, restore))
        self.present(*parts, buttons=buttons, aside=elsewhere)


def _table_of(backups: list[Backup], folder: Path) -> Table:
    def note(one: Backup) -> str:
        where = "" if one.path.parent == folder / BACKUPS else "on the second drive"
        return ", ".join(filter(None, (one.occasion, where)))

    table = Table("Backups", [Column("Made", date_of), Column("Holds", amount_of), Column("Note", note)])
    table.fill(backups)
    table.selectRow(0)
    table.setWordWrap(False)
    header = table.horizontalHeader()
    for at in (0, 1):
        header.setSectionResizeMode(at, QHeaderView.ResizeMode.Interactive)
        header.resizeSection(at, table.sizeHintForColumn(at) + 24)
    return table


def ask_for_backup_file(window: QWidget, restore: Restore) -> None:
    """After the loss of a computer, say."""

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

    dialog = Dialog(window, "Restore from a backup file")
    browse = partial(pick_file, window, "The backup to restore", ask_where, "Earmark backups (*.zip)")
    buttons = [button("Cancel", dialog.reject), dialog.choice("Choose the file…", browse, "primary")]
    dialog.present(label(_FROM_FILE, wrap=True), buttons=buttons)


def ask_for_second_drive(window: QWidget, chosen: Callable[[], object]) -> None:
    def choose(folder: Path | None) -> None:
        try:
            choose_second_drive(folder)
        except EarmarkError as error:
            show_error(window, error, "The second drive was not changed")
            return
        chosen()
        if drive := second_drive():
            text = f"Each project's backups are copied to {drive / SHELF} while that project is open."
            if drive.stat().st_dev == Path.home().stat().st_dev:
                text += f"\n\n{_SAME_DISK}"
            MessageDialog(window, "The second drive is set", text)

    dialog = Dialog(window, "A second drive for backups")
    browse = partial(pick_folder, window, "A folder on the second drive", choose)
    holds = label(WHAT_IT_HOLDS, wrap=True)
    if not (drive := second_drive()):
        buttons = [button("Cancel", dialog.reject), dialog.choice("Choose a folder…", browse, "primary")]
        dialog.present(label(_NO_DRIVE, wrap=True), holds, buttons=buttons)
        return
    if is_plugged_in():
        state = label(f"The second drive is {drive}, and it is plugged in.", wrap=True)
    else:
        state = label(f"{drive} is not plugged in. It catches up once it is back.", "fault", wrap=True)
    stop, close = (
        dialog.choice("Stop using it", partial(choose, None)),
        button("Close", dialog.reject, "primary"),
    )
    dialog.present(state, holds, buttons=[dialog.choice("Choose another…", browse), close], aside=stop)
    close.setFocus()
