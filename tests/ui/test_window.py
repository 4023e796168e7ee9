import subprocess
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from earmark.loop.settings import settings_of
from earmark.recognizer.encoder_catalog import BUILT_IN_ENCODER, DEFAULT_ENCODER
from earmark.ui.application import errors_shown
from earmark.ui.preferences import Preferences
from earmark.ui.theme import DARK, LIGHT, colours
from tests.ui.user import Key, Modifier, make_project, make_table


def test_from_a_new_project_to_an_exported_table(user, tmp_path):
    user.click(user.window.welcome.new)
    user.pick(tmp_path / "Mboshi 1.0")
    assert "183 MB" in user.reads(user.dialog())
    user.push("Not now")
    assert "Drop your recordings" in user.reads()

    (tmp_path / "bare").mkdir()
    user.click(user.view.empty.folder)
    user.pick(tmp_path / "bare")
    user.wait(lambda: "bare holds no file" in user.reads())

    bad = [tmp_path / f"bad{number}.wav" for number in range(3)]
    for path in bad:
        path.write_bytes(b"no sound")
    table = make_table(tmp_path, rows=3)
    table.write_text(table.read_text().replace("\ttext\t", "\tremark\t"))
    user.drop(table, *bad)
    user.wait(lambda: "Added 3 utterances" in user.reads())
    assert "bad0.wav" in user.reads()
    user.push("Show all 3", user.view.notices)
    assert all(path.name in user.dialog().details.toPlainText() for path in bad)
    user.push("Close")

    user.enter("typed here")

    user.choose("Table of transcripts")
    user.push("Choose where")
    user.pick(tmp_path / "out")
    user.wait(lambda: "Wrote" in user.reads())
    assert "typed here" in (tmp_path / "out.tsv").read_text("utf-8-sig")
    assert user.view.project.folder.name == "Mboshi 1.0"


def test_a_recent_project_opens_and_a_wrong_folder_changes_nothing(desk, tmp_path):
    folder = desk.view.project.folder
    desk.press(Key.Key_W, Modifier.ControlModifier | Modifier.ShiftModifier)
    recent = desk.window.welcome.recent
    desk.click(recent.viewport(), recent.visualItemRect(recent.item(0)).center())
    desk.press(Key.Key_O, Modifier.ControlModifier)
    desk.pick(tmp_path)
    assert "is not an Earmark project" in desk.reads(desk.dialog())
    desk.push("Close")
    item = desk.item
    desk.enter("the keys work once, not twice")
    assert desk.view.project.folder == folder
    assert desk.answer(item).value == "the keys work once, not twice"


def test_without_a_network_the_other_ways_to_an_encoder_remain(desk, tmp_path):
    item = desk.item
    desk.enter("kept")
    desk.push("Get the encoder", desk.view.notices)
    assert not desk.window.shell.errands.busy
    desk.push("Download 183 MB")
    desk.wait(lambda: "connect to the internet" in desk.reads())

    desk.push("Get the encoder", desk.view.notices)
    desk.push("Take from a folder")
    desk.pick(tmp_path)
    desk.wait(lambda: "holds neither" in desk.reads())
    assert settings_of(desk.view.project).encoder == DEFAULT_ENCODER

    desk.push("Get the encoder", desk.view.notices)
    desk.push("Use the built-in")
    assert desk.window.shell.training.busy
    desk.wait(desk.window.shell.status_bar.encoder.isVisible)
    desk.click(desk.window.shell.status_bar.encoder)
    desk.push("Not now")
    assert settings_of(desk.view.project).encoder == BUILT_IN_ENCODER
    assert desk.answer(item).value == "kept"


def test_settings_take_effect_at_once(desk):
    item = desk.item
    desk.press(Key.Key_Comma, Modifier.ControlModifier)
    dialog = desk.dialog()
    desk.look_at(dialog)
    desk.type("A, B")
    desk.press(Key.Key_Tab)
    desk.press(Key.Key_Tab)
    desk.type("8")
    assert not dialog.fields["strategy"].isVisible()
    desk.click(dialog.advanced)
    desk.press(Key.Key_End)
    strategy = dialog.fields["strategy"].currentData()
    desk.push("Save")
    assert (desk.item, len(desk.view.desk.queue.model.entries)) == (item, 8)
    assert settings_of(desk.view.project).strategy == strategy
    desk.enter("wa")
    assert desk.answer(item).author == Preferences().author == "A, B"


def test_the_theme_changes_and_is_remembered(desk):
    assert colours() is LIGHT
    desk.choose("Dark")
    assert (colours(), Preferences().theme) == (DARK, "dark")
    assert desk.editor.grab().toImage().pixelColor(8, 100).name() == DARK.panel


def test_an_unexpected_exception_shows_a_log_to_copy(user):
    with errors_shown(user.window):
        QTimer.singleShot(0, lambda: 1 / 0)
        user.push("Copy")
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    user.push("Close")


_RUN = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from earmark.ui.application import run
from earmark.ui.window import MainWindow

def loaded(*names):
    print([name for name in names if name in sys.modules])

def look():
    (window,) = [each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow)]
    if not window.view:
        loaded("torch", "numba", "scipy", "pyqtgraph")
        window.open_project(Path(sys.argv[1]))
    elif window.view.listening.sound and not (
        window.shell.training.busy or window.view.editor.suggesting.help.loading
    ):
        loaded("torch")
        timer.stop()
        window.close()

application = QApplication([])
timer = QTimer(interval=50, timeout=look)
timer.start()
sys.exit(run())
"""


def test_the_window_starts_light_and_never_imports_torch(tmp_path):
    folder = make_project(tmp_path, rows=3, encoder=BUILT_IN_ENCODER)
    ran = subprocess.run([sys.executable, "-c", _RUN, folder], capture_output=True, text=True, timeout=120)
    assert (ran.returncode, ran.stdout.split()) == (0, ["[]", "[]"]), ran.stderr
