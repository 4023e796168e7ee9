"""Model > Progress for a label set: the curve, the confusions, the thresholds and the bounds."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from earmark.loop.insights.bounds import semi_supervised
from earmark.loop.insights.measures import Measure
from earmark.loop.insights.reading import LabelInsights
from earmark.ui.dialogs import Dialog, tell_error
from earmark.ui.jobs import JobQueue, Request
from earmark.ui.plots.chart import Chart
from earmark.ui.progress import label_views, views
from earmark.ui.progress.bounds import BoundsPage
from earmark.ui.progress.dialog import chart_tabs
from earmark.ui.widgets import button


class LabelProgressDialog(Dialog):
    def __init__(self, parent: QWidget, folder: Path, task: str, jobs: JobQueue) -> None:
        super().__init__(parent, "Progress")
        self._jobs = jobs
        self.curve, self.confusions, self.precision, self.false = (Chart(folder.parent) for _ in range(4))
        self.bounds = BoundsPage("labels", self._work_out)
        pages = {
            "&Learning curve": [self.curve],
            "&Confusions": [self.confusions],
            "&Thresholds": [self.precision, self.false],
        }
        self.tabs = chart_tabs(pages, self.bounds)
        show = self.bounds.show_semi_supervised
        self._request = Request(
            "Working out the bound",
            semi_supervised,
            (folder, task),
            show,
            self._failed,
            lambda: self.bounds.say(""),
        )
        self.finished.connect(lambda: jobs.withdraw(self._request))
        self.resize(960, 620)
        self.present(self.tabs, buttons=[button("Close", self.accept, "primary")])
        self.tabs.setFocus()

    def show_insights(self, insights: LabelInsights) -> None:
        self.curve.present(*views.learning_curve(insights.standing, Measure.LABELS))
        self.confusions.present(*label_views.confusions(insights))
        self.precision.present(*label_views.precision_and_recall(insights))
        self.false.present(*label_views.false_decisions(insights))
        self.bounds.show_curve(insights.standing.curve)

    def _work_out(self) -> None:
        self.bounds.say("Working it out…", working=True)
        self._jobs.overtake(self._request)

    def _failed(self, error: Exception) -> None:
        self.bounds.say("")
        tell_error(self, error, self.bounds.say)
