import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from earmark.ui.application import collecting_on_main_thread
from earmark.ui.preferences import Preferences
from earmark.ui.theme import apply_theme
from earmark.ui.window import MainWindow
from tests.sound_device import null_device
from tests.ui.user import User, make_project, use_sound_device


def pytest_itemcollected(item):
    # The offscreen platform says this whenever a window's minimum size changes, or a menu opens.
    lacking = "This plugin does not support (propagateSizeHints|raise|grabbing the keyboard)"
    item.add_marker(pytest.mark.qt_log_ignore(lacking))


@pytest.fixture(autouse=True)
def _own_surroundings(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    use_sound_device(monkeypatch, null_device(tmp_path))


@pytest.fixture
def user(qtbot):
    apply_theme("light")
    window = MainWindow(Preferences())
    window.show()
    with collecting_on_main_thread():
        yield User(qtbot, window)
        window.shell.errands.abandon()
        assert window.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def desk(user, tmp_path):
    """A user at a small project whose encoder is not installed, so that no training starts."""
    user.open(make_project(tmp_path, rows=12, batch_size=5))
    return user
