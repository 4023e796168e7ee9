"""The views of progress, over stand-in models whose drafts are stored."""

import csv

import pytest
from lxml import etree
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from earmark.corpus.answers import new_answer
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, ModelRecord
from earmark.loop.predictions import Predictions
from earmark.selection.pool import EDITS, Prediction
from tests.ui.user import Key, drawn, make_project

SPEAKER = "=<b>Ngá</b> & \x07co"
TEXT = "bána tɛ kalamu obiaa"  # 20 letters
DRAFTS = {
    0.1: "x" * 80,
    0.2: "bana xx xxlamu xxxaa",
    0.4: "bana tɛ xxlamu xxxaa",
    0.8: "bana tɛ kalamu xxxxa",
}


@pytest.fixture
def learned(user, tmp_path):
    folder = make_project(tmp_path, rows=60)
    with Project(folder) as project, Predictions(project, TRANSCRIPT) as predictions:
        project.database.write("UPDATE items SET speaker = ?", SPEAKER)
        checks = project.checks.all(TRANSCRIPT)
        project.answers.add(new_answer(item, TRANSCRIPT, TEXT, How.IMPORTED, "") for item in checks)
        for number, (minutes, draft) in enumerate(DRAFTS.items(), 1):
            work = (number, 2.5 * minutes, round(1000 * minutes), 0.0)
            record = ModelRecord(f"m{number}", TRANSCRIPT, number, "", *work, "", {})
            project.models.add(record, dict.fromkeys(checks, draft))
        predictions.put("m4:", dict.fromkeys(checks, Prediction(draft, [0.6, 0.5, 0.9, 0.2])))
        user.open(folder)
        user.wait(lambda: user.view.curve.curve.points)
    return user


def open_progress(user, tab=0):
    user.choose("Progress…")
    dialog = user.dialog()
    user.wait(lambda: "Measuring" not in user.reads(dialog))
    turn_to(user, dialog, tab)
    return dialog


def turn_to(user, dialog, tab):
    user.click(dialog.tabs.tabBar(), dialog.tabs.tabBar().tabRect(tab).center())


def save(user, chart, entry, target):
    user.click(chart.save)
    user.click(chart.formats, chart.formats.actionGeometry(chart.formats.actions()[entry]).center())
    user.pick(target)


def test_the_panel_forecasts_and_leaves_a_wild_first_model_off_the_axis(learned):
    panel = learned.view.curve
    lines = drawn(panel.plot)
    assert lines["Measured"] == [[0.25, 0.5, 1, 2], [400, 40, 30, 25]]
    assert 40 < panel.plot.viewRange()[1][1] < 100
    assert f"1 more minute: about {lines['Forecast'][1][-1]:.0f}%" in learned.reads(panel)
    assert "untranscribed" not in learned.reads(panel)

    learned.qtbot.keyClick(panel.measure, Key.Key_Down)
    assert drawn(panel.plot)["Measured"][0] == [100, 200, 400, 800]
    assert "more characters: about" in learned.reads(panel)
    learned.qtbot.keyClick(panel.measure, Key.Key_Down)
    assert not panel.plot.isVisible()
    assert "Only time spent typing" in learned.reads(panel)
    assert QApplication.focusWidget() is learned.editor.box


def test_the_panel_shows_the_error_expected_in_the_pool(desk):
    project = desk.view.project
    with Predictions(project, TRANSCRIPT) as predictions:
        pool = project.items.unanswered(TRANSCRIPT)
        predictions.put("m:", {pool[0].id: Prediction("x" * 50, [1], {EDITS: 6})})
    desk.view.importer.ended.emit()
    desk.wait(lambda: "untranscribed drafts: about 12%" in desk.reads())


def test_each_view_shows_its_figures(learned):
    dialog = open_progress(learned, tab=2)
    marks = {bar.name: bar.percent for bar in dialog.marks.plot.figure.bars}
    assert marks == {"Letters, marks aside": 20, "All marks": 20, "With no mark": 0, "With acute accent": 100}
    assert not dialog.measure.isVisible()
    turn_to(learned, dialog, 3)
    assert "4 different words" in learned.reads(dialog)
    learned.qtbot.keyClick(dialog.measure, Key.Key_Down)
    assert drawn(dialog.novelty.plot)["Words"][0][-1] == 12 * len(TEXT)
    assert learned.view.curve.measure.currentText() == "By characters typed"
    turn_to(learned, dialog, 4)
    assert "AUC 0.75" in learned.reads(dialog)
    assert "calibration error 0.350" in learned.reads(dialog)
    assert drawn(dialog.calibration.plot)["Measured"][1] == [0, 100, 0, 100]
    rejection, acceptance = drawn(dialog.trade_off.plot)["Thresholds"]
    assert (rejection, acceptance) == (pytest.approx([0, 50, 100 / 3]), pytest.approx([100 / 3, 50, 0]))


def test_with_no_model_every_view_says_what_to_do(desk):
    dialog = open_progress(desk)
    for tab in range(dialog.tabs.count()):
        turn_to(desk, dialog, tab)
        text = desk.reads(dialog).lower()
        assert "finish a batch" in text or "transcribe a few" in text
        assert not dialog.curve.save.isVisible()


def test_a_plot_is_saved_three_ways_and_a_name_stays_text(learned, tmp_path):
    chart = open_progress(learned, tab=1).speakers
    for entry in range(3):
        save(learned, chart, entry, tmp_path / "plot")
    image = QImage(str(tmp_path / "plot.png"))
    assert image.pixelColor(image.width() // 2, image.height() // 6).name() == "#0f766e"  # the bar
    assert "=<b>Ngá</b> &  co" in etree.parse(tmp_path / "plot.svg").xpath("//*[local-name()='text']/text()")
    with (tmp_path / "plot.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1] == [f"'{SPEAKER}", "25.0", "240"]


def test_the_curves_table_holds_what_is_off_the_axis_and_a_bad_place_is_named(learned, tmp_path):
    chart = open_progress(learned).curve
    save(learned, chart, 2, tmp_path / "curve")
    assert "Measured,0.25,400.0,400.0,400.0,Model 1" in (tmp_path / "curve.csv").read_text("utf-8")
    save(learned, chart, 0, tmp_path / "curve.jpg")
    assert "must end in one of" in learned.reads(learned.dialog())
    assert not (tmp_path / "curve.jpg").exists()
