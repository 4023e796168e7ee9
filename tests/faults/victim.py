"""The real window, kept busy by a tireless user who reports each edit that Earmark has confirmed."""

import multiprocessing
import random
import sys
import traceback
from itertools import count, cycle
from multiprocessing import forkserver

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from earmark.errors import EarmarkError
from earmark.loop.exporting.run import export
from earmark.ui.application import collecting_on_main_thread
from earmark.ui.dialogs import MessageDialog
from earmark.ui.jobs import Request
from earmark.ui.preferences import Preferences
from earmark.ui.window import MainWindow
from tests.factories import noise_file

ROWS = 5  # in each imported table
_PAUSE_MILLISECONDS = {"edits": 1, "imports": 200, "training": 400, "exports": 200}
_EXPORTS = {"tsv": "all.tsv", "eaf": "elan", "textgrid": "praat", "kaldi": "kaldi"}


def texts_of(table):
    return [f"{table.stem} row {row}" for row in range(ROWS)]


def live(folder, activity, seed, pipe, server):
    """Until it is killed, or anything arrives on the pipe."""
    _fork_workers_from(server)
    sys.excepthook = lambda *fault: pipe.send(("fault", "".join(traceback.format_exception(*fault))))
    application = QApplication([])
    window = MainWindow(Preferences())
    window.show()
    window.open_project(folder)
    QTest.qWaitForWindowActive(window)
    user = _User(window, activity, seed, pipe)
    timers = [
        QTimer(interval=_PAUSE_MILLISECONDS[activity], timeout=user.edit),
        QTimer(interval=10, timeout=user.keep_busy),
    ]
    for timer in timers:
        timer.start()
    with collecting_on_main_thread():
        application.exec()


def _fork_workers_from(server):
    """A spawned worker spends seconds on imports. One from the warmed server is otherwise the same."""
    forkserver._forkserver._forkserver_address = server
    forkserver._forkserver.ensure_running = lambda: None
    context = multiprocessing.get_context("forkserver")
    multiprocessing.get_context = lambda _: context


class _User:
    def __init__(self, window, activity, seed, pipe):
        self.window, self.activity, self.seed, self.pipe = window, activity, seed, pipe
        self.random, self.numbers = random.Random(seed), count()
        self.formats = cycle(self.random.sample(list(_EXPORTS), len(_EXPORTS)))
        self.items = [item.id for item in window.view.project.items.asked("transcript")]
        self.typed, self.workers, self.importing = None, None, None
        window.view.hand.answered.connect(lambda: pipe.send(("answered", self.typed)))
        window.view.hand.failed.connect(lambda text: pipe.send(("fault", text)))
        window.view.importer.ended.connect(self.imported)

    def edit(self):
        if not (view := self.window.view):
            return
        self.typed = (self.random.choice(self.items), f"wa {self.seed} {next(self.numbers)}")
        self.pipe.send(("typing", self.typed))
        view.hand.open_any(self.typed[0])
        QTest.keyClick(view.editor.box, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        QTest.keyClicks(view.editor.box, self.typed[1])
        QTest.keyClick(view.editor.box, Qt.Key.Key_Return)
        if self.random.random() < 0.2:
            self.window.backups.back_up()

    def keep_busy(self):
        window, shell = self.window, self.window.shell
        for dialog in window.findChildren(MessageDialog):
            self.pipe.send(("fault", f"{dialog.message.text()}\n{dialog.details.toPlainText()}"))
            dialog.accept()
        if not window.view:
            return
        if self.pipe.poll():
            shell.errands.abandon()
            window.close()
        elif self.activity == "imports" and not shell.errands.busy:
            self.bring_in()
        elif self.activity == "exports" and not shell.errands.busy:
            name, folder = next(self.formats), window.view.project.folder
            arguments = (folder, folder.parent / "out" / _EXPORTS[name], name)
            shell.errands.submit(Request("Exporting", export, arguments, lambda _: None, self.export_failed))
        elif self.activity == "training" and not shell.training.busy:
            window.view.trainer.request()
        workers = [child.pid for child in multiprocessing.active_children()]
        if workers != self.workers:
            self.workers = workers
            self.pipe.send(("workers", workers))

    def bring_in(self):
        number = next(self.numbers)
        table = self.window.view.project.folder.parent / "in" / f"t{self.seed}x{number}.tsv"
        noise_file(table.with_suffix(".wav"), ROWS, seed=[self.seed, number])
        rows = [f"{table.stem}.wav\t{at}\t{at + 1}\t{text}\n" for at, text in enumerate(texts_of(table))]
        table.write_text("audio\tstart\tend\ttext\n" + "".join(rows))
        self.importing = table
        self.pipe.send(("importing", table))
        self.window.view.importer.bring_in([table])

    def imported(self):
        if self.window.view.notices.shown["import"].message.text().startswith(f"Added {ROWS} utterances"):
            self.pipe.send(("imported", self.importing))

    def export_failed(self, error):
        if not (isinstance(error, EarmarkError) and "ended unexpectedly" in str(error)):
            self.pipe.send(("fault", str(error)))
