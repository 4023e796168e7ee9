"""The letters in use, each with an IPA value that can be typed in."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView

from earmark.corpus.orthography import Orthography
from earmark.loop.alphabet import Letter, code_points, names, visible
from earmark.loop.lexicon.readings import SILENT, own_readings, typed_value
from earmark.ui.table import Column, Table

IPA_COLUMN = 1
_HINT = (
    f"How it is said, for pronunciation variants and sound classes. Type {SILENT} or - for a silent letter."
)


class AlphabetTable(Table):
    changed = Signal()

    def __init__(self, orthography: Orthography) -> None:
        columns = (
            Column("Letter", lambda letter: visible(letter.text), lambda letter: names(letter.text)),
            Column(
                "IPA", self._value, self._tip, self._set_value, lambda letter: letter.text not in self.values
            ),
            Column("Count", lambda letter: f"{letter.count:,}"),
            Column("Code points", lambda letter: code_points(letter.text), lambda letter: names(letter.text)),
            Column("Example", lambda letter: letter.example),
        )
        super().__init__("Alphabet", columns)
        self._valued = Orthography(ipa=orthography.ipa)
        header = self.horizontalHeader()
        for at in range(len(columns) - 1):
            header.setSectionResizeMode(at, QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(IPA_COLUMN, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(IPA_COLUMN, self.fontMetrics().horizontalAdvance("m" * 6))
        triggers = QTableView.EditTrigger
        self.setEditTriggers(triggers.EditKeyPressed | triggers.AnyKeyPressed)
        self.clicked.connect(lambda index: index.column() == IPA_COLUMN and self.edit(index))
        self.selectionModel().currentChanged.connect(self._keep_to_values)

    @property
    def values(self) -> dict[str, str]:
        return dict(self._valued.ipa)

    def blanks(self) -> list[str]:
        return [letter.text for letter in self.rows if self._valued.ipa_of(letter.text) is None]

    def fill_blanks(self) -> None:
        self._store(self.values | own_readings(self.blanks(), self._valued))

    def insert(self, symbol: str) -> None:
        """For the palette, whose search box takes the focus and so closes the editor."""
        if isinstance(editor := self.indexWidget(self.currentIndex()), QLineEdit):
            editor.insert(symbol)
        elif letter := self.current:
            self._set_value(letter, self.values.get(letter.text, "") + symbol)

    def finish_editing(self) -> None:
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)

    def _keep_to_values(self) -> None:
        """Typing anywhere in a row gives its value."""
        if (index := self.currentIndex()).isValid() and index.column() != IPA_COLUMN:
            self.setCurrentIndex(index.siblingAtColumn(IPA_COLUMN))

    def _value(self, letter: Letter) -> str:
        value = self._valued.ipa_of(letter.text)
        return "" if value is None else value or SILENT

    def _tip(self, letter: Letter) -> str:
        inherited = self._value(letter) and letter.text not in self.values
        return "Its base letter's value. If the mark is no tone mark, type its own." if inherited else _HINT

    def _set_value(self, letter: Letter, text: str) -> None:
        if text != self._value(letter):
            values = self.values | {letter.text: typed_value(text)}
            self._store({unit: value for unit, value in values.items() if value is not None})

    def _store(self, values: dict[str, str]) -> None:
        self._valued = replace(self._valued, ipa=tuple(sorted(values.items())))
        self.viewport().update()
        self.changed.emit()
