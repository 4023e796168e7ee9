"""Messages and questions. None of them runs an event loop of its own, so nothing changes under a caller."""

import platform
import traceback
from collections import deque
from collections.abc import Callable
from itertools import chain, count
from pathlib import Path

from PySide6.QtCore import QSize, QStandardPaths, Qt, qVersion
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLabel, QPlainTextEdit, QPushButton, QWidget

from earmark import __version__
from earmark.corpus.records import now
from earmark.errors import EarmarkError, explain
from earmark.ui.widgets import Part, button, column, heading, label, row

_FAULTS: deque[str] = deque(maxlen=20)  # since Earmark was started


class Dialog(QDialog):
    def __init__(self, parent: QWidget | None, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(520)

    def sizeHint(self) -> QSize:
        """Otherwise Qt makes room for the text as it would wrap in a narrower dialog."""
        return super().sizeHint().expandedTo(self.minimumSize())

    def present(self, *parts: Part, buttons: list[QPushButton], aside: QWidget | None = None) -> None:
        """The last button is the default. `aside` shares their row."""
        title = heading(self.windowTitle(), 1.25, wrap=True)
        bottom = row(aside, None, *buttons) if aside else row(None, *buttons)
        if isinstance(aside, QLabel) and aside.wordWrap():
            bottom.setStretchFactor(aside, 100)
        self.setLayout(column(title, *parts, bottom, margin=20, spacing=14))
        buttons[-1].setDefault(True)
        self.open()

    def choice(self, text: str, chosen: Callable[[], object], role: str = "") -> QPushButton:
        """A button that closes the dialog and then acts."""

        def choose() -> None:
            self.accept()
            chosen()

        return button(text, choose, role)


class MessageDialog(Dialog):
    def __init__(self, parent: QWidget | None, title: str, text: str, details: str = "") -> None:
        super().__init__(parent, title)
        self.message = label(text, wrap=True)
        self.details = QPlainTextEdit(self)
        self.details.setPlainText(details)
        self.details.setReadOnly(True)
        self.details.setAccessibleName("Details")
        self.details.setVisible(bool(details))
        copy = [button("Copy", lambda: QApplication.clipboard().setText(details))] if details else []
        self.present(self.message, self.details, buttons=[*copy, button("Close", self.accept, "primary")])


def show_error(parent: QWidget | None, error: BaseException, title: str = "That did not work") -> None:
    log_fault(error)
    if isinstance(error, EarmarkError | OSError):
        MessageDialog(parent, title, explain(error))
        return
    MessageDialog(
        parent,
        "Something went wrong in Earmark",
        "Your saved transcripts are safe. To report the fault, copy this log. It may name your files.",
        _log(),
    )


def tell_error(parent: QWidget, error: Exception, tell: Callable[[str], object]) -> None:
    """A fault in the input is told in place. Only a fault in Earmark itself gets a dialog."""
    if isinstance(error, EarmarkError | OSError):
        tell(explain(error))
    else:
        show_error(parent, error)


def log_fault(error: BaseException) -> None:
    _FAULTS.appendleft(f"{now()}\n{''.join(traceback.format_exception(error))}")


def show_log(parent: QWidget) -> None:
    text = "To report a fault, copy this log. It may name your files."
    MessageDialog(
        parent, "The log", text if _FAULTS else "Nothing has gone wrong since Earmark started.", _log()
    )


def _log() -> str:
    versions = f"Earmark {__version__}, Python {platform.python_version()}, Qt {qVersion()}"
    return "\n\n".join([f"{versions}, {platform.platform()}", *_FAULTS])


def confirm(parent: QWidget, title: str, text: str, verb: str, confirmed: Callable[[], object]) -> None:
    dialog = Dialog(parent, title)
    cancel = button("Cancel", dialog.reject, "primary")
    dialog.present(label(text, wrap=True), buttons=[dialog.choice(verb, confirmed), cancel])
    cancel.setFocus()


def pick_files(parent: QWidget, title: str, picked: Callable[[list[Path]], object]) -> None:
    dialog = _picker(parent, title, picked)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.open()


def pick_file(parent: QWidget, title: str, picked: Callable[[Path], object], kinds: str = "") -> None:
    dialog = _picker(parent, title, lambda paths: picked(paths[0]))
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    if kinds:
        dialog.setNameFilters([kinds, "All files (*)"])
    dialog.open()


def pick_folder(parent: QWidget, title: str, picked: Callable[[Path], object]) -> None:
    dialog = _picker(parent, title, lambda paths: picked(paths[0]))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def pick_target(
    parent: QWidget, title: str, proposed: Path, suffix: str, picked: Callable[[Path], object]
) -> None:
    dialog = _picker(parent, title, lambda paths: picked(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.setDirectory(str(proposed.parent))
    dialog.selectFile(proposed.name + suffix)
    dialog.open()


def free_project_folder(name: str) -> Path:
    documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
    names = chain([name], (f"{name} {number}" for number in count(2)))
    return next(documents / each for each in names if not (documents / each).exists())


def _picker(parent: QWidget, title: str, picked: Callable[[list[Path]], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: picked([Path(name) for name in dialog.selectedFiles()]))
    return dialog
