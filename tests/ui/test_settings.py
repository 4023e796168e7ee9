import numpy as np
import soundfile
from PySide6.QtCore import QPoint

from earmark.formats.table import write_table
from earmark.loop.settings import CHOICES, Settings, change_settings, settings_of
from earmark.ui.settings_fields import ADVANCED, BASIC
from tests.ui.user import Key, Modifier


def open_settings(user):
    user.press(Key.Key_Comma, Modifier.ControlModifier)
    dialog = user.dialog()
    user.look_at(dialog)
    user.click(dialog.advanced)
    return dialog


def tape(folder, name, seconds):
    soundfile.write(folder / f"{name}.wav", np.zeros(8000 * seconds, np.int16), 8000)
    rows = [(f"{name}.wav", at, at + 8) for at in range(0, seconds, 10)]
    write_table(folder / f"{name}.tsv", ["audio", "start", "end"], rows)
    return folder / f"{name}.tsv"


def test_the_form_offers_every_choice_there_is():
    offered = {field.name: tuple(field.choices) for field in BASIC + ADVANCED}
    assert {name: offered[name] for name in CHOICES} == CHOICES


def test_advanced_settings_are_stored_and_restored(desk):
    project = desk.view.project
    change_settings(project, decisiveness=0.001)
    fields = open_settings(desk).fields
    desk.qtbot.keyClick(fields["smoothing"], Key.Key_End)
    desk.click(fields["self_training"], QPoint(8, 10))
    for name in ("least_confidence", "forget_days"):
        desk.qtbot.keyClick(fields[name], Key.Key_PageUp)
    desk.push("Save")
    changed = {"smoothing": "add-one", "self_training": False, "forget_days": 10, "decisiveness": 0.001}
    assert settings_of(project) == Settings(
        batch_size=5, least_confidence=min(1, Settings.least_confidence + 0.5), **changed
    )

    open_settings(desk)
    desk.push("Restore defaults")
    desk.push("Save")
    assert settings_of(project) == Settings(batch_size=5)


def test_another_encoder_that_is_none_changes_nothing(desk, tmp_path):
    desk.qtbot.keyClick(open_settings(desk).encoder, Key.Key_End)
    desk.push("Save")
    desk.look_at(desk.dialog())
    desk.push("Browse")
    desk.pick(tmp_path)
    desk.push("Look it up")
    desk.wait(lambda: "The encoder was not changed" in desk.reads())
    assert str(tmp_path) in desk.reads()
    assert settings_of(desk.view.project).encoder == Settings.encoder


def test_long_recordings_are_offered_in_stretches_once_and_show_their_progress(user, tmp_path):
    user.window.open_project(tmp_path / "project", create=True, paths=[tape(tmp_path, "story", 200)])
    user.push("Not now")
    queue = user.view.desk.queue
    assert not queue.recordings.isVisible()
    user.push("Work in stretches", user.view.notices)
    assert settings_of(user.view.project).unit == "stretch"
    user.enter("wa")
    user.wait(lambda: "story\n1 of 20" in user.reads(queue))
    assert "0 of 1 recording finished" in user.reads(queue)

    user.qtbot.keyClick(open_settings(user).fields["unit"], Key.Key_Home)
    user.push("Save")
    user.wait(lambda: not queue.recordings.isVisible())
    with user.qtbot.waitSignal(user.view.importer.ended, timeout=40_000):
        user.drop(tape(tmp_path, "song", 210))
    assert "stretches" not in user.reads()
