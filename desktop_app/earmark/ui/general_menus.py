"""The commands that need no project: the look, the keys, and what Earmark is."""

from functools import partial

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QFormLayout, QWidget

from earmark import __version__
from earmark.ui.dialogs import Dialog, MessageDialog
from earmark.ui.menus import Menus
from earmark.ui.preferences import Preferences
from earmark.ui.theme import THEMES, apply_theme
from earmark.ui.widgets import button, key_of, label

_ABOUT = (
    "Earmark picks the utterances most worth transcribing, learns from each batch, and drafts the rest. "
    "It is free software under the MIT licence."
)


def add_themes(window: QWidget, menus: Menus, preferences: Preferences) -> None:
    def choose(name: str) -> None:
        preferences.theme = name
        apply_theme(name)

    group = QActionGroup(window)
    for name, title in THEMES.items():
        action = group.addAction(menus.add(window, "theme", title, partial(choose, name)))
        action.setCheckable(True)
        action.setChecked(name == preferences.theme)


def add_help(window: QWidget, menus: Menus) -> None:
    menus.add(window, "help", "&Keys", partial(_show_keys, window, menus), "F1")
    menus.add(
        window, "help", "&About Earmark", partial(MessageDialog, window, f"Earmark {__version__}", _ABOUT)
    )


def _show_keys(window: QWidget, menus: Menus) -> None:
    dialog = Dialog(window, "Keys")
    sheet = QFormLayout()
    sheet.setHorizontalSpacing(24)
    sheet.setVerticalSpacing(4)
    for action in menus.keyed():
        sheet.addRow(label(key_of(action), "quiet"), label(action.iconText()))
    dialog.present(sheet, buttons=[button("Close", dialog.accept, "primary")])
