"""Beside the desk: how many letters or labels are wrong now, and what more work would bring."""

from collections.abc import Callable

from earmark.loop.curve import Curve
from earmark.loop.insights.measures import Measure
from earmark.loop.insights.reading import Standing
from earmark.ui.plots.plot import Plot
from earmark.ui.progress.measure_box import MeasureBox, MeasureChoice, outlook
from earmark.ui.progress.views import NO_CURVE, NO_LABEL_CURVE, basis, learning_curve
from earmark.ui.widgets import Panel, button, column, heading, label, row, tooltip


class CurvePanel(Panel):
    def __init__(self, measure: MeasureChoice, show_more: Callable[[], object], of_labels: bool) -> None:
        super().__init__()
        self._measure, self._of_labels = measure, of_labels
        self._standing: Standing | None = None
        self.figure = heading(size=2.2)
        self.interval = label(role="quiet", wrap=True)
        self.plot = Plot(compact=True)
        self.measure = MeasureBox(measure)
        self.forecast = label(wrap=True)
        self.pool = label(wrap=True)
        self.basis = label(NO_LABEL_CURVE if of_labels else NO_CURVE, "quiet", wrap=True)
        self.more = button("More…", show_more, "link")
        rate = "Error rate" if of_labels else "Character error rate (CER)"
        for part, term in {
            self.figure: f"{rate} of the newest model on the check items",
            self.interval: "The 95% bootstrap interval, shaded in the plot",
            self.forecast: "Dashed in the plot: a power law with a floor, fitted to the curve",
            self.pool: "Predicted CER of the untranscribed pool, from the model's own confidence",
        }.items():
            part.setToolTip(tooltip(term))
        self.plot.setMinimumSize(180, 120)
        self.plot.setMaximumHeight(300)
        parts = (self.figure, self.interval, self.plot, self.measure, self.forecast, self.pool)
        title = heading("Labels wrong" if of_labels else "Letters wrong")
        layout = column(row(title, None, self.more), *parts, self.basis, margin=14)
        layout.setStretchFactor(self.plot, 100)
        layout.addStretch(1)
        self.setLayout(layout)
        for each in parts:
            each.hide()
        measure.changed.connect(self._show)

    @property
    def curve(self) -> Curve:
        return self._standing.curve if self._standing else Curve()

    def show_standing(self, standing: Standing) -> None:
        if (
            standing.curve != self.curve
            or not self._standing
            or standing.forecasts != self._standing.forecasts
        ):
            self._standing = standing
            self._show()

    def show_pool_error(self, percent: float | None) -> None:
        self.pool.setVisible(percent is not None)
        if percent is not None:
            self.pool.setText(f"Expected in the untranscribed drafts: about {percent:.0f}%")

    def _show(self) -> None:
        if not self._standing:
            return
        curve, measure = self.curve, Measure.LABELS if self._of_labels else self._measure.current
        advice, figure = learning_curve(self._standing, measure)
        forecast = self._standing.forecasts[measure]
        self.figure.setVisible(bool(curve.points))
        self.measure.setVisible(bool(curve.points) and not self._of_labels)
        self.interval.setVisible(curve.has_spread)
        self.plot.setVisible(figure is not None)
        self.forecast.setVisible(forecast is not None)
        if curve.points:
            last = curve.current
            self.figure.setText(f"{last.error:.1f}%")
            self.interval.setText(f"Likely between {last.low:.1f}% and {last.high:.1f}%")
        if figure:
            self.plot.draw(figure)
        if forecast:
            self.forecast.setText(outlook(measure, forecast))
        skipped = f" {curve.skipped:.0f}% of the checks were skipped." if curve.skipped else ""
        self.basis.setText((basis(curve) if figure else advice) + skipped)
