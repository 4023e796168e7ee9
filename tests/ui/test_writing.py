from itertools import product

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QStyleOptionViewItem, QTableView

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, ModelRecord
from earmark.loop.predictions import Predictions
from earmark.loop.settings import settings_of
from earmark.selection.pool import Prediction
from tests.factories import answer, transcripts
from tests.ui.user import Key, Modifier, make_project

CTRL, SHIFT = Modifier.ControlModifier, Modifier.ShiftModifier


def opened_with(user, tmp_path, *texts):
    folder = make_project(tmp_path, rows=12, batch_size=5)
    with Project(folder) as project:
        for item, text in zip(project.items.all("utterance"), texts, strict=False):
            answer(project, item.id, text)
    user.open(folder)
    return folder


def open_dialog(user, title):
    user.choose(title)
    user.look_at(dialog := user.dialog())
    return dialog


def respell(user, old, new):
    dialog = open_dialog(user, "Respell")
    user.type(old)
    user.press(Key.Key_Tab)
    user.type(new)
    user.wait(dialog.go.isEnabled)
    shown = list(dialog.changes.rows)
    user.press(Key.Key_Return)
    user.wait(lambda: not user.dialogs())
    user.look_at(user.window)
    return shown


def test_the_palette_types_by_keyboard_and_by_mouse(user, tmp_path):
    opened_with(user, tmp_path, "ɓa ɓa ŋa")
    palette, item = user.view.writing.palette, user.item
    user.wait(lambda: palette.shown[:2] == ["ɓ", "ŋ"])
    user.press(Key.Key_P, CTRL)
    user.type("n")
    user.press(Key.Key_Right)
    user.press(Key.Key_Return)
    user.type("a")
    user.press(Key.Key_P, CTRL)
    user.enter("combining acute")
    assert not palette.isVisible()
    user.choose("Keep the palette open")
    user.click(palette.keys.viewport(), palette.keys.visualItemRect(palette.keys.item(0)).center())
    assert (user.editor.text(), user.item) == ("ɲa\u0301ɓ", item)
    assert user.editor.box.hasFocus()


def test_the_orthography_page_recounts_as_it_is_changed_and_saves(user, tmp_path):
    opened_with(user, tmp_path, "ngɛ ngɛ", "bε")
    user.press(Key.Key_O, CTRL | SHIFT)
    user.look_at(page := user.dialog())
    user.type("ng, mb")
    user.wait(lambda: "Both occur" in user.reads(page))
    user.push("ε (U+03B5) as ɛ (U+025B)")
    user.wait(
        lambda: [(one.text, one.count) for one in page.alphabet.rows] == [("b", 1), ("ng", 2), ("ɛ", 3)]
    )
    user.click(page.form.merged)
    user.press(Key.Key_End)
    user.enter(" x")
    assert "“x” is not a pair" in user.reads(page)
    user.press(Key.Key_Backspace)
    family = QFontDatabase.families()[-1]
    page.family.setCurrentText(family)
    page.points.setValue(30)
    user.push("Save")
    saved = settings_of(user.view.project).orthography
    assert (saved.multigraphs, saved.merged) == (("ng", "mb"), (("ε", "ɛ"),))
    assert (user.editor.box.font().family(), user.editor.box.font().pointSize()) == (family, 30)
    assert user.view.desk.queue.view.font().family() == family


def test_saving_the_page_unchanged_changes_no_orthography(desk):
    before = settings_of(desk.view.project).orthography
    open_dialog(desk, "Orthography")
    desk.push("Save")
    assert settings_of(desk.view.project).orthography == before


def test_the_direction_follows_the_transcripts(user, tmp_path):
    opened_with(user, tmp_path, "سلام [laughs loudly]")
    option = user.editor.box.document().defaultTextOption
    user.wait(lambda: option().textDirection() == Qt.LayoutDirection.RightToLeft)
    user.press(Key.Key_A, CTRL | SHIFT)
    table = user.view.finding.table.findChild(QTableView)
    model, backwards = table.model(), set()
    user.wait(model.rowCount)
    for line, place in product(range(model.rowCount()), range(model.columnCount())):
        table.itemDelegate().initStyleOption(cell := QStyleOptionViewItem(), model.index(line, place))
        if cell.direction == Qt.LayoutDirection.RightToLeft:
            backwards.add(cell.text)
    assert backwards == {"سلام [laughs loudly]"}


def test_respelling_has_a_preview_marks_the_curve_and_is_undone_after_a_restart(user, tmp_path):
    folder = opened_with(user, tmp_path, "soko", "wa")
    project = user.view.project
    check = next(iter(project.answers.current(TRANSCRIPT)))
    project.checks.add(TRANSCRIPT, [check])
    project.models.add(ModelRecord("m", TRANSCRIPT, 1, "", 2, 1.0, 6, 0, "", {}), {check: "sogo"})
    assert respell(user, "o", "u") == [("soko", "suku")]
    assert transcripts(folder) == ["suku", "wa"]
    user.wait(lambda: user.view.curve.plot.figure and user.view.curve.plot.figure.marks)
    assert user.view.curve.figure.text() == "25.0%"
    user.press(Key.Key_W, CTRL | SHIFT)
    user.open(folder)
    open_dialog(user, "Undo the respelling")
    user.press(Key.Key_Return)
    user.wait(lambda: "Undid o → u in 1 transcript." in user.reads())
    assert transcripts(folder) == ["soko", "wa"]
    assert not user.action("Undo the respelling").isEnabled()


@pytest.mark.parametrize(("typed", "shown"), [("", "suku"), (" wo", "soko wo")])
def test_the_text_in_hand_is_respelled_unless_it_is_being_typed(user, tmp_path, typed, shown):
    opened_with(user, tmp_path, "soko")
    project = user.view.project
    (item,) = project.answers.current(TRANSCRIPT)
    with Predictions(project, TRANSCRIPT) as predictions:
        predictions.put("m", {item: Prediction("soko", [1.0])})
    user.view.hand.open_any(item)
    user.type(typed)
    respell(user, "o", "u")
    assert (user.editor.text(), user.view.hand.card.prediction) == (shown, None)
    assert QApplication.focusWidget() is user.editor.box
    user.press(Key.Key_Return)
    assert (project.answers.get(item, TRANSCRIPT).value, project.conflicts.all()) == (shown, [])
