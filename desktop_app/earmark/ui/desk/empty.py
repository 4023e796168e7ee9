"""What the desk says when there is nothing to transcribe."""

from PySide6.QtCore import Qt

from earmark.ui.desk.hand import Hand
from earmark.ui.importing.importer import Importer
from earmark.ui.widgets import Panel, button, column, heading, label, row


class EmptyDesk(Panel):
    def __init__(self, hand: Hand, importer: Importer) -> None:
        super().__init__()
        self._hand = hand
        self.title = heading(size=1.7)
        self._advice = label(role="quiet", wrap=True)
        self.folder = button("Import a folder…", importer.ask_for_folder, "primary")
        self.files = button("Import files…", importer.ask_for_files)
        for text in (self.title, self._advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(None, self.folder, self.files, None)
        self.setLayout(column(None, self.title, self._advice, buttons, None, margin=40, spacing=16))
        self.setFocusProxy(self.folder)
        hand.opened.connect(self._advise)

    def _advise(self) -> None:
        if self._hand.card:
            return
        if self._hand.desk.project.items.newest():
            self.title.setText("Nothing is left to transcribe")
            self._advice.setText(
                "Take your work away with Project ▸ Export, or drop more recordings here.\n"
                "To go over what is done, open All or Review at the bottom left."
            )
        else:
            self.title.setText("Drop your recordings here")
            self._advice.setText(
                "Audio or video files, ELAN and Praat files, tables, lattices, or whole folders.\n"
                "Your files stay where they are and are never changed."
            )
