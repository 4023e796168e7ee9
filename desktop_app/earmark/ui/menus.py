"""The menu bar. Each part of the window adds its own commands, which go when their owner does."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

# Each menu's groups, in order. A group's name is its address.
_LAYOUT = {
    "&Project": ("open", "transfer", "recordings", "settings", "leave"),
    "&Edit": ("edit", "clipboard", "find", "writing"),
    "&Utterance": ("answer", "move", "network", "utterance"),
    "P&lay": ("play", "listen"),
    "&Model": ("train", "progress"),
    "&View": ("focus", "zoom", "theme"),
    "&Help": ("help",),
}


class Menus:
    def __init__(self, bar: QMenuBar) -> None:
        self._menus: list[QMenu] = []
        self._groups: dict[str, tuple[QMenu, QAction]] = {}
        for title, groups in _LAYOUT.items():
            menu = QMenu(title, bar)
            bar.addMenu(menu)
            self._menus.append(menu)
            self._groups |= {group: (menu, menu.addSeparator()) for group in groups}

    def add(self, owner: QObject, group: str, title: str, run: Callable[[], object], *keys: str) -> QAction:
        action = QAction(title, owner)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.setAutoRepeat(False)
        action.triggered.connect(lambda: run())
        menu, end = self._groups[group]
        menu.insertAction(end, action)
        return action

    def add_submenu(self, owner: QWidget, group: str, title: str) -> QMenu:
        submenu = QMenu(title, owner)
        submenu.setToolTipsVisible(True)
        menu, end = self._groups[group]
        menu.insertMenu(end, submenu)
        return submenu

    def withdraw(self, owner: QObject) -> None:
        """Take away the commands of this part and of all its children."""
        owned = set(owner.findChildren(QAction))
        for menu in self._menus:
            for action in owned.intersection(menu.actions()):
                menu.removeAction(action)

    def hide_empty(self) -> None:
        for menu in self._menus:
            menu.menuAction().setVisible(any(not action.isSeparator() for action in menu.actions()))

    def keyed(self) -> list[QAction]:
        return [action for menu in self._menus for action in menu.actions() if action.shortcuts()]


def confine(widget: QWidget, *actions: QAction) -> None:
    """Let keys such as Tab and Enter run these commands only while the widget has the focus."""
    for action in actions:
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        widget.addAction(action)
