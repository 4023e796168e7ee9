"""The orthography's settings, as fields."""

import unicodedata
from functools import partial
from itertools import permutations

import regex
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from earmark.corpus.orthography import Orthography
from earmark.errors import EarmarkError
from earmark.loop.alphabet import Usage, code_points, names, visible, without_circles
from earmark.ui.widgets import button, label, row, tooltip

_SUGGESTED = 2  # at a time


def _listed(text: str) -> tuple[str, ...]:
    """Parted by spaces, with or without commas. A space inside brackets parts nothing."""
    entries = regex.findall(r"\[[^\]]*\]|[^\s,;]+", unicodedata.normalize("NFC", without_circles(text)))
    return tuple(dict.fromkeys(entries))


def _characters(text: str) -> str:
    return without_circles("".join(dict.fromkeys("".join(unicodedata.normalize("NFC", text).split()))))


def _pairs(text: str) -> tuple[tuple[str, str], ...]:
    pairs: dict[str, str] = {}
    for entry in regex.sub(r"\s*(?:->|[=→>])\s*", "=", text).split():
        this, _, that = without_circles(entry.rstrip(",;")).partition("=")
        if not this or not that or "=" in that:
            raise EarmarkError(f"“{entry}” is not a pair of look-alikes. Write them as in ε=ɛ.")
        if pairs.setdefault(this, that) != that:
            raise EarmarkError(f"{this} cannot be read both as {pairs[this]} and as {that}.")
    for (this, that), (other, _) in permutations(pairs.items(), 2):
        if that == other:
            raise EarmarkError(f"{this} is read as {that}, which is itself read as {pairs[that]}. Keep one.")
    return tuple(pairs.items())


class OrthographyForm(QWidget):
    changed = Signal()

    def __init__(self, orthography: Orthography) -> None:
        super().__init__()
        self._usage: Usage | None = None
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.fields: list[QLineEdit] = []
        self.multigraphs = self._field(
            "&Multigraphs", " ".join(orthography.multigraphs), "Letters of several characters: ng mb kp"
        )
        self.ignored = self._field(
            "&Ignore", " ".join(map(visible, orthography.ignored)), "Characters or marks not to learn: - ◌́"
        )
        self.punctuation = self._field(
            "&Punctuation", " ".join(orthography.punctuation), "Ignored at the edges of words"
        )
        self.gaps = self._field(
            "&Untranscribed", " ".join(orthography.gap_marks), "Marks for speech that you left out: [unclear]"
        )
        merged = " ".join(f"{visible(this)}={visible(that)}" for this, that in orthography.merged)
        self.merged = self._field("&Look-alikes", merged, "Read the first as the second: ε=ɛ")
        self._found = label("Both occur. Read", "quiet")
        self._suggested: list[tuple[str, str]] = []
        self._offers = [button("", partial(self._merge, at), "link") for at in range(_SUGGESTED)]
        self._form.addRow(row(self._found, *self._offers, None, spacing=2))
        self.case = self._switch("&Capitals are the same letters as small ones", orthography.fold_case)
        self.notes = self._switch(
            "Keep &notes such as [laughs], but do not learn them", orthography.bracketed_notes
        )
        self._suggest()

    def orthography(self) -> Orthography:
        return Orthography(
            _listed(self.multigraphs.text()),
            _characters(self.punctuation.text()),
            _characters(self.ignored.text()),
            self.case.isChecked(),
            _pairs(self.merged.text()),
            _listed(self.gaps.text()),
            self.notes.isChecked(),
        )

    def show_usage(self, usage: Usage) -> None:
        self._usage = usage
        self._suggest()

    def _field(self, title: str, text: str, hint: str) -> QLineEdit:
        field = QLineEdit(text, placeholderText=hint)
        field.setAccessibleName(title.replace("&", ""))
        field.setToolTip(tooltip(hint))
        field.setCursorPosition(0)
        field.textChanged.connect(self.changed)
        field.textChanged.connect(self._suggest)
        self._form.addRow(title, field)
        self.fields.append(field)
        return field

    def _switch(self, title: str, on: bool) -> QCheckBox:
        box = QCheckBox(title)
        box.setChecked(on)
        box.toggled.connect(self.changed)
        self._form.addRow(box)
        return box

    def _suggest(self) -> None:
        usage, typed = self._usage, self.merged.text()
        self._suggested = [pair for pair in (usage.look_alikes() if usage else []) if pair[0] not in typed]
        self._found.setVisible(bool(self._suggested))
        for at, offer in enumerate(self._offers):
            offer.setVisible(at < len(self._suggested))
            if usage and at < len(self._suggested):
                pair = self._suggested[at]
                offer.setText(" as ".join(f"{visible(each)} ({code_points(each)})" for each in pair))
                lines = (f"{visible(each)}  {names(each)}: {usage.characters[each]:,}" for each in pair)
                offer.setToolTip(tooltip("\n".join(lines)))

    def _merge(self, at: int) -> None:
        this, that = self._suggested[at]
        self.merged.setText(f"{self.merged.text()} {visible(this)}={visible(that)}".strip())
