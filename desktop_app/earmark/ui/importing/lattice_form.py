"""What lattices are read with. Only what the user changes is passed on: the rest may differ by file."""

from dataclasses import replace
from math import inf
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from earmark.errors import EarmarkError
from earmark.loop.importing.options import ImportOptions
from earmark.ui.file_field import FileField


def _number(field: QLineEdit, what: str) -> float | None:
    if not (text := field.text().strip()):
        return None
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = 0
    if not 0 < number < inf:
        field.setFocus()
        raise EarmarkError(f"The {what} must be a number above 0, and “{text}” is not.")
    return number


def _file(field: FileField, assumed: Path | None) -> Path | None:
    if field.path and not field.path.is_file():
        field.setFocus()
        raise EarmarkError(f"There is no file {field.path}.")
    return None if field.path == assumed else field.path


class LatticeForm(QWidget):
    def __init__(self, assumed: ImportOptions) -> None:
        super().__init__()
        self._assumed = assumed
        self.scale = QLineEdit(placeholderText=f"{assumed.acoustic_scale or 1:.4g}")
        self.shift = QLineEdit(
            placeholderText=f"{assumed.frame_shift or 0:g}, unless the audio shows otherwise"
        )
        self.words = FileField("The symbol table (words.txt)", "None found", path=assumed.words)
        self.segments = FileField(
            "The segments file", "None: utterances are matched to audio by id", path=assumed.segments
        )
        self.non_words = QLineEdit(" ".join(assumed.non_words or ()))
        self.non_words.setCursorPosition(0)
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setSpacing(10)
        form.addRow("&Acoustic scale", self.scale)
        form.addRow("&Frame shift, in seconds", self.shift)
        form.addRow("&words.txt", self.words)
        form.addRow("&Segments", self.segments)
        form.addRow("&Non-word symbols", self.non_words)
        form.setRowVisible(self.scale, assumed.acoustic_scale is not None)
        form.setRowVisible(self.shift, assumed.frame_shift is not None)

    def applied_to(self, options: ImportOptions) -> ImportOptions:
        non_words = tuple(self.non_words.text().split())
        return replace(
            options,
            acoustic_scale=_number(self.scale, "acoustic scale"),
            frame_shift=_number(self.shift, "frame shift"),
            words=_file(self.words, self._assumed.words),
            segments=_file(self.segments, self._assumed.segments),
            non_words=None if non_words == self._assumed.non_words else non_words,
        )
