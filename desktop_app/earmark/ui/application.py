"""Starting the window."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from earmark.ui.dialogs import MessageDialog, log_fault, show_error
from earmark.ui.preferences import Preferences
from earmark.ui.theme import apply_theme
from earmark.ui.window import MainWindow

_M_ARENA_MAX = -8


def run(project: Path | None = None, demo: bool = False) -> int:
    _share_one_heap()
    application = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(application, QApplication)
    application.setApplicationName("Earmark")
    application.setStyle("Fusion")
    preferences = Preferences()
    apply_theme(preferences.theme)
    application.styleHints().colorSchemeChanged.connect(lambda: apply_theme(preferences.theme))
    window = MainWindow(preferences)
    window.show()
    hand_over_quickly()
    if demo:
        QTimer.singleShot(0, window.open_demo)
    elif project:
        QTimer.singleShot(0, lambda: window.open_project(project))
    with errors_shown(window), collecting_on_main_thread():
        return application.exec()


@contextmanager
def errors_shown(window: QWidget) -> Iterator[None]:
    """An exception that nothing caught becomes a dialog: one at a time, since a fault may repeat."""

    def show(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            window.close()
        elif any(dialog.isVisible() for dialog in window.findChildren(MessageDialog)):
            log_fault(error)
        else:
            show_error(window, error)

    before, sys.excepthook = sys.excepthook, show
    try:
        yield
    finally:
        sys.excepthook = before


@contextmanager
def collecting_on_main_thread() -> Iterator[None]:
    """Python collects garbage on whichever thread happens to allocate, and Qt's objects crash on another.

    Searching the libraries' own objects for garbage takes a tenth of a second, so they are set aside.
    """
    modules = 0

    def collect() -> None:
        nonlocal modules
        if modules != len(sys.modules):
            modules = len(sys.modules)
            gc.freeze()
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(max(generation for generation, is_due in enumerate(due) if is_due))

    timer = QTimer(interval=1000)
    timer.timeout.connect(collect)
    timer.start()
    gc.disable()
    try:
        yield
    finally:
        timer.stop()
        gc.unfreeze()
        gc.enable()


def _share_one_heap() -> None:
    """Otherwise glibc gives each thread a heap, and every one keeps the most that it has ever held."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def hand_over_quickly() -> None:
    """The window lets go of the interpreter at every query, and a busy thread would keep it for 5 ms."""
    sys.setswitchinterval(0.0002)
