"""A plot with its title, what it means and a way to save it; or, while there is none, what to do."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from earmark.errors import EarmarkError
from earmark.ui.dialogs import pick_target, show_error
from earmark.ui.plots.figure import Figure
from earmark.ui.plots.plot import Plot
from earmark.ui.plots.saving import FORMATS, save_figure
from earmark.ui.widgets import Panel, button, column, heading, label, row, tooltip


class Chart(Panel):
    def __init__(self, folder: Path) -> None:
        """Saving proposes a file in `folder`."""
        super().__init__()
        self._folder = folder
        self.title = heading()
        self.plot = Plot()
        self.plot.setMinimumSize(240, 180)
        self.caption = label(role="quiet", wrap=True)
        self.advice = label(role="quiet", wrap=True)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.advice.setMargin(30)
        self.formats = QMenu(self)
        for suffix, title in FORMATS.items():
            self.formats.addAction(f"{title}…", partial(self._ask_where, suffix))
        self.save = button("Save as…", self._offer_formats, "link")
        layout = column(row(self.title, None, self.save), self.plot, self.caption, self.advice, margin=14)
        for part in (self.plot, self.advice):
            layout.setStretchFactor(part, 1)
        self.setLayout(layout)
        self.present("")

    def present(self, text: str, figure: Figure | None = None) -> None:
        """`text` explains the figure, or else says how to get one."""
        for part in (self.title, self.save, self.plot, self.caption):
            part.setVisible(figure is not None)
        self.advice.setVisible(figure is None)
        (self.caption if figure else self.advice).setText(text)
        if figure:
            self.title.setText(figure.title)
            for part in (self.title, self.caption):
                part.setToolTip(tooltip(figure.term))
            self.plot.draw(figure)

    def _offer_formats(self) -> None:
        self.formats.popup(self.save.mapToGlobal(self.save.rect().bottomLeft()))

    def _ask_where(self, suffix: str) -> None:
        if figure := self.plot.figure:
            pick_target(
                self, "Save the plot", self._folder / figure.title, suffix, partial(self._save, figure)
            )

    def _save(self, figure: Figure, target: Path) -> None:
        try:
            save_figure(figure, target)
        except EarmarkError as error:
            show_error(self, error, "The plot was not saved")
