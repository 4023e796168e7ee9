"""The commands that need no project: the clipboard, the look, the keys, and what Earmark is."""

from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QAbstractItemView, QApplication, QWidget

from earmark import __version__
from earmark.ui.dialogs import MessageDialog, show_log
from earmark.ui.key_sheet import KeySheet
from earmark.ui.menus import Menus
from earmark.ui.preferences import Preferences
from earmark.ui.theme import THEMES, apply_theme

_ABOUT = (
    "Earmark picks the utterances most worth transcribing, learns from each batch, and drafts the rest. "
    "It is free software under the MIT licence."
)
_CLIPBOARD = (
    ("Cu&t", "cut", "Ctrl+X"),
    ("&Copy", "copy", "Ctrl+C"),
    ("&Paste", "paste", "Ctrl+V"),
    ("Select &all", "selectAll", "Ctrl+A"),
)


def add_clipboard(window: QWidget, menus: Menus) -> None:
    for title, method, key in _CLIPBOARD:
        menus.add(window, "clipboard", title, partial(_on_focused, method), key)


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
    menus.add(window, "help", "&Keys", partial(KeySheet, window, menus), "F1")
    menus.add(window, "help", "Show the &log", partial(show_log, window))
    about = partial(MessageDialog, window, f"Earmark {__version__}", _ABOUT)
    menus.add(window, "help", "&About Earmark", about).setMenuRole(QAction.MenuRole.AboutRole)


def _on_focused(method: str) -> None:
    focused = QApplication.focusWidget()
    if method == "copy" and isinstance(focused, QAbstractItemView):
        if text := focused.currentIndex().data():
            QApplication.clipboard().setText(str(text))
    elif run := getattr(focused, method, None):
        run()
