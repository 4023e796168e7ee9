import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QLabel

from earmark.corpus.records import TRANSCRIPT, How
from earmark.lattice.network import ConfusionNetwork, Slot
from earmark.loop.predictions import Predictions
from earmark.selection.pool import Prediction
from tests.ui.user import Key, Modifier

CTRL, ALT = Modifier.ControlModifier, Modifier.AltModifier


def draft_everything(user):
    slots = (Slot(0.1, 0.5, (("wa", 0.9), ("", 0.1))), Slot(1.0, 1.5, (("obia", 0.6), ("obya", 0.4))))
    guess = Prediction("wa obia", [0.9, 0.6], detail=ConfusionNetwork(slots).to_json())
    with Predictions(user.view.project, TRANSCRIPT) as predictions:
        predictions.put("model", {entry.item.id: guess for entry in user.view.hand.desk.batch()})


@pytest.mark.parametrize(
    ("key", "modifier"), [(Key.Key_Return, Modifier.NoModifier), (Key.Key_Enter, Modifier.KeypadModifier)]
)
def test_enter_saves_and_opens_the_next(desk, key, modifier):
    first, second = (entry.item for entry in desk.view.desk.queue.model.entries[:2])
    desk.type("wa obia")
    desk.press(key, modifier)
    assert (desk.answer(first).value, desk.answer(first).how) == ("wa obia", How.TYPED)
    assert desk.item == second
    assert "1 of 5 done" in desk.reads()
    desk.press(Key.Key_Z, CTRL)
    assert (desk.item, desk.answer(first)) == (first, None)


def test_text_is_stored_as_typed_and_on_one_line(desk):
    item, composed = desk.item, QInputMethodEvent()
    composed.setCommitString("itsωώ\u00a0a\u0301")
    QApplication.sendEvent(desk.editor.box, composed)
    desk.press(Key.Key_Return, Modifier.ShiftModifier)
    QApplication.clipboard().setText(" b\r\nc")
    desk.press(Key.Key_V, CTRL)
    desk.press(Key.Key_Return)
    assert desk.answer(item).value == "itsωώ\u00a0a\u0301 b c"


def test_enter_on_an_empty_box_neither_stores_nor_loses(desk):
    item = desk.item
    desk.enter("  ")
    assert (desk.item, desk.answer(item)) == (item, None)
    desk.enter("wa")
    desk.press(Key.Key_Up, ALT)
    desk.press(Key.Key_A, CTRL)
    desk.press(Key.Key_Delete)
    desk.press(Key.Key_Return)
    assert (desk.item, desk.answer(item).value) == (item, "wa")
    desk.press(Key.Key_Down, ALT)
    desk.press(Key.Key_Up, ALT)
    assert desk.editor.box.text() == "wa"
    desk.choose("Withdraw")
    assert desk.answer(item) is None


def test_half_typed_text_is_kept_while_typing_on_leaving_and_on_closing(desk):
    item, project = desk.item, desk.view.project
    desk.type("ha")
    desk.wait(lambda: project.answers.unfinished(item.id, TRANSCRIPT) == ("ha", ""))
    desk.type("lf")
    desk.click_entry(2)
    assert desk.editor.box.text() == ""
    desk.click_entry(0)
    desk.type(" more")
    desk.press(Key.Key_W, CTRL | Modifier.ShiftModifier)
    desk.open(project.folder)
    assert (desk.item, desk.editor.box.text(), desk.answer(item)) == (item, "half more", None)


def test_a_failed_save_keeps_the_text_and_says_why(desk):
    item, database = desk.item, desk.view.project.database
    database.rows("PRAGMA query_only = ON")
    desk.enter("precious")
    desk.click_entry(2)
    assert (desk.item, desk.editor.box.text()) == (item, "precious")
    assert "read-only" in desk.editor.message.text()
    assert not desk.window.close()
    desk.push("Cancel")
    database.rows("PRAGMA query_only = OFF")
    desk.press(Key.Key_Return)
    assert desk.answer(item).value == "precious"


def test_a_skip_keeps_what_was_typed(desk):
    item = desk.item
    desk.type("maybe")
    desk.click(desk.editor.skip)
    assert desk.answer(item).how == How.SKIPPED
    desk.press(Key.Key_Up, ALT)
    desk.enter(" so")
    assert desk.answer(item).value == "maybe so"


def test_the_draft_enters_the_box_only_when_asked_and_is_recorded_as_such(desk):
    draft_everything(desk)
    desk.click_entry(0)
    first = desk.item
    assert desk.editor.box.text() == ""
    desk.press(Key.Key_D, CTRL)
    desk.wait(lambda: desk.view.listening.heard)
    desk.press(Key.Key_Return)
    second = desk.item
    desk.type("mine")
    desk.click(desk.editor.take)
    desk.press(Key.Key_Z, CTRL)
    assert desk.editor.box.text() == "mine"
    desk.press(Key.Key_D, CTRL)
    desk.click_entry(0)
    desk.click_entry(1)
    desk.wait(lambda: desk.view.listening.heard)
    desk.enter("a")
    third = desk.item
    desk.enter("wa obia")
    stored = [(desk.answer(item).value, desk.answer(item).how) for item in (first, second, third)]
    assert stored == [("wa obia", How.ACCEPTED), ("wa obiaa", How.CORRECTED), ("wa obia", How.TYPED)]


def test_a_check_shows_no_help_and_says_why(desk):
    draft_everything(desk)
    desk.click_entry(0)
    assert len(desk.editor.network.slots) == 2
    desk.click_entry([entry.check for entry in desk.view.desk.queue.model.entries].index(True))
    desk.press(Key.Key_D, CTRL)
    assert (desk.editor.network.slots, desk.editor.box.text()) == ((), "")
    assert "check" in desk.editor.network.note


def test_a_slip_in_the_last_batch_can_be_fixed_from_the_keyboard_or_the_list(desk):
    queue = desk.view.desk.queue
    items = [entry.item for entry in queue.model.entries]
    for _ in items:
        desk.enter("slip")
    fresh = desk.item
    assert queue.title.text() == "Batch 2"
    desk.press(Key.Key_Up, ALT)
    desk.enter("s")
    assert (desk.answer(items[-1]).value, desk.item) == ("slips", fresh)
    desk.click(queue.earlier)
    desk.press(Key.Key_F6)
    desk.press(Key.Key_Home)
    desk.press(Key.Key_Down)
    desk.press(Key.Key_Return)
    desk.enter("per")
    assert (desk.answer(items[1]).value, desk.item) == ("slipper", fresh)


def test_the_last_utterance_leads_to_a_page_that_says_so(desk):
    for _ in range(12):
        last = desk.item
        desk.enter("wa")
    assert "Nothing is left" in desk.reads()
    desk.press(Key.Key_Up, ALT)
    assert (desk.item, desk.editor.box.text()) == (last, "wa")


def test_users_text_is_never_markup(desk, qtmodeltester):
    desk.enter("<b>wa</b> &amp;")
    model = desk.view.desk.queue.model
    qtmodeltester.check(model)
    tip = model.index(0).data(Qt.ItemDataRole.ToolTipRole)
    assert "<b>wa</b> &amp;" in QTextDocumentFragment.fromHtml(tip).toPlainText()
    assert {label.textFormat() for label in desk.window.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
