"""Label sets at the desk, short of any training."""

from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from earmark.corpus.records import TRANSCRIPT, How
from earmark.loop.labels.guesses import predictions
from earmark.loop.predictions import Predictions
from earmark.selection.pool import Prediction
from earmark.ui.training import Trainer
from tests.ui.test_fitting_in import CTRL, SHIFT, nameless
from tests.ui.user import Key, Modifier


@pytest.fixture(autouse=True)
def _no_training(monkeypatch):
    monkeypatch.setattr(Trainer, "can_train", False)


def labels(user, page):
    return [one.value for one in user.view.project.answers.current(page.task).values()]


def test_without_a_set_there_is_one_more_menu_entry(desk):
    (menu,) = [one.menu() for one in desk.window.menuBar().actions() if one.iconText() == "Labels"]
    assert [one.iconText() for one in menu.actions() if one.isVisible() and one.text()] == ["New label set"]
    assert not desk.view.labelling.tabs.isVisible()


def test_each_page_keeps_its_typing_and_has_its_own_keys(desk):
    desk.type("half a wor")
    item, page = desk.item, desk.make_set("Q&A <b>", "<i>yes</i>, no")
    assert desk.view.labelling.tabs.tabText(1) == "Q&&A <b>"
    assert desk.view.project.answers.unfinished(item.id, TRANSCRIPT)[0] == "half a wor"
    commands = desk.window.shell.menus.commands()
    assert max(Counter(each for one in commands for each in (one.name, *one.usual)).values()) == 1
    assert not nameless(page)
    desk.press(Key.Key_M, CTRL)  # it merges on the other page
    desk.press(Key.Key_K, CTRL)
    assert [one.how for one in desk.view.project.answers.current(page.task).values()] == [How.SKIPPED]
    desk.type("ye")
    desk.press(Key.Key_PageDown, CTRL)
    desk.enter("d")
    assert desk.answer(item).value == "half a word"
    desk.press(Key.Key_PageUp, CTRL)
    desk.enter("s")
    desk.press(Key.Key_Down)
    desk.view.importer.ended.emit()
    desk.press(Key.Key_Return)
    assert labels(desk, page)[1:] == ["<i>yes</i>"] * 2
    folder = desk.view.project.folder
    desk.press(Key.Key_W, CTRL | SHIFT)
    desk.window.open_project(folder)
    assert desk.view.labelling.task == page.task


def test_a_slip_makes_no_class_and_a_held_key_one_label(desk):
    page = desk.make_set("Act", "ask\ntell")
    first, sets = page.hand.card.item, desk.view.project.label_sets
    desk.press(Key.Key_Return)
    desk.enter("greet")
    assert (labels(desk, page), sets.get(page.task).classes) == ([], ("ask", "tell"))
    desk.press(Key.Key_N, CTRL | SHIFT)
    desk.push("Add and save")
    desk.press(Key.Key_2)
    held = QKeyEvent(QEvent.Type.KeyPress, Key.Key_2, Modifier.NoModifier, "2", True)
    QApplication.sendEvent(QApplication.focusWidget(), held)
    assert (labels(desk, page), page.editor.picker.keys["3"]) == (["greet", "tell"], "greet")
    for _ in range(2):
        desk.press(Key.Key_Z, CTRL)
    assert (labels(desk, page), page.hand.card.item) == ([], first)
    desk.press(Key.Key_Z, CTRL | SHIFT)
    assert (labels(desk, page), page.editor.picker.saved) == (["greet"], "greet")


def test_the_draft_of_a_transcript_check_is_never_shown(desk):
    project, page = desk.view.project, desk.make_set("Act", "ask")
    check, other = project.checks.all(TRANSCRIPT)[0], project.items.unanswered(TRANSCRIPT)[0].id
    with Predictions(project, TRANSCRIPT) as predictions:
        predictions.put("m", {item: Prediction("machine words", [1, 1], {}) for item in (check, other)})
    page.hand.open_any(other)
    assert "machine words\nThe model's draft" in desk.reads(page)
    page.hand.open_any(check)
    assert "machine words" not in desk.reads(page)


def test_enter_takes_the_first_guess_under_its_new_name(desk):
    page, project = desk.make_set("Act", "ask, tell"), desk.view.project
    item = project.items.unanswered(page.task)[0]
    with Predictions(project, page.task) as stored:
        stored.put("m", predictions([item], ["ask", "tell"], np.array([[0.3, 0.7]]), np.array([0.5, 0.5])))
    page.hand.open_any(item.id)
    desk.choose("Edit this label set")
    desk.push("Rename or merge")
    name = desk.dialog().name
    assert name.contentsRect().height() >= name.sizeHint().height() - 2  # it is not padded twice
    desk.push("Cancel")
    desk.dialog().known.table.setCurrentItem(desk.dialog().known.table.topLevelItem(1))
    desk.push("Rename or merge")
    desk.dialog().name.setText("state")
    desk.push("Change")
    desk.push("Save")
    assert page.editor.picker.guesses == {"state": 0.7, "ask": 0.3}
    desk.press(Key.Key_Return)
    assert labels(desk, page) == ["state"]


def test_a_sets_tab_has_the_orthography_and_the_lexicon(desk):
    desk.make_set("Act", "ask")
    titles = {one.action.iconText() for one in desk.window.shell.menus.commands()}
    assert {"Orthography and font", "Lexicon and variants", "Respell"} - titles == {"Respell"}
    desk.choose("Lexicon and variants")
    item = desk.view.project.items.unanswered(TRANSCRIPT)[-1]
    desk.dialog().found.opened.emit(item.id)
    assert (desk.view.labelling.task, desk.item) == (TRANSCRIPT, item)


def test_classes_are_merged_and_dropped_on_save_and_a_removed_set_comes_back(desk):
    page, sets = desk.make_set("Act", "ask, query, spare"), desk.view.project.label_sets
    desk.type("12")
    for ending in ("Cancel", "Save"):
        desk.choose("Edit this label set")
        dialog = desk.dialog()
        assert not nameless(dialog)
        assert not dialog.known.drop.isEnabled()
        desk.push("Rename or merge")
        desk.dialog().name.setText("Query")
        desk.push("Change")
        dialog.known.table.setCurrentItem(dialog.known.table.topLevelItem(1))
        desk.push("Drop")
        desk.push("Advanced")
        strategy = dialog.recipes[page.task].fields.widgets["strategy"]
        strategy.setCurrentIndex(strategy.findData("random"))
        assert labels(desk, page) == ["ask", "query"]
        desk.push(ending)
    assert "Saving moves 1 label from “ask” to “query”." in desk.reads(desk.dialog())
    assert labels(desk, page) == ["ask", "query"]
    desk.push("Merge and save")
    assert page.editor.picker.keys == {"2": "query"}
    assert (labels(desk, page), page.editor.picker.shown) == (["query", "query"], ["query"])
    assert sets.get(page.task).choices == {"strategy": "random"}
    desk.choose("New label set")
    desk.dialog().name.setText("act")
    desk.push("Create")
    assert "already a label set called Act" in desk.reads(desk.dialog())
    desk.push("Cancel")
    desk.choose("Edit this label set")
    desk.push("Remove this set")
    desk.push("Remove")
    assert (sets.all(), desk.editor.box.hasFocus()) == ([], True)
    assert labels(desk, desk.make_set("Act", "")) == ["query", "query"]
