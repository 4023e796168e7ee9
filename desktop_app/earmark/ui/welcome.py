"""The first page: start a project, go back to one, or try the demo."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from earmark.ui.theme import icon
from earmark.ui.widgets import Panel, button, column, heading, label, row, tooltip


class WelcomePage(QWidget):
    recent_chosen = Signal(object)

    def __init__(
        self, new: Callable[[], object], browse: Callable[[], object], demo: Callable[[], object]
    ) -> None:
        super().__init__()
        logo = label()
        logo.setPixmap(icon("earmark").pixmap(72, 72))
        self.new = button("New project…", new, "primary")
        self.browse = button("Open a project…", browse)
        self.demo = button("Try the demo", demo)
        self.recent = QListWidget()
        self.recent.setProperty("role", "bare")
        self.recent.setAccessibleName("Recent projects")
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.itemActivated.connect(self._chosen)
        self.recent.itemClicked.connect(self._chosen)
        self._recent_panel = Panel()
        self._recent_panel.setLayout(column(heading("Recent projects"), self.recent, margin=14))
        pitch = label(
            "Transcribe a language that no recogniser knows. Earmark picks the utterances most worth your "
            "time, learns from each batch while you keep typing, and drafts the rest.",
            wrap=True,
        )
        privacy = label("Your recordings and transcripts never leave this computer.", "quiet", wrap=True)
        drop = label("Or drop a folder of recordings here to make a project for it.", "quiet", wrap=True)
        middle = QWidget()
        middle.setFixedWidth(560)
        title = row(logo, heading("Earmark", 3), None, spacing=16)
        buttons = row(self.new, self.browse, self.demo)
        middle.setLayout(column(title, pitch, column(buttons, drop), self._recent_panel, privacy, spacing=20))
        self.setLayout(column(None, row(None, middle, None), None, margin=16))
        self.setFocusProxy(self.new)

    def show_recent(self, folders: list[Path]) -> None:
        self.recent.clear()
        for folder in folders:
            item = QListWidgetItem(f"{folder.name}   ·   {folder.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(folder))
            item.setToolTip(tooltip(str(folder)))
        self.recent.setFixedHeight(max(0, self.recent.sizeHintForRow(0)) * len(folders) + 4)
        self._recent_panel.setVisible(bool(folders))

    def _chosen(self, item: QListWidgetItem) -> None:
        self.recent_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))
