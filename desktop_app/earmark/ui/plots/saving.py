"""A figure as a picture or a table. Pictures are for paper: light, titled, and always of one size."""

import html
from pathlib import Path

from PySide6.QtCore import QBuffer, QRect, QSize, Qt
from PySide6.QtGui import QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from earmark.atomic import atomic_path
from earmark.errors import EarmarkError
from earmark.formats.table import write_table
from earmark.ui.plots.figure import Figure
from earmark.ui.plots.plot import Plot
from earmark.ui.theme import LIGHT

FORMATS = {".png": "Picture (PNG)", ".svg": "Drawing (SVG)", ".csv": "Table (CSV)"}
_SIZE = QSize(800, 500)
_SHARPNESS = 3  # a PNG's pixels for each of the screen's


def save_figure(figure: Figure, target: Path) -> None:
    suffix = target.suffix.lower()
    if suffix not in FORMATS:
        raise EarmarkError(f"{target} was not saved: its name must end in one of {', '.join(FORMATS)}.")
    if suffix == ".csv":
        write_table(target, *figure.table())
        return
    # Through memory, because Qt's writers do not say why a disk refused them.
    buffer = QBuffer()
    if suffix == ".png":
        image = QImage(_SIZE * _SHARPNESS, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_SHARPNESS)
        _paint(figure, image, _SHARPNESS)
        image.save(buffer, "PNG")  # type: ignore[call-overload]
    else:
        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setResolution(round(QApplication.primaryScreen().logicalDotsPerInch()))
        drawing.setSize(_SIZE)
        drawing.setViewBox(QRect(0, 0, _SIZE.width(), _SIZE.height()))
        drawing.setTitle(figure.title)
        _paint(figure, drawing)
    with atomic_path(target) as partial:
        partial.write_bytes(buffer.data().data())


def _paint(figure: Figure, device: QPaintDevice, pixels: int = 1) -> None:
    plot = Plot(look=LIGHT, pixels=pixels)
    plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plot.resize(_SIZE)
    plot.getPlotItem().setContentsMargins(12, 8, 20, 12)
    plot.setTitle(html.escape(figure.title), color=LIGHT.text)
    plot.draw(figure)
    plot.show()
    for _ in range(2):  # an axis learns its width by being drawn
        plot.grab()
        plot.getPlotItem().layout.activate()
    with QPainter(device) as painter:
        area = QRect(0, 0, _SIZE.width(), _SIZE.height())
        painter.fillRect(area, LIGHT.panel)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        plot.render(painter, area, plot.viewport().rect())
    plot.hide()
    plot.deleteLater()
