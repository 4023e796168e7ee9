"""Choosing a speaker, and looking through an utterance's history."""

from collections.abc import Callable, Sequence
from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from earmark.corpus.records import FLAG, TRANSCRIPT, Answer, How
from earmark.loop.editing.history import Version
from earmark.ui.dialogs import Dialog
from earmark.ui.widgets import button, label, tooltip
from earmark.ui.wording import clock


class SpeakerDialog(Dialog):
    def __init__(
        self, parent: QWidget, speaker: str, known: Sequence[str], chosen: Callable[[str], object]
    ) -> None:
        super().__init__(parent, "Who is speaking?")
        self.name = QComboBox(editable=True)
        self.name.setAccessibleName("Speaker")
        self.name.setCompleter(None)  # type: ignore[arg-type]  # it would turn a new "Ana" into "Anatole"
        self.name.addItems(list(known))
        self.name.setCurrentText(speaker)
        accept = self.choice("Set the speaker", lambda: chosen(self.name.currentText()), "primary")
        hint = label("Type a name, or choose one with the up and down arrows.", "quiet")
        self.present(self.name, hint, buttons=[button("Cancel", self.reject), accept])
        self.name.setFocus()
        if field := self.name.lineEdit():
            field.selectAll()


class HistoryDialog(Dialog):
    def __init__(
        self, parent: QWidget, versions: Sequence[Version], chosen: Callable[[Answer], object]
    ) -> None:
        super().__init__(parent, "History of this utterance")
        self._versions = versions
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setAllColumnsShowFocus(True)
        self.table.setAccessibleName("History, newest first")
        self.table.setHeaderLabels(["Text", "What", "Who", "When", "Stretch"])
        for version in versions:
            line = QTreeWidgetItem(self.table, _cells(version))
            line.setToolTip(0, tooltip(version.answer.value))
        header = self.table.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.restore = self.choice("Restore this text", lambda: chosen(self._chosen()), "primary")
        self.table.currentItemChanged.connect(self._offer)
        self.table.itemDoubleClicked.connect(self.restore.click)
        self.table.setCurrentIndex(self.table.model().index(0, 0))
        self.resize(900, 400)
        hint = label("Restoring loses nothing: the text that it replaces stays in this list.", "quiet")
        self.present(self.table, hint, buttons=[button("Close", self.reject), self.restore])
        self.table.setFocus()

    def _chosen(self) -> Answer:
        return self._versions[self.table.currentIndex().row()].answer

    def _offer(self) -> None:
        self.restore.setEnabled(self._chosen().given and self._chosen().task != FLAG)


def _cells(version: Version) -> list[str]:
    answer, item = version.answer, version.item
    text = " ".join(answer.value.split())
    if answer.task == FLAG:
        text, what = "", "Flagged" if answer.given else "Flag removed"
    elif answer.how == How.CLEARED:
        what = f"{answer.task.capitalize()} withdrawn"
    else:
        what = (answer.how if answer.task == TRANSCRIPT else answer.task).capitalize()
    when = datetime.fromisoformat(answer.time).astimezone().strftime("%Y-%m-%d %H:%M")
    stretch = f"{clock(item.start, 1)} to {clock(item.end, 1)}  {item.speaker}" if item.recording else ""
    return [text, what, answer.author, when, stretch.strip()]
