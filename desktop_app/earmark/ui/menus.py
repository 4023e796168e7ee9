"""The menu bar. Each part of the window adds its own commands, which go when their owner does."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from earmark.ui.keys import Bindings, Command, portable
from earmark.ui.preferences import Preferences

# Each menu's groups, in order. A group's name is its address.
_LAYOUT = {
    "&Project": ("open", "transfer", "recordings", "settings", "leave"),
    "&Edit": ("edit", "clipboard", "find", "writing"),
    "&Utterance": ("answer", "move", "utterance"),
    "&Typing": ("network", "suggesting"),
    "P&lay": ("play", "listen"),
    "&Model": ("train", "progress"),
    "&View": ("focus", "zoom", "theme"),
    "&Help": ("help",),
}


class Menus:
    def __init__(self, bar: QMenuBar, preferences: Preferences) -> None:
        self.bindings = Bindings(preferences)
        self._menus: list[QMenu] = []
        self._groups: dict[str, tuple[QMenu, QAction]] = {}
        for title, groups in _LAYOUT.items():
            menu = QMenu(title, bar)
            bar.addMenu(menu)
            self._menus.append(menu)
            self._groups |= {group: (menu, menu.addSeparator()) for group in groups}

    def add(self, owner: QObject, group: str, title: str, run: Callable[[], object], *keys: str) -> QAction:
        action = QAction(title, owner)
        action.setMenuRole(QAction.MenuRole.NoRole)  # macOS would guess one from the title, and move it
        action.setAutoRepeat(False)
        action.triggered.connect(lambda: run())
        menu, end = self._groups[group]
        menu.insertAction(end, action)
        name, usual = f"{group}/{action.iconText()}", tuple(map(portable, keys))
        self.bindings.add(Command(name, menu.menuAction().iconText(), action, usual))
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
        self.bindings.commands = [each for each in self.bindings.commands if each.action not in owned]
        for menu in self._menus:
            for action in owned.intersection(menu.actions()):
                menu.removeAction(action)

    def hide_empty(self) -> None:
        for menu in self._menus:
            menu.menuAction().setVisible(any(not action.isSeparator() for action in menu.actions()))

    def commands(self) -> list[Command]:
        """In the order of the menus."""
        of = {command.action: command for command in self.bindings.commands}
        return [of[action] for menu in self._menus for action in menu.actions() if action in of]


def confine(widget: QWidget, *actions: QAction) -> None:
    """Let keys such as Tab and Enter run these commands only while the widget has the focus."""
    for action in actions:
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        widget.addAction(action)
