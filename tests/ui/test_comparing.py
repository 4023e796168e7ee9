from pyqtgraph import ScatterPlotItem
from PySide6.QtCore import QPoint

from earmark.loop.simulation import SimulatedPoint
from earmark.progress import Progress
from earmark.selection.strategies import DEFAULT_STRATEGY, STRATEGIES
from earmark.ui.progress import comparing
from tests.ui.user import Key, drawn


def stand_in(folder, names):
    """It trains nothing, and ends when the test lets it."""
    while not (folder / "enough").exists():
        yield Progress("Round 1 of 2", 1, 2)
    return {
        name: [SimulatedPoint(1, 500, 40, 90, 5, 9), SimulatedPoint(2, 900, 20 + at, 60, 8, 15)]
        for at, name in enumerate(names)
    }


def test_too_few_transcripts_are_explained(desk):
    desk.choose("Compare strategies")
    assert "Tick the ways" in desk.reads(desk.dialog())
    desk.push("Compare")
    desk.wait(lambda: "so far there are 0 utterances" in desk.reads(desk.dialog()))
    assert desk.dialog().start.isEnabled()


def test_a_comparison_can_be_stopped_or_left_running(desk, monkeypatch):
    monkeypatch.setattr(comparing, "compare_strategies", stand_in)
    desk.choose("Compare strategies")
    dialog = desk.dialog()
    desk.push("Compare")
    desk.wait(lambda: "Round 1 of 2" in desk.reads(dialog))
    assert not dialog.start.isEnabled()
    desk.push("Stop")
    desk.wait(dialog.start.isEnabled)

    desk.click(dialog.boxes["voting"], QPoint(8, 10))
    desk.push("Compare")
    desk.push("Close")
    desk.choose("Compare strategies")
    assert desk.dialog().meter.isVisible()
    desk.push("Close")
    (desk.view.project.folder / "enough").touch()
    desk.wait(lambda: "have been compared" in desk.reads())
    desk.push("Show", desk.view.notices)
    dialog = desk.dialog()
    plot = dialog.chart.plot
    assert list(drawn(plot)) == [STRATEGIES[name].title for name in (DEFAULT_STRATEGY, "voting", "random")]
    items = plot.getPlotItem().listDataItems()
    assert len({tuple(item.opts["pen"].dashPattern()) for item in items if item.name()}) == 3
    assert len({item.points()[0].symbol() for item in items if isinstance(item, ScatterPlotItem)}) == 3
    desk.qtbot.keyClick(dialog.measure, Key.Key_Down)
    assert drawn(plot)["At random"] == [[500, 900], [40, 22]]
