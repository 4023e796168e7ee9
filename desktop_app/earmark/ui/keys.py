"""Which keys run which command: each one's own, or those that the user chose."""

from dataclasses import dataclass

from PySide6.QtCore import QKeyCombination, Qt
from PySide6.QtGui import QAction, QKeySequence

from earmark.ui.preferences import Preferences

Key, Held = Qt.Key, Qt.KeyboardModifier
_MOVING = (Key.Key_Left, Key.Key_Right, Key.Key_Home, Key.Key_End, Key.Key_Backspace, Key.Key_Delete)
_LOCKS = (Key.Key_CapsLock, Key.Key_NumLock, Key.Key_ScrollLock)
_MODIFIERS = (Key.Key_Control, Key.Key_Shift, Key.Key_Alt, Key.Key_AltGr, Key.Key_Meta, Key.Key_unknown)


@dataclass(frozen=True, eq=False)
class Command:
    name: str  # under which its keys are stored; the action's text may change
    menu: str
    action: QAction
    usual: tuple[str, ...]


def portable(key: QKeySequence | str) -> str:
    return QKeySequence(key).toString()


def pressed(key: int, held: Qt.KeyboardModifier) -> QKeySequence | None:
    """None while only modifiers are down."""
    if key in (0, *_MODIFIERS, *_LOCKS):
        return None
    held &= ~(Held.KeypadModifier | Held.GroupSwitchModifier)
    return QKeySequence(QKeyCombination(held, Key.Key_Tab if key == Key.Key_Backtab else Key(key)))


def is_function_key(key: int) -> bool:
    """Foot pedals send these, or a media player's keys."""
    return Key.Key_F1 <= key <= Key.Key_F35 or Key.Key_MediaPlay <= key <= Key.Key_MediaTogglePlayPause


def objection(keys: QKeySequence) -> str:
    """Why these keys cannot run a command; empty if they can."""
    key, held = keys[0].key(), keys[0].keyboardModifiers()  # type: ignore[index]
    writes = key < Key.Key_Escape or Key.Key_Multi_key <= key <= Key.Key_Dead_Longsolidusoverlay
    if held & Held.ControlModifier and held & Held.AltModifier:
        return "Many keyboards type letters with Ctrl and Alt together."
    if writes and not held & (Held.ControlModifier | Held.MetaModifier):
        return "That key is needed for typing. Add Ctrl, or use a function key."
    if key in _MOVING and not held & Held.AltModifier:
        return "That key is needed for editing text."
    return ""


class Bindings:
    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self._chosen: dict[str, list[str]] = preferences.value("keys", {})
        self.commands: list[Command] = []
        self.away: set[QAction] = set()  # those of the pages that are not in view

    def add(self, command: Command) -> None:
        self.commands.append(command)
        self._bind(command)

    def keys(self, command: Command) -> list[str]:
        """A chosen key wins over another command's usual one, even if that was not there to ask about."""
        if command.name in self._chosen:
            return self._chosen[command.name]
        taken = {key for keys in self._chosen.values() for key in keys}
        return [key for key in command.usual if key not in taken]

    def holders(self, key: str) -> list[Command]:
        return [each for each in self.commands if key in self.keys(each) and each.action not in self.away]

    def choose(self, command: Command, keys: list[str]) -> None:
        """Other commands lose them."""
        chosen = {name: [key for key in own if key not in keys] for name, own in self._chosen.items()}
        chosen[command.name] = list(dict.fromkeys(keys))
        if tuple(chosen[command.name]) == command.usual:
            del chosen[command.name]
        self._store(chosen)

    def reset(self) -> None:
        self._store({})

    def _store(self, chosen: dict[str, list[str]]) -> None:
        self._chosen = chosen
        self._preferences.set_value("keys", chosen)
        for command in self.commands:
            self._bind(command)

    def _bind(self, command: Command) -> None:
        command.action.setShortcuts([QKeySequence(key) for key in self.keys(command)])
