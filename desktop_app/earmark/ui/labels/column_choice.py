"""The imported column that a new label set takes its labels from."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from earmark.loop.labels.kept_columns import kept_columns
from earmark.ui.dialogs import show_error
from earmark.ui.jobs import Latest
from earmark.wording import counted


class ColumnChoice(QComboBox):
    filled = Signal()

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.addItem("Nowhere: start with no labels", "")
        self.reader = Latest(self)
        self.reader.ready.connect(self._fill)
        self.reader.failed.connect(lambda error: show_error(self, error))
        self.reader.request(kept_columns, folder)

    def _fill(self, columns: dict[str, int]) -> None:
        for name, values in columns.items():
            self.addItem(f"The imported column “{name}” ({counted(values, 'value')})", name)
        self.filled.emit()
