"""The table of all utterances."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QHeaderView, QTableView, QWidget

from earmark.corpus.project import Project
from earmark.corpus.records import How
from earmark.loop.finding.table import COLUMNS, SHOWN, Arrangement, Row, arrange, read_rows, recording_of
from earmark.ui.finding.fields import TextField, open_on_click
from earmark.ui.jobs import Latest
from earmark.ui.table import Index
from earmark.ui.theme import colours
from earmark.ui.widgets import column, label, row, tooltip
from earmark.ui.wording import clock
from earmark.wording import counted

_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_TITLES = list(COLUMNS)
_PAGE, _MOST_PAGES = 50, 8
_WIDTHS = {
    "Recording": 11,
    "Time": 7,
    "Speaker": 9.5,
    "State": 9.5,
    "Sure": 6,
    "Flag": 5.5,
    "Note": 7,
}  # digits


def _cell(title: str, entry: Row) -> str:
    listed = entry.listed
    if title == "Text":
        text = listed.value if listed.how == How.SKIPPED and not entry.draft else entry.text
        return f"Draft: {text}" if entry.draft else text
    return {
        "Recording": recording_of(listed),
        "Time": clock(int(listed.start)) if listed.path else "",
        "Speaker": listed.speaker,
        "State": entry.state,
        "Sure": "" if entry.confidence is None else f"{entry.confidence:.0%}",
        "Flag": "⚑" if listed.flagged else "",
        "Note": listed.note,
    }[title]


def _explained(title: str, entry: Row) -> str:
    listed = entry.listed
    if title == "State":
        reason = f": {listed.value}" if listed.how == How.SKIPPED else ""
        check = "\nA check: it measures the model, so it has no draft" if listed.check else ""
        return entry.state + reason + check
    if title == "Flag":
        return "Flagged for review" if listed.flagged else ""
    return (title == "Recording" and listed.path) or _cell(title, entry)


class UtteranceModel(QAbstractTableModel):
    def __init__(self, parent: QObject, project: Project) -> None:
        super().__init__(parent)
        self.numbers: Sequence[int] = ()
        self._project = project
        self._pages: dict[int, list[Row]] = {}

    def show(self, numbers: Sequence[int]) -> None:
        self.beginResetModel()
        self.numbers, self._pages = numbers, {}
        self.endResetModel()

    def read_again(self) -> None:
        self._pages = {}
        if self.numbers:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.numbers) - 1, len(_TITLES) - 1))

    def entry(self, at: int) -> Row:
        page, within = divmod(at, _PAGE)
        if page not in self._pages:
            if len(self._pages) >= _MOST_PAGES:
                del self._pages[next(iter(self._pages))]
            self._pages[page] = read_rows(self._project, self.numbers[page * _PAGE : (page + 1) * _PAGE])
        return self._pages[page][within]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.numbers)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(_TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == _Role.ToolTipRole and _TITLES[section] == "Sure":
            return tooltip("The mean confidence of the draft's words")
        return _TITLES[section] if role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        title = _TITLES[index.column()]
        if role == _Role.DisplayRole:
            return " ".join(_cell(title, self.entry(index.row())).split())
        if role in (_Role.ToolTipRole, _Role.AccessibleTextRole):
            text = _explained(title, self.entry(index.row()))
            return tooltip(text) if role == _Role.ToolTipRole else text
        if role == _Role.ForegroundRole:
            entry, look = self.entry(index.row()), colours()
            if title == "State":
                return QColor(look.check if entry.listed.check else look.quiet)
            if title == "Flag":
                return QColor(look.unsure)
            if title == "Text" and (entry.draft or not entry.text):
                return QColor(look.quiet)
        if role == _Role.FontRole and title == "Text" and self.entry(index.row()).draft:
            font = QFont()
            font.setItalic(True)
            return font
        return None


class _Table(QTableView):
    def keyboardSearch(self, search: str) -> None:
        """Qt's own would read every row at each key press. The filter field does this job."""


class TablePanel(QWidget):
    chosen = Signal(str)
    failed = Signal(object)

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._folder = project.folder
        self._asked: Arrangement | None = None
        self._shown: Arrangement | None = None
        self.filter = QComboBox()
        self.filter.addItems(SHOWN)
        self.filter.setAccessibleName("Which utterances")
        self.field = TextField("Filter by recording, speaker, text or note")
        self.count = label(role="quiet")
        self.model = UtteranceModel(self, project)
        self.view = self._table()
        self.field.lead_to(self.view)
        self.setFocusProxy(self.view)
        self.setLayout(column(row(self.filter, self.field, self.count), self.view, margin=8))
        self._reader = Latest(self)
        self._reader.ready.connect(self._show)
        self._reader.failed.connect(self.failed)
        self.filter.currentIndexChanged.connect(self.refresh)
        self.field.settled.connect(self.refresh)
        self.view.horizontalHeader().sortIndicatorChanged.connect(self.refresh)
        open_on_click(self.view, lambda at: self.chosen.emit(self.model.entry(at).listed.id))

    def refresh(self) -> None:
        header = self.view.horizontalHeader()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        title = _TITLES[header.sortIndicatorSection()]
        self._asked = Arrangement(self.filter.currentText(), self.field.text(), title, descending)
        if self._asked != self._shown:
            self.count.setText("Reading…")
        self.model.read_again()
        self._reader.request(arrange, self._folder, self._asked)

    def sort_by(self, title: str) -> None:
        """As a click on its heading does."""
        header, section = self.view.horizontalHeader(), _TITLES.index(title)
        rising = Qt.SortOrder.AscendingOrder
        turn = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (section, rising)
        header.setSortIndicator(section, Qt.SortOrder.DescendingOrder if turn else rising)

    def release(self) -> None:
        self.field.stop()
        self._reader.close()
        self.model.show(())

    def _table(self) -> QTableView:
        view = _Table()
        view.setAccessibleName("All utterances")
        view.setModel(self.model)
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        view.setShowGrid(False)
        view.setWordWrap(False)
        view.setTabKeyNavigation(False)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 10)
        header, digit = view.horizontalHeader(), view.fontMetrics().horizontalAdvance("0")
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.sectionPressed.disconnect()  # selecting a whole column would visit every row
        for title, width in _WIDTHS.items():
            header.resizeSection(_TITLES.index(title), round(width * digit))
        header.setSectionResizeMode(_TITLES.index("Text"), QHeaderView.ResizeMode.Stretch)
        return view

    def _show(self, numbers: Sequence[int]) -> None:
        """When only the project has changed, the cursor and the scroll stay where they were."""
        model, view = self.model, self.view
        same, self._shown = self._asked == self._shown, self._asked
        self.count.setText(counted(len(numbers), "utterance"))
        if numbers == model.numbers:
            return
        at, scroll = (view.currentIndex().row(), view.verticalScrollBar().value()) if same else (0, 0)
        if same and at >= 0 and model.numbers[at] in numbers:
            at = numbers.index(model.numbers[at])
        model.show(numbers)
        view.setCurrentIndex(model.index(min(max(at, 0), len(numbers) - 1), 0))
        view.verticalScrollBar().setValue(scroll)
