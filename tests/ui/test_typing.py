import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from earmark.corpus.records import TRANSCRIPT, How
from earmark.lattice.network import ConfusionNetwork, Slot
from earmark.loop.predictions import Predictions
from earmark.loop.typing_help import TypingHelp
from earmark.recognizer.handover import pack_frames, write_wording
from earmark.selection.pool import EDITS, Prediction
from tests.benchmarks.typist import loaded_suggester, type_out
from tests.toy_drafts import ALPHABET, FRAMES, MODEL
from tests.ui.user import Key, Modifier

CTRL = Modifier.ControlModifier
SLOTS = (
    Slot(0.1, 0.4, (("wa", 0.9), ("", 0.1))),
    Slot(0.5, 0.9, (("obia", 0.6), ("obya", 0.4))),
    Slot(1.0, 1.4, (("itsó", 0.6), ("atsó", 0.4))),
)


def draft(user, slots=SLOTS, edits=3.0, frames=False):
    """Draft the batch, and open its first utterance without playing it."""
    network, project = ConfusionNetwork(slots), user.view.project
    packed = pack_frames(FRAMES, ALPHABET) if frames else b""
    guess = Prediction(network.text, [], {EDITS: edits}, network.to_json(), frames=packed)
    with Predictions(project, TRANSCRIPT) as predictions:
        predictions.put("model", {entry.item.id: guess for entry in user.view.hand.desk.batch()})
    for half in (0, 1) * frames:
        write_wording(MODEL, half, project.cache_folder)
    user.wait(lambda: not user.editor.suggesting.help.loading)
    hand = user.view.hand
    hand.card = replace(hand.card, prediction=guess)
    hand.opened.emit(False)
    user.wait(lambda: user.view.listening.sound and not user.editor.suggesting.help.loading)
    return guess


def hear(user):
    user.press(Key.Key_Backtab, Modifier.ShiftModifier)
    user.wait(lambda: user.view.listening.heard)


def strike(user, *keys):
    for key in keys:
        if len(key) == 1:
            QApplication.sendEvent(
                user.editor.box, QKeyEvent(QKeyEvent.Type.KeyPress, 0, Modifier.NoModifier, key)
            )
        else:
            chord = QKeySequence(key)[0]
            user.press(chord.key(), chord.keyboardModifiers())


def shown(user):
    return user.editor.box.text(), user.editor.box.ghost


def click_word(user, slot, rank, button=Qt.MouseButton.LeftButton):
    lane = user.editor.network
    user.qtbot.mouseClick(lane, button, pos=lane.cell(lane.boxes()[slot], rank).center().toPoint())


def test_the_window_ends_with_the_simulated_typists_text(desk):
    guess = draft(desk, frames=True)
    used = set()
    for truth, how in [
        ("wa obia itsó", How.ACCEPTED),
        ("wa obya atsó", How.CORRECTED),
        ("ma obiama itsi", How.CORRECTED),
    ]:
        while desk.view.hand.card.check:
            strike(desk, "Ctrl+K")
        item = desk.item
        keys = type_out(loaded_suggester(TypingHelp(desk.view.project), item, guess), truth)
        hear(desk)
        strike(desk, *keys)
        assert (desk.answer(item).value, desk.answer(item).how) == (truth, how)
        used.update(keys)
    assert {"Right", "Ctrl+2", "Ctrl+Enter", "Enter", "Backspace"} <= used


def test_the_rest_follows_a_correction_and_survives_the_cache(desk):
    draft(desk, frames=True)
    strike(desk, "Right")
    assert shown(desk) == ("wa ", "obia itsó")
    strike(desk, "Down")
    assert shown(desk) == ("wa ", "obya atsó")
    strike(desk, "Up", *"oby")
    assert shown(desk) == ("wa oby", "a atsó")
    strike(desk, *"a itsó", "Left", "Ctrl+Left", "Left", "Ctrl+Shift+D")
    assert desk.editor.box.text() == "wa obya atsó"
    shutil.rmtree(desk.view.project.cache_folder)
    desk.view.hand.drafted.emit()
    strike(desk, "Ctrl+A", *"wa oby", "End")
    assert shown(desk) == ("wa obya itsó", "")


def test_a_suggestion_that_was_not_taken_is_not_saved(desk):
    draft(desk)
    item = desk.item
    strike(desk, "Enter")
    assert desk.answer(item) is None
    strike(desk, *"wa ob", "Enter")
    assert (desk.answer(item).value, desk.answer(item).how) == ("wa ob", How.TYPED)


def test_a_word_typed_once_completes_with_no_model_and_is_not_recorded_as_typed(desk):
    desk.wait(lambda: not desk.editor.suggesting.help.loading)
    desk.enter("okondzi")
    item = desk.item
    strike(desk, *"ok", "Right", "Enter")
    assert (desk.answer(item).value, desk.answer(item).how) == ("okondzi", How.CORRECTED)


def test_a_filled_draft_is_not_accepted_unheard_nor_kept_untouched(desk):
    draft(desk, edits=0.1)
    item = desk.item
    assert shown(desk) == ("wa obia itsó", "")
    strike(desk, "Enter")
    assert desk.answer(item) is None
    desk.wait(lambda: "Heard" in desk.editor.message.text())
    strike(desk, "Enter")
    assert desk.answer(item).how == How.ACCEPTED
    skipped = desk.item
    desk.choose("Never")
    strike(desk, "Ctrl+K")
    assert desk.view.project.answers.unfinished(skipped.id, TRANSCRIPT) is None
    assert desk.editor.box.text() == ""


def test_a_draft_that_cannot_be_played_needs_another_key(desk):
    draft(desk, edits=0.1)
    item = desk.item
    desk.view.project.recordings.get(item.recording).path.unlink()
    desk.view.listening.load(item, play=False)
    desk.wait(lambda: desk.view.listening.trouble)
    strike(desk, "Enter", "Enter", "Enter")
    assert desk.answer(item) is None
    strike(desk, "Ctrl+Enter")
    assert desk.answer(item).how == How.ACCEPTED


def test_the_network_edits_the_text_and_follows_its_cursor(desk, monkeypatch):
    draft(desk)
    box, lane, played = desk.editor.box, desk.editor.network, []
    monkeypatch.setattr(desk.view.listening, "play_span", lambda *span: played.append(span))
    strike(desk, "Ctrl+J")
    assert (box.text(), lane.current) == ("wa ", 1)
    click_word(desk, 2, 1)
    assert box.text() == "wa obia atsó"
    strike(desk, "Ctrl+J", "Ctrl+W")
    assert (box.textCursor().selectedText(), lane.current) == ("obia", 1)
    strike(desk, "Ctrl+2", "Home")
    assert (box.text(), lane.current) == ("wa obya atsó", 0)
    strip = desk.editor.suggesting.strip
    desk.click(strip, strip.chips()[1].center().toPoint())
    assert box.text() == "obya atsó"
    click_word(desk, 2, 1)
    assert (box.textCursor().selectedText(), lane.current) == ("atsó", 2)
    click_word(desk, 0, 0, Qt.MouseButton.RightButton)
    assert [sum(span) / 2 for span in played] == pytest.approx([0.7, 1.2, 0.25])


def test_nothing_is_suggested_in_the_middle_of_a_composition(desk):
    draft(desk)
    strike(desk, *"wa obia its")
    QApplication.sendEvent(desk.editor.box, QInputMethodEvent("´", []))
    assert (*shown(desk), desk.editor.suggesting.offer.choices) == ("wa obia its", "", ())
    done = QInputMethodEvent()
    done.setCommitString("o\u0301")
    QApplication.sendEvent(desk.editor.box, done)
    assert (*shown(desk), desk.editor.suggesting.offer.choices) == ("wa obia itso\u0301", "", ("itsó",))


def test_right_to_left_letters_beyond_the_basic_plane(desk):
    first, second, rival = "𞤢𞤣𞤤", "𞤥𞤦", "𞤧𞤨"  # Adlam
    box = desk.editor.box
    desk.editor.set_script(box.font(), True)
    draft(desk, (Slot(None, None, ((first, 0.9),)), Slot(None, None, ((second, 0.5), (rival, 0.4)))))
    strike(desk, "Left")
    assert shown(desk) == (f"{first} ", second)
    assert box.cursorRect().x() > box.width() / 2
    strike(desk, "Left", "Ctrl+J", "Ctrl+2")
    assert box.text() == f"{first} {rival}"
    assert desk.editor.network.boxes()[0].left() > desk.editor.network.boxes()[1].right()


def test_sixty_words_keep_the_cursors_slot_in_view(desk):
    draft(desk, tuple(Slot(n / 40, (n + 1) / 40, ((f"word{n}", 0.9 - 0.5 * (n == 50)),)) for n in range(60)))
    lane = desk.editor.network
    desk.wait(lambda: lane.width() > desk.window.width())
    strike(desk, "Ctrl+J")
    assert lane.current == 50
    assert lane.visibleRegion().boundingRect().contains(lane.boxes()[50].toRect())


def test_a_check_gets_no_help_from_the_model_or_the_lexicon(desk):
    desk.wait(lambda: not desk.editor.suggesting.help.loading)
    desk.enter("okondzi")
    draft(desk, edits=0.1)
    desk.click_entry([entry.check for entry in desk.view.desk.queue.model.entries].index(True))
    strike(desk, *"ok", "Right", "End", "Ctrl+1", "Ctrl+J", "Ctrl+Shift+D")
    assert (*shown(desk), desk.editor.suggesting.offer.choices) == ("ok", "", ())
