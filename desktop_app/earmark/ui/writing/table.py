"""A read-only table whose columns are functions of a row, so that it can be long and a column is one line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from earmark.ui.widgets import tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()


@dataclass(frozen=True)
class Column:
    title: str
    text: Callable[[Any], str]
    tip: Callable[[Any], str] | None = None  # by default the text, which may be cut short


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QTableView, columns: Sequence[Column]) -> None:
        super().__init__(parent)
        self._columns = columns
        self.rows: Sequence[Any] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._columns)

    def headerData(self, at: int, way: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        named = role == Role.DisplayRole and way == Qt.Orientation.Horizontal
        return self._columns[at].title if named else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not index.isValid() or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        column, line = self._columns[index.column()], self.rows[index.row()]
        return column.text(line) if role == Role.DisplayRole else tooltip((column.tip or column.text)(line))


class Table(QTableView):
    def __init__(self, name: str, columns: Sequence[Column]) -> None:
        super().__init__()
        self._rows = _Rows(self, columns)
        self.setModel(self._rows)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeading)

    @property
    def rows(self) -> Sequence[Any]:
        return self._rows.rows

    def fill(self, rows: Sequence[Any]) -> None:
        self._rows.beginResetModel()
        self._rows.rows = rows
        self._rows.endResetModel()
