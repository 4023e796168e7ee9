"""Annotation files whose audio was not found: the user points at it."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from earmark.loop.importing.audio_index import AudioIndex
from earmark.ui.dialogs import pick_file
from earmark.ui.widgets import button, column, label, row, tooltip
from earmark.wording import counted

_AUDIO = 1


class MediaList(QWidget):
    def __init__(self, wanted: Mapping[Path, tuple[str, ...]]) -> None:
        """Each file comes with the names by which it calls its audio."""
        super().__init__()
        self.chosen: dict[Path, Path] = {}
        self._wanted = wanted
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setAccessibleName("Files without audio")
        self.table.setHeaderLabels(["File", "Its audio"])
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._lines = {
            file: QTreeWidgetItem(self.table, [file.name, f"Not found: {names[0]}" if names else "Not found"])
            for file, names in wanted.items()
        }
        self.table.setCurrentItem(next(iter(self._lines.values())))
        self.table.itemDoubleClicked.connect(self._ask)
        self.table.ensurePolished()
        rows = self.table.sizeHintForRow(0) * min(len(wanted), 3)
        self.table.setFixedHeight(rows + self.table.header().sizeHint().height() + 6)
        self._advice = label(wrap=True)
        top = row(self._advice, button("Find its audio…", self._ask))
        top.setStretch(0, 1)
        self.setLayout(column(top, self.table))
        self._advise()

    def _ask(self) -> None:
        file = list(self._lines)[self.table.currentIndex().row()]
        pick_file(self, f"The audio of {file.name}", lambda audio: self._take(file, audio))

    def _take(self, file: Path, audio: Path) -> None:
        """The others' audio is often in the same folder."""
        index = AudioIndex(None, [])
        self.chosen[file] = audio
        for other in self._wanted.keys() - self.chosen.keys():
            stems = [Path(name).stem for name in (*self._wanted[other], other.name)]
            if found := next(filter(None, (index.with_stem(stem, audio.parent) for stem in stems)), None):
                self.chosen[other] = found
        for each, found in self.chosen.items():
            self._lines[each].setText(_AUDIO, found.name)
            self._lines[each].setToolTip(_AUDIO, tooltip(str(found)))
        if left := [line for each, line in self._lines.items() if each not in self.chosen]:
            self.table.setCurrentItem(left[0])
        self._advise()

    def _advise(self) -> None:
        left = len(self._wanted) - len(self.chosen)
        self._advice.setText(
            f"{counted(left, 'file')} will be left out unless you find the audio."
            if left
            else "Every file has its audio now."
        )
