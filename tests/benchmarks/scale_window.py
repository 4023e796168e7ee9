"""The scale benchmark's user: it starts the real window, works in it, and writes down what it measured.

Each figure in seconds is a pair: by the clock, and of processor time.
"""

import json
import sys
import time
from pathlib import Path

import psutil
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

PATIENCE = 1200


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def worker_of(queue):
    return psutil.Process(queue._worker._running[0].pid)


def clocks(*processes):
    return time.monotonic(), sum(sum(process.cpu_times()[:2]) for process in processes)


def workers_clocks():
    """A worker that is slow to give way is replaced, so those that have ended count too."""
    me = psutil.Process()
    wall, living = clocks(*me.children())
    return wall, living + sum(me.cpu_times()[2:4])


def main_thread():
    return time.monotonic(), time.thread_time()


def between(before, after):
    return [late - early for early, late in zip(before, after, strict=True)]


class User:
    def __init__(self, window, started):
        self.window, self.started, self.figures = window, (started, 0.0), {}
        self.me = psutil.Process()
        self.enters, self.beats = [], []

    def empty(self):
        QTest.qWaitForWindowExposed(self.window)
        self.window.repaint()
        self.figures["empty"] = between(self.started, clocks(self.me))

    def importing(self, folder, table):
        before, ended = clocks(), []
        self.window.open_project(Path(folder), paths=[Path(table)])
        importer = self.window.view.importer
        importer._imported, report = (
            lambda done: (ended.append(main_thread()), report(done)),
            importer._imported,
        )
        self.wait(lambda: ended, "the import")
        self.drawn()
        self.figures["typing"] = between(ended[0], main_thread())
        worker = worker_of(self.window.shell.errands)
        self.figures["import"] = between(before, (ended[0][0], clocks(worker)[1]))
        self.figures["import memory"] = peak_megabytes(worker)
        self.feel_pulse()
        for _ in range(5):
            self.transcribe()
        assert self.window.shell.training.busy, "encoding should still be going on"
        self.figures["import stall"] = self.longest_stall()

    def working(self, _):
        self.drawn()
        self.figures["open"] = between(self.started, clocks(self.me))
        view, jobs, landed, finished = self.window.view, self.window.shell.training, [], []
        view.trainer.landed.connect(landed.append)
        view.hand.batch_finished.connect(lambda: finished.append(workers_clocks()))
        self.feel_pulse()
        self.browse()
        self.wait(lambda: landed, "the worker")
        first = landed[0].model.number
        while not finished:  # idle passes go on meanwhile, and must give way
            self.transcribe()
        self.wait(lambda: landed[-1].model.number > first, "the round")
        self.figures["round"] = between(finished[0], workers_clocks())
        self.figures["round memory"] = peak_megabytes(worker_of(jobs))
        view.settings._apply(unit="stretch")
        view.hand.rerank()
        self.transcribe()
        self.figures["stall"] = self.longest_stall()
        self.figures["enter"] = [max(each) for each in zip(*self.enters, strict=True)]
        self.figures["window memory"] = peak_megabytes(self.me)

    def browse(self):
        view = self.window.view
        table, search = view.finding.table, view.finding.search
        before = clocks(self.me)
        view.desk.show_list(table)
        self.wait(table.model.rowCount, "the list of all")
        self.figures["all"] = between(before, before := clocks(self.me))
        view.desk.show_list(search)
        search.field.setText("wa")
        self.wait(lambda: "in transcripts" in search.count.text(), "the search")
        self.figures["find"] = between(before, clocks(self.me))
        view.writing._show_lexicon()
        self.wait(lambda: self.dialog().words.rows, "the lexicon")
        self.dialog().reject()
        view.progress._open()
        self.wait(lambda: self.dialog()._insights, "the curve")
        self.dialog().reject()
        view.desk.show_list(view.desk.queue)

    def dialog(self):
        return next(each for each in self.window.findChildren(QDialog) if each.isVisible())

    def transcribe(self):
        from tests.benchmarks.desk_latency import pause

        view = self.window.view
        item = view.hand.card.item
        self.window.activateWindow()
        view.editor.box.setFocus()
        view.editor.box.insertPlainText(item.extra["script"])
        pause(0.3)
        pressed = main_thread()
        QTest.keyClick(view.editor.box, Qt.Key.Key_Return)
        assert view.hand.card.item != item, view.editor.message.text()
        self.drawn()
        self.enters.append(between(pressed, main_thread()))

    def drawn(self):
        def has_picture():
            view = self.window.view
            card = view and view.hand.card
            return card and view.listening.item == card.item and view.listening.scenery.picture

        self.wait(has_picture, "an utterance", 0.001)
        self.window.repaint()

    def wait(self, condition, what, step=0.05):
        from tests.benchmarks.desk_latency import pause  # here, so that its imports do not delay the start

        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting for {what}"
            pause(step)

    def feel_pulse(self):
        pulse = QTimer(self.window, interval=20, timerType=Qt.TimerType.PreciseTimer)
        pulse.timeout.connect(lambda: self.beats.append(main_thread()))
        pulse.start()

    def longest_stall(self):
        return [max(each) for each in zip(*map(between, self.beats, self.beats[1:]), strict=True)]


def main():
    from earmark.cli.main import main as earmark

    started, result, scene, *paths = sys.argv[1:]
    application = QApplication(sys.argv[:1])

    def play():
        window = next(each for each in application.topLevelWidgets() if each.isVisible())
        window.activateWindow()
        window.shell.preferences.set_value("prefill", "never")  # a draft would have to be heard to its end
        sys.excepthook = sys.__excepthook__
        try:
            user = User(window, float(started))
            getattr(user, scene)(*paths)
            Path(result).write_text(json.dumps(user.figures))
        finally:
            window.shell.errands.abandon()
            window.close()
            application.quit()

    QTimer.singleShot(0, play)
    earmark(paths if scene == "working" else [])


if __name__ == "__main__":
    main()
