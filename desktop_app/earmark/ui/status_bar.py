"""The project in one line, and what is running."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QWidget

from earmark.progress import Progress
from earmark.recognizer.encoder_catalog import BUILT_IN_ENCODER
from earmark.ui.jobs import JobQueue
from earmark.ui.widgets import button, label, row, tooltip
from earmark.ui.wording import amount

if TYPE_CHECKING:
    from earmark.loop.insights.reading import Standing  # slow to import

_STEPS = 1000


class JobMeter(QWidget):
    stop_asked = Signal()

    def __init__(self, parent: QWidget, jobs: JobQueue, prefix: str = "") -> None:
        super().__init__(parent)
        self._jobs, self._prefix = jobs, prefix
        self._shown: object = None
        self.stage = label(role="quiet")
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setFixedWidth(110)
        self.stop = button("Stop", self.stop_asked.emit, "link")
        self.stage.setMinimumWidth(1)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.setLayout(row(self.stage, self.bar, self.stop))
        self.stop_asked.connect(jobs.stop)
        jobs.changed.connect(self._changed)
        jobs.progressed.connect(self._show)
        self.hide()
        if jobs.current:
            self._changed()

    def _changed(self) -> None:
        request = self._jobs.current
        self.setVisible(request is not None)
        if request and request is not self._shown:
            self.bar.setAccessibleName(request.title)
            self._show(Progress(request.title))
        self._shown = request

    def _show(self, progress: Progress) -> None:
        self.stage.setText(self._prefix + progress.stage)
        self.bar.setMaximum(_STEPS if progress.total else 0)
        self.bar.setValue(round(_STEPS * progress.done / progress.total) if progress.total else 0)


class StatusBar(QStatusBar):
    encoder_asked = Signal()

    def __init__(self, training: JobQueue, labelling: JobQueue, errands: JobQueue) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self.setContentsMargins(10, 0, 6, 2)
        self.setMinimumHeight(self.fontMetrics().height() + 14)
        self.summary = label()
        self.summary.setMinimumWidth(1)
        self.encoder = button("Built-in encoder (less accurate): change…", self.encoder_asked.emit, "link")
        self.training = JobMeter(self, training)
        self.labelling = JobMeter(self, labelling, "Labels: ")
        self.errands = JobMeter(self, errands)
        self.addWidget(self.summary)
        self.addWidget(self.encoder)
        self.addPermanentWidget(self.errands)
        self.addPermanentWidget(self.labelling)
        self.addPermanentWidget(self.training)
        self.clear()

    def clear(self) -> None:
        self.summary.clear()
        self.encoder.hide()

    def show_standing(self, standing: "Standing") -> None:
        status, curve, labels = standing.status, standing.curve, standing.label_set
        parts = [f"Model {status.model}" if status.model else "No model yet"]
        if curve.points:
            last = curve.current
            spread = f" ± {(last.high - last.low) / 2:.1f}" if curve.has_spread else ""
            parts.append(f"{last.error:.1f}%{spread} {'labels' if labels else 'letters'} wrong")
        what = "sounds" if labels and labels.of_sounds else "utterances"
        done = "labelled" if labels else "transcribed"
        counts = f"{status.transcribed:,} of {status.utterances:,} {what} {done}"
        minutes = f"{amount(status.transcribed_minutes)} of {amount(status.minutes)} transcribed"
        parts.append(minutes if status.minutes else counts)
        nothing = f"No {what if labels else 'recordings'} yet"
        self.summary.setText(" · ".join(parts) if status.utterances else nothing)
        self.summary.setToolTip(tooltip(counts))
        self.encoder.setVisible(standing.needs_encoder and status.encoder == BUILT_IN_ENCODER)
