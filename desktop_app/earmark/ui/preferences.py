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
        return self._get("author", "")

    @author.setter
    def author(self, name: str) -> None:
        self._set("author", name)

    @property
    def theme(self) -> str:
        return self._get("theme", "system")

    @theme.setter
    def theme(self, name: str) -> None:
        self._set("theme", name)

    @property
    def measure(self) -> str:
        return self._get("measure", "")

    @measure.setter
    def measure(self, name: str) -> None:
        self._set("measure", name)

    @property
    def geometry(self) -> QByteArray:
        return QByteArray(bytes.fromhex(self._get("geometry", "")))

    @geometry.setter
    def geometry(self, saved: QByteArray) -> None:
        self._set("geometry", bytes(saved.data()).hex())

    def recent(self) -> list[Path]:
        return [Path(folder) for folder in self._get("recent", [])]

    def remember(self, folder: Path) -> None:
        folders = dict.fromkeys([folder, *self.recent()])
        self._set("recent", [str(each) for each in folders][:_RECENT])

    # As JSON, because QSettings gives back a list of one as a string on some systems.
    def _get(self, name: str, default: Any) -> Any:
        try:
            return json.loads(str(self._store.value(name, "")))
        except ValueError:
            return default

    def _set(self, name: str, value: object) -> None:
        self._store.setValue(name, json.dumps(value))
        self._store.sync()
