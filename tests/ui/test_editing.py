import subprocess
import sys

import pytest
from PySide6.QtWidgets import QApplication

from earmark.corpus.records import FLAG, NOTE, TRANSCRIPT, TRANSLATION, How
from tests.ui.user import Key, Modifier, make_project

CTRL = Modifier.ControlModifier
SHIFT = CTRL | Modifier.ShiftModifier
CONTROL = Modifier.MetaModifier if sys.platform == "darwin" else CTRL

TYPIST = """
import sys
from pathlib import Path
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from earmark.ui.preferences import Preferences
from earmark.ui.theme import apply_theme
from earmark.ui.window import MainWindow

application = QApplication([])
apply_theme("light")
window = MainWindow(Preferences())
window.show()
QTest.qWaitForWindowActive(window)
window.open_project(Path(sys.argv[1]))
view = window.view
QTest.keyClicks(view.editor.box, "half typed")
QTest.keyClick(view.editor.box, Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
QTest.keyClicks(application.focusWidget(), "half a note")
kept = lambda: view.project.answers.unfinished(view.hand.card.item.id, "note") == ("half a note", "")
watch = QTimer(interval=20, timeout=lambda: kept() and print("kept", flush=True))
watch.start()
QTimer.singleShot(30_000, application.quit)
application.exec()
"""


@pytest.fixture
def desk(desk):
    """At an utterance that is no check, whose neighbours are no checks either."""
    desk.view.project.database.write("DELETE FROM checks")
    return desk


def value(user, task, item=None):
    answer = user.view.project.answers.get((item or user.item).id, task)
    return answer and answer.value


def batch(user):
    return [(entry.item.start, entry.item.end) for entry in user.view.desk.queue.model.entries]


def point_at(user, seconds):
    user.wait(lambda: user.view.listening.sound)
    user.view.listening.step(seconds - user.view.listening.position)


def test_split_and_merge_keep_the_text_and_the_place_in_the_batch(desk):
    whole, before = desk.item, batch(desk)
    desk.editor.box.insertPlainText("𞤀𞤣 ")
    desk.type("obia")
    desk.press(Key.Key_B, CTRL)
    assert "put the playhead inside" in desk.reads()
    for _ in "obia":
        desk.press(Key.Key_Left)
    point_at(desk, 0.5)
    desk.press(Key.Key_B, CTRL)
    at = round(whole.start + 0.5, 3)
    assert batch(desk) == [(whole.start, at), (at, whole.end), *before[1:]]
    assert desk.editor.text() == "𞤀𞤣"
    desk.press(Key.Key_Down, Modifier.AltModifier)
    assert desk.editor.text() == "obia"
    desk.press(Key.Key_M, SHIFT)
    assert (batch(desk), desk.editor.text()) == (before, "𞤀𞤣 obia")
    desk.press(Key.Key_Z, CTRL)
    assert desk.editor.text() == "obia"
    desk.press(Key.Key_Z, CTRL)
    assert (desk.item.id, batch(desk)) == (whole.id, before)
    desk.press(Key.Key_Y, CTRL)
    desk.press(Key.Key_M, CONTROL)
    assert (batch(desk), desk.editor.text()) == (before, "𞤀𞤣 obia")


def test_undo_takes_typing_first_and_then_the_saved_answer(desk):
    first = desk.item
    desk.enter("one")
    desk.type("two")
    desk.press(Key.Key_Z, CTRL)
    assert (desk.editor.text(), desk.answer(first).value) == ("", "one")
    desk.press(Key.Key_Z, CTRL)
    assert (desk.item, desk.editor.text(), desk.answer(first)) == (first, "one", None)
    assert "Undid your last save: it is not saved now" in desk.reads()
    desk.press(Key.Key_Z, CTRL)
    assert "nothing to undo" in desk.reads()
    desk.press(Key.Key_Z, SHIFT)
    assert desk.answer(first).value == "one"


def test_an_answer_taken_back_across_batches_comes_up_again_and_stays_corrected(desk):
    for text in "abcd":
        desk.enter(text)
    last, hand = desk.item, desk.view.hand
    hand.submit("obia", "obi")
    desk.press(Key.Key_Z, CTRL)
    assert (hand.number, hand.desk.next_item(), desk.editor.text()) == (2, last.id, "obia")
    desk.press(Key.Key_Return)
    assert desk.answer(last).how == How.CORRECTED


def test_a_draft_restored_from_before_a_split_is_not_recorded_as_typed(desk):
    whole, hand = desk.item, desk.view.hand
    hand.submit("wa obia", "wa obia")
    hand.open_any(whole.id)
    accepted = desk.answer(whole)
    point_at(desk, 0.5)
    desk.press(Key.Key_Home)
    desk.press(Key.Key_B, CTRL)
    part = desk.item
    desk.press(Key.Key_H, CONTROL)
    desk.look_at(desk.dialog())
    desk.press(Key.Key_Return)
    desk.look_at(desk.window)
    assert desk.editor.text() == accepted.value
    desk.enter(" mo")
    assert desk.answer(part).how == How.CORRECTED


def test_enter_is_one_commit(desk):
    desk.type("one")
    statements = []
    desk.view.project.database._connection.set_trace_callback(statements.append)
    desk.press(Key.Key_Return)
    assert statements.count("COMMIT") == 1


def test_boundaries_a_missed_utterance_and_the_speaker(desk):
    old, listening = desk.item, desk.view.listening
    desk.type("half")
    listening.drag_bound(1, old.seconds - 0.2)
    listening.drop_bound()
    assert (desk.item.end, desk.editor.text()) == (pytest.approx(old.end - 0.2, abs=1e-3), "half")
    point_at(desk, 0.25)
    desk.press(Key.Key_Home, Modifier.AltModifier)
    assert desk.item.start == pytest.approx(old.start + 0.25, abs=1e-3)
    assert "Moved the boundary" in desk.reads()
    desk.press(Key.Key_G, CTRL)
    assert "Moved the boundary" not in desk.reads()  # Undo would now take back the flag
    desk.press(Key.Key_Z, CTRL)
    desk.press(Key.Key_S, SHIFT)
    desk.look_at(desk.dialog())
    desk.enter("Mama <b>")
    desk.look_at(desk.window)
    assert (desk.item.speaker, desk.editor.text()) == ("Mama <b>", "half")
    desk.press(Key.Key_U, CTRL)
    assert "First drag" in desk.reads()
    listening.select((-0.25, 0.0))
    desk.press(Key.Key_U, CTRL)
    assert (
        batch(desk)[1]
        == (desk.item.start, desk.item.end)
        == pytest.approx((old.start, old.start + 0.25), abs=1e-3)
    )
    for _ in range(4):
        desk.press(Key.Key_Z, CTRL)
    assert (desk.item.id, desk.editor.text(), len(batch(desk))) == (old.id, "half", 5)


def test_a_note_a_translation_a_flag_and_a_reason_for_skipping(desk):
    first = desk.item
    desk.press(Key.Key_E, CTRL)
    desk.enter("a <b>loan")
    desk.press(Key.Key_G, CTRL)
    assert "Flagged for review" in desk.reads()
    desk.press(Key.Key_Z, CTRL)
    assert (value(desk, FLAG), value(desk, NOTE)) == (None, "a <b>loan")
    desk.press(Key.Key_Y, CTRL)
    desk.type("half")
    desk.press(Key.Key_T, SHIFT)
    desk.type("he came")
    desk.press(Key.Key_K, SHIFT)
    desk.qtbot.keyClick(QApplication.activePopupWidget(), Key.Key_L)
    saved = [value(desk, task, first) for task in (TRANSCRIPT, NOTE, TRANSLATION, FLAG)]
    assert saved == ["other language", "a <b>loan", "he came", "yes"]
    assert desk.answer(first).how == How.SKIPPED
    assert not desk.view.editing.remarks.isVisible()
    assert desk.editor.box.hasFocus()
    desk.press(Key.Key_Z, CTRL)
    assert (desk.item, desk.answer(first), desk.editor.text()) == (first, None, "half")


def test_an_earlier_text_is_restored_from_the_history(desk):
    first = desk.item
    for text in ("one", " two"):
        desk.enter(text)
        desk.view.hand.open_any(first.id)
    desk.press(Key.Key_H, CONTROL)
    desk.look_at(desk.dialog())
    desk.press(Key.Key_Down)
    desk.press(Key.Key_Return)
    desk.look_at(desk.window)
    assert desk.answer(first).value == desk.editor.text() == "one"
    desk.press(Key.Key_Z, CTRL)
    assert desk.answer(first).value == desk.editor.text() == "one two"


def test_half_typed_text_survives_a_kill(user, tmp_path):
    folder = make_project(tmp_path, rows=6)
    with subprocess.Popen(
        [sys.executable, "-c", TYPIST, folder], stdout=subprocess.PIPE, text=True
    ) as typist:
        said = typist.stdout.readline()
        typist.kill()
    assert said == "kept\n"
    user.open(folder)
    assert (user.editor.text(), user.view.editing.remarks.fields[NOTE].text()) == (
        "half typed",
        "half a note",
    )
