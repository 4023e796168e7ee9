"""What belongs to the person and this computer rather than to a project."""

import json
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSettings

from earmark.recognizer.encoder_catalog import home

_RECENT = 8


class Preferences:
    def __init__(self) -> None:
        # Qt keeps the state of its own file dialogs in this scope.
        QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, str(home()))
        self._store = QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)

    @property
    def author(self) -> str:
        return self.value("author", "")

    @author.setter
    def author(self, name: str) -> None:
        self.set_value("author", name)

    @property
    def theme(self) -> str:
        return self.value("theme", "system")

    @theme.setter
    def theme(self, name: str) -> None:
        self.set_value("theme", name)

    @property
    def measure(self) -> str:
        return self.value("measure", "")

    @measure.setter
    def measure(self, name: str) -> None:
        self.set_value("measure", name)

    @property
    def geometry(self) -> QByteArray:
        return QByteArray(bytes.fromhex(self.value("geometry", "")))

    @geometry.setter
    def geometry(self, saved: QByteArray) -> None:
        self.set_value("geometry", bytes(saved.data()).hex())

    def recent(self) -> list[Path]:
        return [Path(folder) for folder in self.value("recent", [])]

    def remember(self, folder: Path) -> None:
        folders = dict.fromkeys([folder, *self.recent()])
        self.set_value("recent", [str(each) for each in folders][:_RECENT])

    # As JSON, because QSettings gives back a list of one as a string on some systems.
    def value(self, name: str, default: Any) -> Any:
        try:
            return json.loads(str(self._store.value(name, "")))
        except ValueError:
            return default

    def set_value(self, name: str, value: object) -> None:
        self._store.setValue(name, json.dumps(value))
        self._store.sync()
