"""A form's field for one file."""

from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from earmark.ui.dialogs import pick_file
from earmark.ui.widgets import button, row


class FileField(QWidget):
    def __init__(self, title: str, otherwise: str, kinds: str = "", path: Path | None = None) -> None:
        """`otherwise` says what happens without a file; `kinds` is a Qt name filter."""
        super().__init__()
        self.line = QLineEdit(str(path or ""), placeholderText=otherwise, clearButtonEnabled=True)
        self.line.setAccessibleName(title)
        self.browse = button("Browse…", lambda: pick_file(self, title, self._take, kinds))
        self.setLayout(row(self.line, self.browse))
        self.setFocusProxy(self.line)

    @property
    def path(self) -> Path | None:
        text = self.line.text().strip().strip('"')  # Windows copies a path in quotes
        return Path(text) if text else None

    def _take(self, path: Path) -> None:
        self.line.setText(str(path))
