"""Model > Compare strategies. The comparison goes on, and is kept, when its dialog is closed."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from earmark.errors import EarmarkError, explain
from earmark.loop.comparison import compare_strategies
from earmark.loop.insights.measures import Measure
from earmark.loop.simulation import SimulatedPoint
from earmark.selection.strategies import DEFAULT_STRATEGY, STRATEGIES
from earmark.ui.dialogs import Dialog
from earmark.ui.jobs import Request
from earmark.ui.notices import Notices
from earmark.ui.plots.chart import Chart
from earmark.ui.progress import views
from earmark.ui.progress.measure_box import WORDING
from earmark.ui.shell import Shell
from earmark.ui.status_bar import JobMeter
from earmark.ui.widgets import button, column, label, row, tooltip

_WHAT = (
    "Earmark replays your own transcripts in the order that each strategy would have asked for them, and "
    "trains as it goes. That takes a while and changes nothing: you can close this and keep typing."
)


class Comparer(QObject):
    changed = Signal()

    def __init__(self, page: QWidget, folder: Path, shell: Shell, notices: Notices) -> None:
        super().__init__(page)
        self.folder = folder
        self.errands = shell.errands
        self.names = [DEFAULT_STRATEGY, "random"]
        self.curves: dict[str, list[SimulatedPoint]] = {}
        self.trouble = ""
        self._page = page
        self._notices = notices
        self._request: Request | None = None
        self.errands.changed.connect(self.changed)
        shell.menus.add(self, "progress", "&Compare strategies…", self._open)

    @property
    def running(self) -> bool:
        return self._request is not None and self.errands.holds(self._request)

    def start(self, names: list[str]) -> None:
        self.names, self.trouble = names, ""
        self._notices.withdraw("comparison")
        self._request = Request(
            "Comparing strategies", compare_strategies, (self.folder, names), self._done, self._failed
        )
        self.errands.submit(self._request)
        self.changed.emit()

    def _open(self) -> None:
        self._notices.withdraw("comparison")
        CompareDialog(self._page, self)

    def _watched(self) -> bool:
        return any(dialog.isVisible() for dialog in self._page.findChildren(CompareDialog))

    def _done(self, curves: dict[str, list[SimulatedPoint]]) -> None:
        self.curves = curves
        if not self._watched():
            self._notices.post("comparison", "The strategies have been compared.", {"Show": self._open})

    def _failed(self, error: Exception) -> None:
        if self._watched() and isinstance(error, EarmarkError):
            self.trouble = explain(error)
        else:
            self._notices.fault("comparison", "The strategies were not compared.", error)


class CompareDialog(Dialog):
    def __init__(self, parent: QWidget, comparer: Comparer) -> None:
        super().__init__(parent, "Compare strategies")
        self._comparer = comparer
        self.boxes = {name: QCheckBox(choice.title) for name, choice in STRATEGIES.items()}
        self.start = button("Compare", lambda: comparer.start(self._ticked()), "primary")
        self.meter = JobMeter(self, comparer.errands)
        self.trouble = label(role="fault", wrap=True)
        self.chart = Chart(comparer.folder.parent)
        self.measure = QComboBox()
        self.measure.setAccessibleName("Measure the work")
        self.measure.addItems([WORDING[each].choice for each in (Measure.AUDIO, Measure.CHARACTERS)])
        self.measure.activated.connect(self._show)
        for name, box in self.boxes.items():
            box.setChecked(name in comparer.names)
            box.setToolTip(tooltip(f"The selection strategy called {name}"))
            box.toggled.connect(self._show)
        middle = row(column(*self.boxes.values(), self.trouble, None, self.measure), self.chart, spacing=16)
        middle.setStretchFactor(self.chart, 1)
        comparer.changed.connect(self._show)
        self.resize(960, 620)
        buttons = [button("Close", self.accept), self.start]
        self.present(label(_WHAT, "quiet", wrap=True), middle, buttons=buttons, aside=self.meter)
        self._show()

    def _ticked(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]

    def _show(self) -> None:
        comparer = self._comparer
        self.start.setEnabled(bool(self._ticked()) and not comparer.running)
        self.trouble.setText(comparer.trouble)
        self.measure.setVisible(bool(comparer.curves))
        if comparer.running and not comparer.curves:
            self.chart.present("The curves appear here when every strategy has had its turn.")
        else:
            self.chart.present(*views.comparison(comparer.curves, self.measure.currentIndex() == 1))
