"""Model > Progress: the curve at full size, where the errors are, and how far to trust the confidences."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QTabWidget, QWidget

from earmark.loop.insights.reading import Insights
from earmark.ui.dialogs import Dialog
from earmark.ui.plots.chart import Chart
from earmark.ui.progress import views
from earmark.ui.progress.bounds import BoundsPage
from earmark.ui.progress.measure_box import MeasureBox, MeasureChoice
from earmark.ui.widgets import button, row


def chart_tabs(pages: Mapping[str, Sequence[Chart]], bounds: BoundsPage) -> QTabWidget:
    tabs = QTabWidget()
    for title, shown in pages.items():
        page = QWidget()
        page.setLayout(layout := row(*shown))
        for chart in shown:
            layout.setStretchFactor(chart, 1)
            chart.present("Measuring…")
        tabs.addTab(page, title)
    tabs.addTab(bounds, "&Advanced")
    return tabs


class ProgressDialog(Dialog):
    def __init__(self, parent: QWidget, folder: Path, measure: MeasureChoice) -> None:
        """Plots are saved beside the project's `folder`, unless the user says otherwise."""
        super().__init__(parent, "Progress")
        self._measure = measure
        self._insights: Insights | None = None
        charts = [Chart(folder.parent) for _ in range(6)]
        self.curve, self.speakers, self.marks, self.novelty, self.trade_off, self.calibration = charts
        self.bounds = BoundsPage("letters")
        pages = {
            "&Learning curve": [self.curve],
            "&Speakers": [self.speakers],
            "&Tone marks": [self.marks],
            "&New words": [self.novelty],
            "&Confidence": [self.trade_off, self.calibration],
        }
        self.tabs = chart_tabs(pages, self.bounds)
        self.measure = MeasureBox(measure)
        self.tabs.currentChanged.connect(self._offer_measure)
        measure.changed.connect(self._show)
        self.resize(960, 620)
        self.present(self.tabs, buttons=[button("Close", self.accept, "primary")], aside=self.measure)
        self.tabs.setFocus()

    def show_insights(self, insights: Insights) -> None:
        self._insights = insights
        self.bounds.show_curve(insights.standing.curve)
        self._show()

    def _offer_measure(self) -> None:
        self.measure.setVisible(self.tabs.currentWidget() in (self.curve.parent(), self.novelty.parent()))

    def _show(self) -> None:
        if insights := self._insights:
            self.curve.present(*views.learning_curve(insights.standing, self._measure.current))
            self.speakers.present(*views.speakers(insights))
            self.marks.present(*views.marks(insights))
            self.novelty.present(*views.novelty(insights, self._measure.current))
            self.trade_off.present(*views.trade_off(insights))
            self.calibration.present(*views.calibration(insights))
