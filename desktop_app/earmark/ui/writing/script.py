"""How a project's transcripts are displayed. None of it changes what a model learns."""

from dataclasses import dataclass

import regex
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from earmark.corpus.project import Project
from earmark.ui.theme import scaled

DIRECTIONS = {"auto": "As the transcripts", "ltr": "Left to right", "rtl": "Right to left"}
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


@dataclass(frozen=True)
class Script:
    family: str = ""  # the system's
    size: int = 0  # in points; 0 follows the system's
    direction: str = "auto"

    def font(self) -> QFont:
        font = scaled(QApplication.font(), 1.45)
        if self.family:
            font.setFamily(self.family)
        if self.size:
            font.setPointSize(self.size)
        return font

    def right_to_left(self, transcripts_are: bool) -> bool:
        return transcripts_are if self.direction == "auto" else self.direction == "rtl"

    def style_sheet(self) -> str:
        """For every list and text below a page, those of dialogs that open later included."""
        family = self.family.replace("\\", "\\\\").replace('"', '\\"')
        holders = "QAbstractItemView, QTextEdit, QLineEdit, ContextTexts QLabel"
        return f'{holders} {{ font-family: "{family}"; }}' if family else ""


class _Directed(QStyledItemDelegate):
    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        if _RIGHT_TO_LEFT.search(option.text):
            option.direction = Qt.LayoutDirection.RightToLeft


def direct_tables(page: QWidget) -> None:
    """Qt lays every cell out from the left, which puts a right-to-left text's full stop at its start."""
    for table in page.findChildren(QTableView):
        if type(table.itemDelegate()) is QStyledItemDelegate:
            table.setItemDelegate(_Directed(table))


def script_of(project: Project) -> Script:
    return Script(**project.settings().get("script", {}))
