"""The learning curve: how the share of wrong letters falls as more is transcribed."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor

from earmark.loop.curve import Curve, Point
from earmark.ui.theme import colours, scaled
from earmark.ui.widgets import Panel, column, heading, label, tooltip
from earmark.ui.wording import amount
from earmark.wording import counted

_FEW_CHECKS = 10  # below this, even the interval is a rough guess
_NO_CURVE = (
    "The model learns each time you finish a batch. Once it has, and you have transcribed a check, "
    "a curve here shows how its drafts improve."
)


class CurvePlot(pg.PlotWidget):
    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName("Learning curve")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAntialiasing(True)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.showGrid(y=True, alpha=0.15)
        self._low, self._high = pg.PlotCurveItem(), pg.PlotCurveItem()
        self._band = pg.FillBetweenItem(self._low, self._high)
        self._whisker = pg.PlotCurveItem(antialias=True)  # a single point has no band
        self.line = pg.PlotCurveItem(antialias=True)
        self._dots = pg.ScatterPlotItem(size=7, pen=None, hoverable=True, tip=lambda x, y, data: data)
        for item in (self._band, self._whisker, self.line, self._dots):
            self.addItem(item)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=scaled(self.font(), 0.85), maxTickLevel=0, tickLength=0, tickTextOffset=5)
            axis.setTickDensity(1.2)

    def draw(self, points: tuple[Point, ...]) -> None:
        look = colours()
        band = QColor(look.accent)
        band.setAlpha(45)
        self.setBackground(look.panel)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(look.line)
            self.getAxis(side).setTickPen(look.quiet)
            self.getAxis(side).setTextPen(look.quiet)
        self.setLabel("bottom", "minutes transcribed", color=look.quiet)
        minutes, errors = [p.model.minutes for p in points], [p.error for p in points]
        self._low.setData(minutes, [p.low for p in points])
        self._high.setData(minutes, [p.high for p in points])
        self._band.setBrush(band)
        self._whisker.setData(minutes[-1:] * 2, [points[-1].low, points[-1].high], pen=pg.mkPen(look.accent))
        self.line.setData(minutes, errors, pen=pg.mkPen(look.accent, width=2))
        tips = [f"Model {p.model.number}: {p.error:.1f}% after {amount(p.model.minutes)}" for p in points]
        self._dots.setData(minutes, errors, data=tips, brush=look.accent)
        self.setRange(
            xRange=(0, max(minutes) * 1.08), yRange=(0, max(1, *(p.high for p in points)) * 1.1), padding=0
        )


class CurvePanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.curve = Curve()
        self.figure = heading(size=2.2)
        self.interval = label(role="quiet", wrap=True)
        self.plot = CurvePlot()
        self.basis = label(role="quiet", wrap=True)
        self.figure.setToolTip(tooltip("Character error rate (CER) of the newest model on the check items"))
        self.interval.setToolTip(tooltip("The 95% bootstrap interval, shaded in the plot"))
        self.plot.setMinimumSize(180, 160)
        self.plot.setMaximumHeight(320)
        layout = column(
            heading("Letters wrong"), self.figure, self.interval, self.plot, self.basis, margin=14
        )
        layout.setStretchFactor(self.plot, 100)
        layout.addStretch(1)
        self.setLayout(layout)
        self.show_curve(self.curve)

    def show_curve(self, curve: Curve) -> None:
        self.curve = curve
        for part in (self.figure, self.interval, self.plot):
            part.setVisible(bool(curve.points))
        skipped = f"\n\n{curve.skipped:.0f}% of the checks were skipped."
        if not curve.points:
            self.basis.setText(_NO_CURVE + (skipped if curve.skipped else ""))
            return
        last = curve.points[-1]
        self.figure.setText(f"{last.error:.1f}%")
        self.interval.setText(f"Likely between {last.low:.1f}% and {last.high:.1f}%")
        self.interval.setVisible(curve.checks > 1)  # one item resampled shows no spread
        self.plot.draw(curve.points)
        rough = " So few give only a rough figure." if curve.checks < _FEW_CHECKS else ""
        self.basis.setText(
            f"Measured on {counted(curve.checks, 'check item')}, which no model learns from.{rough}{skipped}"
        )

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.curve.points:
            self.plot.draw(self.curve.points)
