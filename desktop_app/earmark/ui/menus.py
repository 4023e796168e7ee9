"""The menu bar. Each part of the window adds its own commands, which go when their owner does."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from earmark.ui.keys import Bindings, Command, portable
from earmark.ui.preferences import Preferences

# Each menu's groups, in order. A group's name is its address.
_LAYOUT = {
    "&Project": ("open", "transfer", "recordings", "backups", "settings", "leave"),
    "&Edit": ("edit", "clipboard", "find", "writing"),
    "&Utterance": ("answer", "move", "utterance"),
    "&Typing": ("network", "suggesting"),
    "P&lay": ("play", "listen"),
    "La&bels": ("sets", "set", "switch"),
    "&Model": ("train", "progress"),
    "&View": ("focus", "zoom", "theme"),
    "&Help": ("help",),
}
# The others' commands belong to one page: the transcripts, or a label set.
_ON_EVERY_PAGE = {*_LAYOUT["&Project"], "clipboard", "sets", "switch", "theme", "help"}


class Menus:
    def __init__(self, bar: QMenuBar, preferences: Preferences) -> None:
        self.bindings = Bindings(preferences)
        self._menus: list[QMenu] = []
        self._groups: dict[str, tuple[QMenu, QAction]] = {}
        self._paged: dict[QAction, str] = {}  # with its group
        self._shared: set[QAction] = set()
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
        menu = self._insert(group, action)
        name, usual = f"{group}/{action.iconText()}", tuple(map(portable, keys))
        self.bindings.add(Command(name, menu.menuAction().iconText(), action, usual))
        return action

    def add_submenu(self, owner: QWidget, group: str, title: str) -> QMenu:
        submenu = QMenu(title, owner)
        submenu.setToolTipsVisible(True)
        self._insert(group, submenu.menuAction())
        return submenu

    def share(self, *actions: QAction) -> None:
        """Keep these on every page, though the rest of their group is not."""
        self._shared.update(actions)

    def turn_to(self, page: QObject, others: Collection[QObject]) -> None:
        """Only this page's commands stay in the menus and answer to keys. `others` may lie inside it."""
        own = set(page.findChildren(QAction)).difference(*(each.findChildren(QAction) for each in others))
        own |= self._shared
        for action, group in self._paged.items():
            menu, end = self._groups[group]
            menu.removeAction(action)
            if action in own:
                menu.insertAction(end, action)
        self.bindings.away = self._paged.keys() - own
        self.hide_empty()

    def withdraw(self, owner: QObject) -> None:
        """Take away the commands of this part and of all its children."""
        owned = set(owner.findChildren(QAction))
        self.bindings.commands = [each for each in self.bindings.commands if each.action not in owned]
        self._paged = {action: group for action, group in self._paged.items() if action not in owned}
        self.bindings.away -= owned
        self._shared -= owned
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

    def _insert(self, group: str, action: QAction) -> QMenu:
        menu, end = self._groups[group]
        menu.insertAction(end, action)
        if group not in _ON_EVERY_PAGE:
            self._paged[action] = group
        return menu


def confine(widget: QWidget, *actions: QAction) -> None:
    """Let keys such as Tab and Enter run these commands only while the widget has the focus."""
    for action in actions:
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        widget.addAction(action)
