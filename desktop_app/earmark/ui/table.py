"""A table whose columns are functions of a row, so that it can be long and a column is one line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from earmark.ui.theme import colours
from earmark.ui.widgets import tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()


@dataclass(frozen=True)
class Column:
    title: str
    text: Callable[[Any], str]
    tip: Callable[[Any], str] | None = None  # by default the text, which may be cut short
    edit: Callable[[Any, str], object] | None = None  # takes what was typed
    faint: Callable[[Any], bool] | None = None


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
        if not index.isValid():
            return None
        column, line = self._columns[index.column()], self.rows[index.row()]
        if role == Role.ToolTipRole:
            return tooltip((column.tip or column.text)(line))
        if role == Role.ForegroundRole and column.faint and column.faint(line):
            return QColor(colours().quiet)
        return column.text(line) if role in (Role.DisplayRole, Role.EditRole) else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.isValid() and self._columns[index.column()].edit
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable if editable else super().flags(index)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        edit = self._columns[index.column()].edit if index.isValid() and role == Role.EditRole else None
        if edit:
            edit(self.rows[index.row()], value)
            self.dataChanged.emit(index, index)
        return bool(edit)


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

    @property
    def current(self) -> Any:
        return self.rows[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def fill(self, rows: Sequence[Any]) -> None:
        self._rows.beginResetModel()
        self._rows.rows = rows
        self._rows.endResetModel()
