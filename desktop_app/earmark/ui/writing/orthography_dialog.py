"""The orthography page: the alphabet as a model would learn it, beside the settings that shape it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QComboBox, QFormLayout, QSpinBox, QWidget

from earmark.corpus.orthography import Orthography
from earmark.errors import EarmarkError, explain
from earmark.loop.alphabet import Letter, Usage, visible
from earmark.loop.lexicon.readings import check_values
from earmark.ui.dialogs import Dialog
from earmark.ui.jobs import Latest
from earmark.ui.widgets import button, column, heading, label, row, tooltip
from earmark.ui.writing.alphabet_table import AlphabetTable
from earmark.ui.writing.orthography_form import OrthographyForm
from earmark.ui.writing.palette import FieldPalette
from earmark.ui.writing.script import DIRECTIONS, Script
from earmark.wording import counted

_SIZES = (8, 72)
_CHECK = (
    "Check the values: they are the letters' own readings in the IPA. "
    "A pair that writes one sound, such as ng or sh, needs to be listed as a multigraph."
)
_NAMED = 20  # letters without a value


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
        self.alphabet = AlphabetTable(orthography)
        self.alphabet.changed.connect(self._check_values)
        self._blanks = label(role="quiet", wrap=True)
        self._total = label("Counting…", "quiet", wrap=True)
        self.form = OrthographyForm(orthography)
        self._trouble = label(role="fault", wrap=True)
        self._palette = FieldPalette([*self.form.fields, self.alphabet], (), script.font())
        self._sample = label()
        self._sample.setMinimumWidth(1)
        self._counter = Latest(self)
        self._counter.ready.connect(self._show_letters)
        self.finished.connect(self._counter.close)
        self.form.changed.connect(self._count)
        fill = button("Fill blank IPA values", self._fill_values, "link")
        fill.setToolTip(tooltip("With what each letter means in the IPA itself, for you to check"))
        left = column(row(heading("Alphabet"), None, fill), self.alphabet, self._blanks, self._total)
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
        both.setStretch(0, 5)
        both.setStretch(1, 5)
        self.resize(1080, 640)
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
        if letters != self.alphabet.rows:  # or a value that is being typed would be lost
            self.alphabet.finish_editing()
            self.alphabet.fill(letters)
        self._name_blanks()
        self._total.setText(
            f"{counted(len(letters), 'letter')}, as the model learns them. Transcripts stay as typed."
            if letters
            else "No letters yet. Transcribe or import some utterances, and their letters are counted here."
        )

    def _fill_values(self) -> None:
        self.alphabet.finish_editing()
        self.alphabet.fill_blanks()
        self._name_blanks(_CHECK)

    def _name_blanks(self, first: str = "") -> None:
        """Only once there are values: most projects need none."""
        blanks = list(map(visible, self.alphabet.blanks())) if first or self.alphabet.values else []
        named = " ".join(blanks[:_NAMED]) + " …" * (len(blanks) > _NAMED)
        self._blanks.setText(f"{first} {f'No value yet: {named}' if blanks else ''}".strip())
        self._blanks.setVisible(bool(self._blanks.text()))

    def _check_values(self) -> None:
        self._name_blanks()
        self._trouble.clear()
        try:
            check_values(self.alphabet.values)
        except EarmarkError as error:
            self._trouble.setText(explain(error))

    def _save(self) -> None:
        self.alphabet.finish_editing()
        try:
            check_values(values := self.alphabet.values)
            self._store(replace(self.form.orthography(), ipa=tuple(values.items())), self._script())
        except EarmarkError as error:
            self._trouble.setText(explain(error))
        else:
            self.accept()
