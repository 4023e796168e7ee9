"""The few choices that a linguist may want to make, with the rest behind Advanced."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from earmark.loop.settings import Settings
from earmark.recognizer.encoder_catalog import encoder_spec, is_installed, known_encoders
from earmark.recognizer.encoder_spec import EncoderSpec
from earmark.ui.dialogs import Dialog
from earmark.ui.encoders import size_of
from earmark.ui.settings_fields import ADVANCED, BASIC, Fields, choice_box
from earmark.ui.widgets import Panel, button, column, label, row

OTHER_ENCODER = ""  # in place of a name: the user has one of their own in mind


def _describe(spec: EncoderSpec) -> str:
    if spec.built_in:
        return f"{spec.title} (less accurate)"
    at_hand = is_installed(spec)
    return spec.title if at_hand else f"{spec.title} ({size_of(spec)} to download)"


class SettingsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        author: str,
        settings: Settings,
        on_lattices: bool,
        save: Callable[[str, dict[str, Any]], object],
    ):
        """`save` gets the author, and the settings that were changed."""
        super().__init__(parent, "Settings")
        self._settings = settings
        basic, advanced = QFormLayout(), QFormLayout()
        basic.setSpacing(10)
        advanced.setVerticalSpacing(6)
        self.author = QLineEdit(author)
        self.author.setPlaceholderText("Stored with each transcript that you save")
        self.author.setMinimumWidth(300)
        basic.addRow("Your &name", self.author)
        self._basic = Fields(basic, BASIC, settings)
        encoders = {
            spec.name: _describe(spec) for spec in (*known_encoders(), encoder_spec(settings.encoder))
        }
        self.encoder = choice_box(encoders | {OTHER_ENCODER: "Other…"})
        self.encoder.setCurrentIndex(self.encoder.findData(settings.encoder))
        self.encoder.setSizeAdjustPolicy(self.encoder.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        basic.addRow("&Encoder", self.encoder)
        basic.addRow("", kept := label("Changing the encoder keeps all your work.", "quiet"))
        for part in (self.encoder, kept):
            basic.setRowVisible(part, not on_lattices)
        self._advanced = Fields(
            advanced, [f for f in ADVANCED if f.for_lattices in (None, on_lattices)], settings
        )
        self.fields = self._basic.widgets | self._advanced.widgets
        self.advanced = button("Advanced…", self._show_advanced, "link")
        restore = button("Restore defaults", lambda: self._advanced.show(Settings()), "link")
        self._panel = Panel()
        self._panel.setLayout(column(advanced, row(None, restore), margin=14))
        self._panel.hide()
        done = self.choice("Save", lambda: save(self.author.text().strip(), self._changes()), "primary")
        halves = row(column(basic, row(self.advanced, None), None), self._panel, spacing=24)
        self.present(halves, buttons=[button("Cancel", self.reject), done])
        self.author.setFocus()

    def _show_advanced(self) -> None:
        middle = self.geometry().center()
        self._panel.show()
        self.fields["strategy"].setFocus()
        self.advanced.hide()
        self.resize(self.sizeHint())  # adjustSize stops at two thirds of the screen
        self.move(self.pos() + middle - self.geometry().center())

    def _changes(self) -> dict[str, Any]:
        chosen = self._basic.values() | self._advanced.values() | {"encoder": self.encoder.currentData()}
        return {name: value for name, value in chosen.items() if value != getattr(self._settings, name)}
