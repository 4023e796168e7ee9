"""The orthography page: the alphabet as a model would learn it, beside the settings that shape it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QComboBox, QFormLayout, QHeaderView, QSpinBox, QWidget

from earmark.corpus.orthography import Orthography
from earmark.errors import EarmarkError, explain
from earmark.loop.alphabet import Letter, Usage, code_points, names, visible
from earmark.ui.dialogs import Dialog
from earmark.ui.jobs import Latest
from earmark.ui.widgets import button, column, heading, label, row
from earmark.ui.writing.orthography_form import OrthographyForm
from earmark.ui.writing.palette import FieldPalette
from earmark.ui.writing.script import DIRECTIONS, Script
from earmark.ui.writing.table import Column, Table
from earmark.wording import counted

_COLUMNS = (
    Column("Letter", lambda letter: visible(letter.text), lambda letter: names(letter.text)),
    Column("Count", lambda letter: f"{letter.count:,}"),
    Column("Code points", lambda letter: code_points(letter.text), lambda letter: names(letter.text)),
    Column("Example", lambda letter: letter.example),
)
_SIZES = (8, 72)


class OrthographyDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        orthography: Orthography,
        script: Script,
        save: Callable[[Orthography, Script], object],
    ) -> None:
        super().__init__(parent, "Orthography")
        self._store = save
        self._usage: Usage | None = None
        self.alphabet = Table("Alphabet", _COLUMNS)
        for at in range(len(_COLUMNS) - 1):
            self.alphabet.horizontalHeader().setSectionResizeMode(at, QHeaderView.ResizeMode.ResizeToContents)
        self._total = label("Counting…", "quiet", wrap=True)
        self.form = OrthographyForm(orthography)
        self._trouble = label(role="fault", wrap=True)
        self._palette = FieldPalette(self.form.fields, (), script.font())
        self._sample = label()
        self._sample.setMinimumWidth(1)
        self._counter = Latest(self)
        self._counter.ready.connect(self._show_letters)
        self.finished.connect(self._counter.close)
        self.form.changed.connect(self._count)
        left = column(row(heading("Alphabet"), None), self.alphabet, self._total)
        right = column(
            heading("What the model learns"),
            self.form,
            self._palette,
            heading("Display"),
            self._display(script),
            self._sample,
            None,
        )
        both = row(left, right, spacing=24)
        both.setStretch(0, 4)
        both.setStretch(1, 5)
        self.resize(1020, 640)
        self.present(
            both,
            buttons=[button("Cancel", self.reject), button("Save", self._save, "primary")],
            aside=self._trouble,
        )
        self._show_sample()
        self.form.multigraphs.setFocus()

    def show_usage(self, usage: Usage, letters: Sequence[Letter]) -> None:
        self._usage = usage
        self.form.show_usage(usage)
        self._palette.offer(letters)
        self._show_sample()
        self._count()

    def _display(self, script: Script) -> QFormLayout:
        self.family, self.points, self.direction = QComboBox(), QSpinBox(), QComboBox()
        self.family.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.family.addItem("As the system", "")
        installed = QFontDatabase.families()
        if script.family and script.family not in installed:  # the project may come from another computer
            self.family.addItem(f"{script.family} (not installed)", script.family)
        for name in installed:
            self.family.addItem(name, name)
        self.family.setCurrentIndex(self.family.findData(script.family))
        self._usual_size = Script().font().pointSize()
        self.points.setRange(*_SIZES)
        self.points.setSuffix(" pt")
        self.points.setValue(script.size or self._usual_size)
        for name, title in DIRECTIONS.items():
            self.direction.addItem(title, name)
        self.direction.setCurrentIndex(self.direction.findData(script.direction))
        for part, name in {self.family: "Font", self.points: "Size", self.direction: "Direction"}.items():
            part.setAccessibleName(name)
        for changed in (self.family.activated, self.points.valueChanged, self.direction.activated):
            changed.connect(self._show_sample)
        font = row(self.family, self.points)
        font.setStretch(0, 1)
        form = QFormLayout()
        form.addRow("Font", font)
        form.addRow("&Direction", self.direction)
        return form

    def _script(self) -> Script:
        size = self.points.value()
        return Script(
            self.family.currentData(), 0 if size == self._usual_size else size, self.direction.currentData()
        )

    def _show_sample(self) -> None:
        script, usage = self._script(), self._usage
        self._sample.setText(" ".join(next(iter(usage.texts if usage else ()), "Ŋá ɛ̀ ɔ̃ ʔ").split())[:80])
        self._sample.setFont(script.font())
        backwards = script.right_to_left(bool(usage and usage.right_to_left))
        side = Qt.AlignmentFlag.AlignRight if backwards else Qt.AlignmentFlag.AlignLeft
        self._sample.setAlignment(side | Qt.AlignmentFlag.AlignAbsolute)

    def _count(self) -> None:
        self._trouble.clear()
        try:
            orthography = self.form.orthography()
        except EarmarkError:  # it is half typed; saving says what is wrong
            return
        if self._usage:
            self._counter.request(self._usage.letters, orthography)

    def _show_letters(self, letters: list[Letter]) -> None:
        self.alphabet.fill(letters)
        self._total.setText(
            f"{counted(len(letters), 'letter')}, as the model learns them. Transcripts stay as typed."
            if letters
            else "No letters yet. Transcribe or import some utterances, and their letters are counted here."
        )

    def _save(self) -> None:
        try:
            self._store(self.form.orthography(), self._script())
        except EarmarkError as error:
            self._trouble.setText(explain(error))
        else:
            self.accept()
