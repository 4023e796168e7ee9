"""A person at the window, with a keyboard and a mouse, and small projects cut from the demo."""

import shutil
import sys

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLabel, QLineEdit, QMenu, QPushButton

from earmark.audio.output import OUTPUT
from earmark.bundled import RESOURCES
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.formats.table import read_table
from earmark.loop.importing.run import ImportOptions, import_paths
from earmark.loop.settings import change_settings
from earmark.progress import finish

Key, Modifier = Qt.Key, Qt.KeyboardModifier
PATIENCE = 120_000  # milliseconds, for a worker on a busy machine


def make_table(folder, rows):
    lines = (RESOURCES / "demo" / "calls.tsv").read_text("utf-8").splitlines()[: rows + 1]
    for name in {line.split("\t")[0] for line in lines[1:]}:
        shutil.copyfile(RESOURCES / "demo" / name, folder / name)
    (folder / "calls.tsv").write_text("\n".join(lines), "utf-8")
    return folder / "calls.tsv"


def make_project(folder, rows, **settings):
    finish(import_paths(folder / "project", [make_table(folder, rows)], ImportOptions(audio_only=True)))
    with Project(folder / "project") as project:
        change_settings(project, **settings)
    return folder / "project"


def drawn(plot):
    """The lines on the screen by name, each as its x and its y."""
    lines = [item for item in plot.getPlotItem().listDataItems() if item.name()]
    return {line.name(): [values.tolist() for values in line.getData()] for line in lines}


def use_sound_device(monkeypatch, environment):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    if "sounddevice" in sys.modules:
        OUTPUT.rescan()


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.look_at(window)

    @property
    def view(self):
        return self.window.view

    @property
    def editor(self):
        return self.view.editor

    @property
    def item(self):
        return self.view.hand.card.item

    def answer(self, item):
        with Project(self.view.project.folder) as project:  # what is on disk
            return project.answers.get(item.id, TRANSCRIPT)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def wait_for_training(self):
        self.wait(lambda: not self.window.shell.training.busy)

    def look_at(self, window):
        """There is no window manager to hand the focus back when a dialog closes."""
        window.activateWindow()
        self.wait(lambda: QApplication.activeWindow() is window)

    def open(self, folder):
        self.window.open_project(folder)
        self.wait(lambda: self.view.listening.sound or self.view.listening.trouble)

    def press(self, key, modifier=Modifier.NoModifier):
        self.qtbot.keyClick(QApplication.focusWidget(), key, modifier)

    def type(self, text):
        self.qtbot.keyClicks(QApplication.focusWidget(), text)

    def enter(self, text):
        self.type(text)
        self.press(Key.Key_Return)

    def transcribe(self, count):
        script = {
            (r.audio.name, r.start): r.text for r in read_table(self.view.project.folder.parent / "calls.tsv")
        }
        for _ in range(count):
            self.press(Key.Key_A, Modifier.ControlModifier)
            self.enter(
                script[self.view.project.recordings.get(self.item.recording).path.name, self.item.start]
            )

    def make_set(self, name, classes, of_sounds=False):
        """Returns its page."""
        self.choose("New label set")
        dialog = self.dialog()
        dialog.name.setText(name)
        dialog.kind.setCurrentIndex(int(of_sounds))
        dialog.classes.setPlainText(classes)
        self.push("Create")
        return self.view.labelling.page

    def click(self, widget, at=None):
        assert widget.isVisible()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())

    def click_entry(self, row):
        view = self.view.desk.queue.view
        self.click(view.viewport(), view.visualRect(view.model().index(row)).center())

    def push(self, text, within=None):
        buttons = (within or self.dialog()).findChildren(QPushButton)
        (found,) = [b for b in buttons if b.text().startswith(text) and b.isVisible()]
        self.click(found)
        if not self.dialogs():
            self.look_at(self.window)

    def action(self, title):
        actions = [action for menu in self.window.findChildren(QMenu) for action in menu.actions()]
        (found,) = [action for action in actions if action.text().replace("&", "").startswith(title)]
        return found

    def choose(self, title):
        self.action(title).trigger()

    def dialogs(self):
        return [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]

    def dialog(self):
        self.wait(self.dialogs)
        return self.dialogs()[-1]

    def pick(self, path):
        dialog = self.dialog()
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit).setText(str(path))
        dialog.accept()
        if not self.dialogs():
            self.look_at(self.window)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        offered = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPointF(5, 5), offered, data, Qt.MouseButton.LeftButton, Modifier.ShiftModifier)
            QApplication.sendEvent(self.window, event)
            assert event.dropAction() == Qt.DropAction.CopyAction

    def reads(self, within=None):
        labels = (within or self.window).findChildren(QLabel)
        return "\n".join(label.text() for label in labels if label.isVisible())
