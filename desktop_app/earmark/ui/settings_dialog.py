"""The few choices that a linguist may want to make, with the rest behind Advanced."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from earmark.loop.settings import Settings
from earmark.recognizer.encoder_catalog import EncoderSpec, is_installed, known_encoders
from earmark.selection.strategies import STRATEGIES
from earmark.ui.dialogs import Dialog
from earmark.ui.encoders import size_of
from earmark.ui.widgets import button, label, row, tooltip

_LARGEST_BATCH = 500
_RECOGNIZERS = {
    "auto": "Imported lattices if most utterances have them",
    "own": "Earmark's own model",
    "lattices": "Imported lattices",
}
_PIVOTS = {"best": "The best path", "longest": "The longest path", "random": "A random path"}


def _describe(spec: EncoderSpec) -> str:
    if not spec.download_bytes:
        return f"{spec.title} (less accurate)"
    return spec.title if is_installed(spec) else f"{spec.title} (needs a download of {size_of(spec)})"


def _choices(titles: dict[str, str], current: str) -> QComboBox:
    box = QComboBox()
    for name, title in titles.items():
        box.addItem(title, name)
    box.setCurrentIndex(max(0, box.findData(current)))
    return box


class SettingsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        author: str,
        settings: Settings,
        on_lattices: bool,
        save: Callable[[str, Settings], object],
    ):
        super().__init__(parent, "Settings")
        self._settings = settings
        self.author = QLineEdit(author)
        self.author.setPlaceholderText("Stored with each transcript that you save")
        self.author.setMinimumWidth(340)
        self.batch_size = QSpinBox()
        self.batch_size.setRange(1, max(_LARGEST_BATCH, settings.batch_size))
        self.batch_size.setValue(settings.batch_size)
        self.batch_size.setToolTip(tooltip("The model learns again after each batch"))
        self.encoder = _choices({spec.name: _describe(spec) for spec in known_encoders()}, settings.encoder)
        self.strategy = _choices(
            {name: choice.title for name, choice in STRATEGIES.items()}, settings.strategy
        )
        self.recognizer = _choices(_RECOGNIZERS, settings.recognizer)
        self.pivot = _choices(_PIVOTS, settings.pivot)
        self.use_times = QCheckBox("Align words by their &times")
        self.use_times.setChecked(settings.use_times)
        self._hidden = [
            self.strategy,
            self.recognizer,
            *([self.pivot, self.use_times] if on_lattices else []),
        ]
        self.advanced = button("Advanced…", self._show_advanced, "link")
        self._form = QFormLayout()
        self._form.setSpacing(10)
        self._form.addRow("Your &name", self.author)
        self._form.addRow("Utterances in a &batch", self.batch_size)
        self._form.addRow("&Encoder", self.encoder)
        self._form.addRow("", kept := label("Changing the encoder keeps all your work.", "quiet"))
        self._form.addRow("&Choose utterances by", self.strategy)
        self._form.addRow("&Drafts come from", self.recognizer)
        self._form.addRow("Lattices' &pivot", self.pivot)
        self._form.addRow("", self.use_times)
        for field in (self.strategy, self.recognizer, self.pivot, self.use_times):
            self._form.setRowVisible(field, False)
        for part in (self.encoder, kept):
            self._form.setRowVisible(part, not on_lattices)
        done = self.choice("Save", lambda: save(self.author.text().strip(), self._chosen()), "primary")
        self.present(self._form, row(self.advanced, None), buttons=[button("Cancel", self.reject), done])
        self.author.setFocus()

    def _show_advanced(self) -> None:
        for field in self._hidden:
            self._form.setRowVisible(field, True)
        self.strategy.setFocus()
        self.advanced.hide()
        self.adjustSize()

    def _chosen(self) -> Settings:
        return replace(
            self._settings,
            batch_size=self.batch_size.value(),
            encoder=self.encoder.currentData(),
            strategy=self.strategy.currentData(),
            recognizer=self.recognizer.currentData(),
            pivot=self.pivot.currentData(),
            use_times=self.use_times.isChecked(),
        )
