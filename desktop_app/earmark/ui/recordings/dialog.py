"""Every recording, how far it has got, and whether it may leave the project."""

from collections.abc import Callable, Sequence
from typing import Any
from unicodedata import normalize

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    Qt,
)
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView, QWidget

from earmark.corpus.project import Project
from earmark.ui.dialogs import Dialog
from earmark.ui.recordings.rows import Row
from earmark.ui.table import Index
from earmark.ui.theme import colours
from earmark.ui.widgets import button, label, row, tooltip
from earmark.ui.wording import amount, clock
from earmark.wording import counted

Role = Qt.ItemDataRole
_ROOT = QModelIndex()
NAME, LENGTH, PROGRESS, AUDIO, RESTRICTED = range(5)
_TITLES = ("Recording", "Length", "Transcribed", "Audio", "Restricted")
_MEANING = (
    "A restricted recording stays out of every export: its audio, its transcripts, and what an exported "
    "model would have learned from it. You can still work on it here, and it is still in a copy of the "
    "project's folder."
)


def _folded(text: str) -> str:
    return normalize("NFC", text).casefold()


class RecordingsModel(QAbstractTableModel):
    """It filters and sorts its own list: a proxy would call back into Python for every row."""

    def __init__(self, parent: QObject, project: Project) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []
        self.shown: list[Row] = []
        self.restricted = project.recordings.restricted()
        self._project = project
        self._names: dict[str, str] = {}
        self._wanted = ""
        self._column, self._descending = NAME, False

    def fill(self, rows: list[Row]) -> None:
        self.rows, self._names = rows, {one.id: _folded(one.name) for one in rows}
        self._arrange()

    def narrow(self, text: str) -> None:
        self._wanted = _folded(text.strip())
        self._filter()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._column, self._descending = column, order == Qt.SortOrder.DescendingOrder
        self._arrange()

    def restrict(self, rows: Sequence[Row], restricted: bool) -> None:
        if names := {one.id for one in rows}:
            self._project.recordings.restrict(names, restricted)
            self.restricted = self.restricted | names if restricted else self.restricted - names
            self.dataChanged.emit(self.index(0, RESTRICTED), self.index(len(self.shown) - 1, RESTRICTED))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(_TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _TITLES[section] if wanted else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() == RESTRICTED else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        one, column = self.shown[index.row()], index.column()
        if role == Role.DisplayRole:
            progress = f"{one.transcribed:,} of {one.utterances:,}"
            return (one.name, clock(one.seconds), progress, "Missing" if one.missing else "Found", "")[column]
        if role == Role.CheckStateRole and column == RESTRICTED:
            return Qt.CheckState.Checked if one.id in self.restricted else Qt.CheckState.Unchecked
        if role == Role.ForegroundRole and column == AUDIO:
            return QColor(colours().fault if one.missing else colours().quiet)
        return tooltip(one.path) if role == Role.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role != Role.CheckStateRole:
            return False
        self.restrict([self.shown[index.row()]], Qt.CheckState(value) == Qt.CheckState.Checked)
        return True

    def _arrange(self) -> None:
        keys: tuple[Callable[[Row], Any], ...] = (
            lambda one: self._names[one.id],
            lambda one: one.seconds,
            lambda one: one.transcribed / max(1, one.utterances),
            lambda one: not one.missing,
            lambda one: one.id not in self.restricted,
        )
        self.rows = sorted(self.rows, key=keys[self._column], reverse=self._descending)
        self._filter()

    def _filter(self) -> None:
        self.beginResetModel()
        self.shown = [one for one in self.rows if self._wanted in self._names[one.id]]
        self.endResetModel()


class RecordingsDialog(Dialog):
    def __init__(self, parent: QWidget, project: Project, locate: Callable[[QWidget], object]) -> None:
        super().__init__(parent, "Recordings")
        self.model = RecordingsModel(self, project)
        self.search = QLineEdit(placeholderText="Filter by name", clearButtonEnabled=True)
        self.search.setAccessibleName("Filter by name")
        self.search.textChanged.connect(self.model.narrow)
        self.table = self._make_table()
        self._totals = label("Reading the list…", "quiet")
        self._restrict = button("Restrict selected", lambda: self.model.restrict(self._selected(), True))
        self._lift = button("Lift restriction", lambda: self.model.restrict(self._selected(), False))
        self._locate = button("Locate missing audio…", lambda: locate(self))
        self._locate.setEnabled(False)
        self.model.modelReset.connect(self._offer)
        self.model.dataChanged.connect(self._count)
        self.table.selectionModel().selectionChanged.connect(self._offer)
        self._offer()
        self.resize(820, 560)
        self.present(
            self.search,
            self.table,
            row(self._restrict, self._lift, None, self._totals),
            label(_MEANING, "quiet", wrap=True),
            buttons=[self._locate, button("Close", self.accept, "primary")],
        )
        self.search.setFocus()

    def show_rows(self, rows: list[Row]) -> None:
        self.model.fill(rows)
        self._locate.setEnabled(any(one.missing for one in rows))
        self._count()

    def _make_table(self) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Recordings")
        table.setModel(self.model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.verticalHeader().hide()
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setDefaultSectionSize(table.fontMetrics().horizontalAdvance(_TITLES[PROGRESS]) + 40)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.setSortIndicator(NAME, Qt.SortOrder.AscendingOrder)
        # Sharing the table's, the header would ask of every row whether it is selected, at each paint.
        header.setSelectionModel(QItemSelectionModel(self.model, header))
        table.setSortingEnabled(True)
        return table

    def _selected(self) -> list[Row]:
        selection = self.table.selectionModel().selection()
        ranges = map(selection.at, range(selection.count()))
        return [one for part in ranges for one in self.model.shown[part.top() : part.bottom() + 1]]

    def _offer(self) -> None:
        for each in (self._restrict, self._lift):
            each.setEnabled(not self.table.selectionModel().selection().isEmpty())

    def _count(self) -> None:
        rows = self.model.rows
        parts = [counted(len(rows), "recording"), amount(sum(one.seconds for one in rows) / 60)]
        counts = {"missing": sum(one.missing for one in rows), "restricted": len(self.model.restricted)}
        self._totals.setText(" · ".join(parts + [f"{n:,} {what}" for what, n in counts.items() if n]))
