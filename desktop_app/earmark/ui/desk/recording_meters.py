"""How far the batch's recordings have got, for those who work through stretches or whole recordings."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from earmark.corpus.records import Recording
from earmark.ui.widgets import Bar, column, label, row, tooltip
from earmark.wording import counted

_MOST = 3
_NAME_WIDTH = 130


class _Meter(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._name, self._count = label(), label(role="quiet")
        self._bar = Bar()
        self.setLayout(column(row(self._name, None, self._count), self._bar, spacing=2))

    def fill(self, recording: Recording, done: int, total: int) -> None:
        name = recording.path.stem
        self._name.setText(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH))
        self._count.setText(f"{done:,} of {total:,}")
        self._bar.setAccessibleName(name)
        self._bar.fill(done, total)
        self.setToolTip(tooltip(f"{recording.path}\n{done:,} of {counted(total, 'utterance')} done"))


class RecordingMeters(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._meters = [_Meter() for _ in range(_MOST)]
        self._finished = label(role="quiet", wrap=True)
        self.setLayout(column(*self._meters, self._finished, margin=6))
        self.hide()

    def fill(self, progress: Sequence[tuple[Recording, int, int]], wanted: Sequence[str | None]) -> None:
        """The first few of the `wanted` recordings get a meter, unless they are a single utterance."""
        self.setVisible(bool(progress))
        long = {recording.id: (recording, done, total) for recording, done, total in progress if total > 1}
        shown = [long[name] for name in dict.fromkeys(wanted) if name in long]
        for at, meter in enumerate(self._meters):
            meter.setVisible(at < len(shown))
            if at < len(shown):
                meter.fill(*shown[at])
        finished = sum(done == total for _, done, total in progress)
        self._finished.setText(f"{finished:,} of {counted(len(progress), 'recording')} finished")
