"""Every command with its keys, and the place to change them."""

from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from earmark.ui.dialogs import Dialog, confirm
from earmark.ui.keys import Bindings, Command, objection, portable, pressed
from earmark.ui.menus import Menus
from earmark.ui.widgets import button, heading, label, row, set_role


def _said(*keys: str) -> str:
    names = [QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in keys]
    return "  or  ".join(dict.fromkeys(name.replace("Return", "Enter") for name in names))


class KeyCatcher(Dialog):
    """Takes the next key, Tab and Enter included. Only Esc and the mouse get out without one."""

    def __init__(self, parent: QWidget, bindings: Bindings, command: Command, kept: list[str]) -> None:
        super().__init__(parent, f"A key for “{command.action.iconText()}”")
        self._bindings, self._command, self._kept = bindings, command, kept
        self._clashing = ""
        self._key = heading("Press a key, or a foot pedal", 1.4)
        self._remark = label("Esc cancels.", "quiet", wrap=True)
        self._take = button("Use it here instead", lambda: self._bind(self._clashing))
        cancel = button("Cancel", self.reject)
        for each in (self._take, cancel):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._take.setEnabled(False)
        self.present(self._key, self._remark, buttons=[self._take, cancel])
        self.setFocus()

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() == Qt.Key.Key_Escape:
            return super().event(event)
        event.accept()
        fresh = event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat()
        if fresh and (keys := pressed(event.key(), event.modifiers())):
            self._consider(keys)
        return True

    def _consider(self, keys: QKeySequence) -> None:
        key, command = portable(keys), self._command
        fault = "" if key in command.usual else objection(keys)
        holders = [other for other in self._bindings.holders(key) if other is not command]
        if not fault and (not holders or key == self._clashing):
            self._bind(key)
            return
        self._clashing = "" if fault else key
        self._take.setEnabled(not fault)
        self._key.setText(_said(key))
        self._remark.setText(
            fault or f"That key runs “{holders[0].action.iconText()}”. Press it again to use it here instead."
        )
        set_role(self._remark, "fault")

    def _bind(self, key: str) -> None:
        self._bindings.choose(self._command, [*self._kept, key])
        self.accept()


class KeySheet(Dialog):
    def __init__(self, parent: QWidget, menus: Menus) -> None:
        super().__init__(parent, "Keys")
        self._bindings = menus.bindings
        self._commands = menus.commands()
        self.search = QLineEdit(placeholderText="Find a command or a key")
        self.search.setAccessibleName("Find a command or a key")
        self.sheet = QTreeWidget()
        self.sheet.setRootIsDecorated(False)
        self.sheet.setAllColumnsShowFocus(True)
        self.sheet.setAccessibleName("Commands and their keys")
        self.sheet.setHeaderLabels(["Command", "Keys", "Menu"])
        self.sheet.setColumnWidth(0, 310)
        self.sheet.setColumnWidth(1, 200)
        self._rows = [QTreeWidgetItem(self.sheet, [c.action.iconText(), "", c.menu]) for c in self._commands]
        self._changers = [
            button("&Change…", partial(self._catch, keep=False)),
            button("&Add a key…", partial(self._catch, keep=True)),
            button("&No key", lambda: self._choose([])),
            button("&Reset", lambda: self._choose(list(self._command().usual))),
        ]
        self.search.textChanged.connect(self._filter)
        self.sheet.itemActivated.connect(lambda: self._catch(keep=False))
        self.resize(680, 620)
        self.present(
            self.search,
            self.sheet,
            row(*self._changers, None),
            label(
                "For a foot pedal, pick a command, choose Add a key and press the pedal.", "quiet", wrap=True
            ),
            buttons=[button("Reset all…", self._ask_to_reset), button("Close", self.accept, "primary")],
        )
        self._show_keys()
        self._filter()
        self.search.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.search.hasFocus():
            self.sheet.setFocus()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or not self.sheet.hasFocus():
            super().keyPressEvent(event)

    def _command(self) -> Command:
        return self._commands[self.sheet.currentIndex().row()]

    def _show_keys(self) -> None:
        for line, command in zip(self._rows, self._commands, strict=True):
            line.setText(1, _said(*self._bindings.keys(command)))

    def _filter(self) -> None:
        words = self.search.text().casefold().split()
        for line in self._rows:
            text = " ".join(map(line.text, range(self.sheet.columnCount()))).casefold()
            line.setHidden(not all(word in text for word in words))
        first = next((line for line in self._rows if not line.isHidden()), None)
        if first:
            self.sheet.setCurrentItem(first)
        for each in self._changers:
            each.setEnabled(first is not None)

    def _catch(self, keep: bool) -> None:
        command = self._command()
        kept = self._bindings.keys(command) if keep else []
        KeyCatcher(self, self._bindings, command, kept).accepted.connect(self._show_keys)

    def _choose(self, keys: list[str]) -> None:
        self._bindings.choose(self._command(), keys)
        self._show_keys()

    def _ask_to_reset(self) -> None:
        def reset() -> None:
            self._bindings.reset()
            self._show_keys()

        confirm(self, "Reset all keys?", "Every command gets its usual keys back.", "Reset all", reset)
