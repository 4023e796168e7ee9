"""Draws a figure. Series differ in line and symbol as well as in colour."""

import html
import unicodedata
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QFontMetrics

from earmark.ui.plots.figure import MOST_BARS, Bars, Figure, Lines, Matrix, Series, Style
from earmark.ui.theme import Colours, colours, scaled
from earmark.ui.widgets import tooltip
from earmark.wording import counted

_SYMBOLS = ("o", "s", "t", "d", "star", "x", "p")
_DASHES = ((), (4, 2), (1, 2), (6, 2, 1, 2), (9, 3), (4, 2, 1, 2, 1, 2), (2, 4))  # in line widths
_MOST_DOTS = 40
_FEWEST_ROWS = 6  # so that two bars are not drawn huge
_NAME_WIDTH = 220
_MATRIX_WIDTH = 720  # that its names, beside it and under it, can count on


class _Sample(pg.ItemSample):
    """Long enough to show a line's dashes, and no switch."""

    def __init__(self, pen: Any, symbol: str | None) -> None:
        super().__init__(pg.PlotDataItem())
        self._pen, self._symbol = pen, symbol
        self.setFixedWidth(44)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def boundingRect(self) -> Any:
        return self.rect()

    def paint(self, painter: Any, *_: object) -> None:
        painter.setRenderHint(painter.RenderHint.Antialiasing)
        painter.setPen(self._pen)
        painter.drawLine(0, 11, 40, 11)
        if self._symbol:
            painter.translate(20, 11)
            brush = pg.mkBrush(self._pen.color())
            pg.graphicsItems.ScatterPlotItem.drawSymbol(painter, self._symbol, 9, pg.mkPen(None), brush)

    def mouseClickEvent(self, event: Any) -> None:
        event.ignore()


class Plot(pg.PlotWidget):
    def __init__(self, compact: bool = False, look: Colours | None = None, pixels: int = 0) -> None:
        """A compact one has no legend and no label at the side. Without `look` it follows the theme.

        Pens are measured in a device's pixels, so a picture says how many `pixels` it has to the point.
        """
        super().__init__(enableMenu=False)
        self.figure: Figure | None = None
        self._compact, self._fixed_look, self._pixels = compact, look, pixels
        self._legend = pg.LegendItem(verticalSpacing=-2)
        self._legend.setParentItem(self.getViewBox())
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAntialiasing(True)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.getPlotItem().setContentsMargins(0, 8, 10, 0)
        self._small = scaled(self.font(), 0.85 if compact else 0.95)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=self._small, maxTickLevel=0, tickLength=0, tickTextOffset=5)
            axis.setTickDensity(1.2)

    @property
    def _look(self) -> Colours:
        return self._fixed_look or colours()

    def draw(self, figure: Figure) -> None:
        self.figure, look = figure, self._look
        self.getPlotItem().clear()
        self._legend.clear()
        self._legend.hide()
        self.setAccessibleName(figure.title)
        self.setBackground(look.panel)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(self._pen(look.line))
            self.getAxis(side).setTickPen(self._pen(look.quiet))
            self.getAxis(side).setTextPen(look.quiet)
        self.setLabel("bottom", html.escape(figure.x_label), color=look.quiet)
        self.showGrid(x=isinstance(figure, Bars), y=isinstance(figure, Lines), alpha=0.15)
        if isinstance(figure, Bars):
            self._draw_bars(figure)
        elif isinstance(figure, Matrix):
            self._draw_matrix(figure.readable())
        else:
            self._draw_lines(figure)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and getattr(self, "figure", None):
            self.draw(self.figure)  # type: ignore[arg-type]

    def _pen(self, ink: str, width: int = 1, dashes: tuple[int, ...] = ()) -> Any:
        return pg.mkPen(ink, width=width * (self._pixels or self.devicePixelRatioF()), dash=dashes or None)

    def _draw_lines(self, figure: Lines) -> None:
        look = self._look
        top = figure.top or 1.08 * max(1, *(y for series in figure.series for y in series.y))
        right = 1.04 * max(x for series in figure.series for x in series.x) or 1
        self.setRange(xRange=(0, right), yRange=(0, top), padding=0)
        turn = -1
        for series in figure.series:
            turn += series.style not in (Style.FORECAST, Style.GUIDE)
            self._draw_series(series, turn, top)
        for x, text in figure.marks:
            self._draw_mark(x, text, top, leftwards=x > right / 2)
        if not self._compact:
            self.setLabel("left", html.escape(figure.y_label), color=look.quiet)
            self._legend.setBrush(look.panel)
            self._legend.setOffset((12, 4) if figure.rising else (12, -8))
            self._legend.setVisible(len(figure.series) > 1)

    def _draw_mark(self, x: float, text: str, top: float, leftwards: bool) -> None:
        self.addItem(pg.PlotCurveItem([x, x], [0, top], pen=self._pen(self._look.check, dashes=(2, 3))))
        words = pg.TextItem(text, self._look.check, anchor=(int(leftwards), 0))
        words.setFont(self._small)
        words.setPos(x, top)
        self.addItem(words)

    def _draw_series(self, series: Series, turn: int, top: float) -> None:
        look = self._look
        inks = (look.accent, look.unsure, look.check, look.fault, look.text, look.quiet)
        ink, dashes = inks[turn % len(inks)], _DASHES[turn % len(_DASHES)]
        if series.style is Style.GUIDE:
            pen = self._pen(look.quiet, dashes=(3, 4))
        else:
            pen = self._pen(ink, 2, (3, 3) if series.style is Style.FORECAST else dashes)
        x, y = list(series.x), list(series.y)
        if series.low:
            wash = QColor(ink)
            wash.setAlpha(45)
            edges = [pg.PlotCurveItem(x, list(edge)) for edge in (series.low, series.high)]
            self.addItem(pg.FillBetweenItem(*edges, brush=wash))
            whisker = [series.low[-1], series.high[-1]]  # a single point has no band
            self.addItem(pg.PlotCurveItem(x[-1:] * 2, whisker, pen=self._pen(ink)))
        line = None if series.style is Style.SCATTER else pen
        self.addItem(pg.PlotCurveItem(x, y, pen=line, antialias=True, name=series.name))
        symbol = _SYMBOLS[turn % len(_SYMBOLS)] if series.style in (Style.DOTS, Style.SCATTER) else None
        if symbol:
            # A point above the axis becomes an arrow at its edge.
            dots = pg.ScatterPlotItem(
                x,
                [min(each, 0.98 * top) for each in y],
                symbol=["t1" if each > top else symbol for each in y],
                size=(7 if self._compact else 9) if len(x) <= _MOST_DOTS else 5,
                data=list(series.tips) or [""] * len(x),
                pen=None,
                brush=ink,
                hoverable=True,
                tip=lambda x, y, data: tooltip(data),
                antialias=True,
                useCache=False,  # or a saved SVG would hold bitmaps
            )
            self.addItem(dots)
        self._legend.setLabelTextColor(look.text)
        self._legend.addItem(_Sample(pen, symbol), html.escape(series.name))

    def _name_rows(self, names: list[str], margin: int = 16) -> None:
        metrics = QFontMetrics(self._small)
        names = [
            metrics.elidedText(_one_line(name), Qt.TextElideMode.ElideMiddle, _NAME_WIDTH) for name in names
        ]
        self.invertY(True)
        self.getAxis("left").setTicks([list(enumerate(names))])
        self.getAxis("left").setTextPen(self._look.text)
        self.getAxis("left").setWidth(max(map(metrics.horizontalAdvance, names)) + margin)

    def _draw_matrix(self, figure: Matrix) -> None:
        """Names too long to stand under their columns are numbered."""
        look, size = self._look, len(figure.names)
        rows = columns = [_one_line(name) for name in figure.names]
        if (size + 1) * max(map(QFontMetrics(self._small).horizontalAdvance, rows)) > _MATRIX_WIDTH:
            columns = [str(at + 1) for at in range(size)]
            rows = [f"\u2068{name}\u2069  {number}" for name, number in zip(rows, columns, strict=True)]
        self._name_rows(rows, margin=40)
        self.setLabel("left", html.escape(figure.y_label), color=look.quiet)
        self.getAxis("bottom").setTicks([list(enumerate(columns))])
        self.getAxis("bottom").setTextPen(look.text)
        most = max(1, *map(max, figure.counts))
        cells = [(x, y, count) for y, row in enumerate(figure.counts) for x, count in enumerate(row)]
        brushes = []
        for x, y, count in cells:
            brushes.append(
                wash := QColor(look.window if not count else look.accent if x == y else look.fault)
            )
            if count:
                wash.setAlphaF(0.14 + 0.36 * count / most)
                text = pg.TextItem(f"{count:,}", look.text, anchor=(0.5, 0.5))
                text.setFont(scaled(self._small, 1.5 if size <= _FEWEST_ROWS else 1))
                text.setPos(x, y)
                text.setZValue(1)
                self.addItem(text)
        xs, ys, _ = zip(*cells, strict=True)
        self.addItem(
            pg.BarGraphItem(x=xs, y=ys, width=1, height=1, brushes=brushes, pen=self._pen(look.panel, 2))
        )
        self.setRange(xRange=(-0.5, size - 0.5), yRange=(-0.5, size - 0.5), padding=0)

    def _draw_bars(self, figure: Bars) -> None:
        look, bars = self._look, figure.bars[:MOST_BARS]
        widths = [bar.percent for bar in bars]
        self._name_rows([bar.name for bar in bars])
        rows = list(range(len(bars)))
        self.addItem(pg.BarGraphItem(x0=0, y=rows, height=0.6, width=widths, brush=look.accent, pen=(0,) * 4))
        for at, bar in enumerate(bars):
            text = pg.TextItem(
                f" {bar.percent:.1f}% of {counted(bar.letters, 'letter')}", look.text, None, (0, 0.5)
            )
            text.setFont(self._small)
            text.setPos(bar.percent, at)
            self.addItem(text)
        bottom = max(len(bars), _FEWEST_ROWS) - 0.4
        self.setRange(xRange=(0, 1.4 * max(1, *widths)), yRange=(-0.6, bottom), padding=0)


def _one_line(name: str) -> str:
    """Control characters cannot be drawn, and XML forbids them."""
    return "".join(" " if unicodedata.category(each) == "Cc" else each for each in name)
