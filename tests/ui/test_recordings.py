from PySide6.QtCore import QPoint

from earmark.ui.recordings.dialog import RESTRICTED, RecordingsDialog, RecordingsModel
from earmark.ui.recordings.rows import Row
from tests.ui.user import Key, Modifier, make_project


def test_moved_audio_is_located_from_its_message_and_restricted_from_the_list(user, tmp_path):
    folder = make_project(tmp_path, rows=3)
    (tmp_path / "stick").mkdir()
    for path in list(tmp_path.glob("*.*")):
        if path.suffix != ".tsv" and "call" in path.name:
            path.rename(tmp_path / "stick" / path.name)
    user.open(folder)
    user.enter("wa")
    user.type("half")
    user.press(Key.Key_R, Modifier.ControlModifier)
    dialog = user.dialog()
    user.wait(lambda: "1 missing" in user.reads(dialog))
    assert [dialog.model.index(0, column).data() for column in (2, 3)] == ["1 of 3", "Missing"]
    cell = dialog.table.visualRect(dialog.model.index(0, RESTRICTED))
    user.click(dialog.table.viewport(), QPoint(cell.left() + 10, cell.center().y()))
    assert user.view.project.recordings.restricted() == {user.item.recording}
    with user.qtbot.waitSignal(user.window.backups.ended, timeout=60_000):
        user.push("Close")

    user.push("Locate", user.editor)
    user.pick(tmp_path / "stick")
    user.wait(lambda: user.view.listening.sound)
    assert "Found 1 recording" in user.reads()
    assert not user.editor.transport.locate.isVisible()
    assert user.editor.box.text() == "half"


def test_a_long_list_is_filtered_and_restricted_without_visiting_every_row(desk, monkeypatch):
    asked, flags = [], RecordingsModel.flags
    monkeypatch.setattr(RecordingsModel, "flags", lambda model, index: asked.append(1) or flags(model, index))
    dialog = RecordingsDialog(desk.view, desk.view.project, print)
    dialog.show_rows([Row(str(n), f"Ása {n}.wav", "", n, 1, 0, False) for n in range(100_000)])
    desk.look_at(dialog)
    desk.type("A 9")
    dialog.table.setFocus()
    desk.press(Key.Key_A, Modifier.ControlModifier)
    desk.push("Restrict selected")
    dialog.grab()
    assert dialog.model.restricted == {str(n) for n in range(100_000) if str(n).startswith("9")}
    assert len(asked) < 5000
    desk.push("Close")


def test_the_list_is_a_sound_model(desk, qtmodeltester):
    model = RecordingsModel(desk.view, desk.view.project)
    model.fill([Row("a", "b.wav", "", 1, 2, 1, True), Row("b", "A.wav", "", 2, 0, 0, False)])
    qtmodeltester.check(model)
    assert [one.name for one in model.shown] == ["A.wav", "b.wav"]
