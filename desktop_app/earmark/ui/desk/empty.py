"""What the desk says when there is nothing to work on."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from earmark.loop.encoder_need import has_speech_to_transcribe
from earmark.ui.desk.hand import Hand
from earmark.ui.importing.importer import Importer
from earmark.ui.widgets import Panel, button, column, heading, label, row


class EmptyPanel(Panel):
    def __init__(self, *buttons: QPushButton) -> None:
        super().__init__()
        self.title = heading(size=1.7)
        self._advice = label(role="quiet", wrap=True)
        for text in (self.title, self._advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = self.title, self._advice, row(None, *buttons, None)
        self.setLayout(column(None, *parts, None, margin=40, spacing=16))
        self.setFocusProxy(buttons[0])

    def say(self, title: str, advice: str) -> None:
        self.title.setText(title)
        self._advice.setText(advice)


class EmptyDesk(EmptyPanel):
    def __init__(self, hand: Hand, importer: Importer) -> None:
        super().__init__(
            folder := button("Import a folder…", importer.ask_for_folder, "primary"),
            files := button("Import files…", importer.ask_for_files),
        )
        self._hand, self.folder, self.files = hand, folder, files
        hand.opened.connect(self._advise)

    def _advise(self) -> None:
        if self._hand.card:
            return
        if not has_speech_to_transcribe(self._hand.desk.project):
            self.say(
                "There is no speech to transcribe",
                "Drop recordings here. To sort what you have into classes, choose Labels ▸ New label set.",
            )
        elif self._hand.desk.project.items.newest():
            self.say(
                "Nothing is left to transcribe",
                "Take your work away with Project ▸ Export, or drop more recordings here.\n"
                "To go over what is done, open All or Review at the bottom left.",
            )
        else:
            self.say(
                "Drop your recordings here",
                "Audio or video files, ELAN and Praat files, tables, lattices, or whole folders.\n"
                "Your files stay where they are and are never changed.",
            )
