"""How quickly the real window answers while the demo's model is being retrained (Linux, with PulseAudio).

    xvfb-run -a python -m tests.benchmarks.desk_latency

A typist types the start of each utterance, pastes the rest and presses Enter, usually while it still
sounds. Retraining is restarted whenever it ends. Times run from the key event until the window is painted:
with the next utterance's waveform and spectrogram, or with the completion. "Sounding" is when its first
sample comes back from a null sink's monitor, which includes the sound server's own delay.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from earmark.bundled import RESOURCES
from earmark.formats.table import read_table
from earmark.loop.rounds import retrain
from earmark.ui.application import collecting_on_main_thread, hand_over_quickly
from earmark.ui.preferences import Preferences
from earmark.ui.theme import apply_theme
from earmark.ui.window import MainWindow
from tests.benchmarks.null_sink import Tape, null_sink

RATE = 48000  # the demo's Opus plays at it, so that nothing is resampled on the way to the sink
UTTERANCES, KEYS, KEY_SECONDS = 100, 8, 0.12


def pause(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def until(condition, what, patience=10):
    deadline = time.monotonic() + patience
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"Gave up waiting for {what}.")
        pause(0.001)
    return time.monotonic()


class Painting(QObject):
    """Notes what a widget had to show when it was last painted."""

    def __init__(self, widget, content):
        super().__init__(widget)
        self.content, self.shown = content, None
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.shown = self.content()
        return False


class Typist:
    def __init__(self, window):
        self.view, self.jobs = window.view, window.shell.training
        self.enters, self.completions, self.offered, self.retraining = [], [], 0, []
        self.script = {(r.audio.name, r.start): r.text for r in read_table(RESOURCES / "demo" / "calls.tsv")}
        editor, listening = self.view.editor, self.view.listening
        self.lane = Painting(
            editor.timeline.spectrogram, lambda: listening.scenery.picture and listening.item
        )
        self.box = Painting(editor.box.viewport(), lambda: editor.suggesting.offer.text)

    def press(self, key):
        running = bool(self.jobs.current and self.jobs.current.function is retrain)
        self.retraining.append(running)
        if not running:
            self.view.trainer.request()
        pressed = time.monotonic()
        QTest.keyClick(self.view.editor.box, key)
        return pressed

    def transcribe(self):
        view, box, card = self.view, self.view.editor.box, self.view.hand.card
        text = self.script[view.project.recordings.get(card.item.recording).path.name, card.item.start]
        for key in text[:KEYS]:
            pause(KEY_SECONDS)
            pressed = self.press(key)
            if not card.check:  # a check gets no completion
                self.completions.append(until(lambda: self.box.shown == box.text(), "a completion") - pressed)
                self.offered += bool(box.ghost)
        box.insertPlainText(text[KEYS:])
        pause(KEY_SECONDS)
        pressed = self.press(Qt.Key.Key_Return)
        drawn = until(lambda: card.item != self.lane.shown == view.hand.card.item, "the next utterance")
        sound = view.listening.sound
        self.enters.append((pressed, drawn, sound.samples(0, sound.seconds)))


def work():
    """Returns the typist, the times of the event loop's beats, and when the last sound was cut off."""
    preferences = Preferences()
    preferences.set_value("prefill", "never")  # a draft would have to be heard to its end
    window = MainWindow(preferences)
    window.resize(1280, 720)
    window.show()
    window.activateWindow()
    try:
        window.open_demo()
        until(lambda: window.view and window.view.hand.card, "the demo", 120)
        view, landed, beats = window.view, [], []
        view.trainer.landed.connect(landed.append)
        until(lambda: landed, "the first model", 600)
        typist = Typist(window)
        view.editor.box.setFocus()
        pause(1)
        pulse = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        pulse.timeout.connect(lambda: beats.append(time.monotonic()))
        pulse.start()
        for _ in range(UTTERANCES):
            typist.transcribe()
        pause(1)
        pulse.stop()
        return typist, beats, time.monotonic()
    finally:
        window.close()


def report(name, seconds, limit):
    median, high, most = 1000 * np.percentile(seconds, [50, 95, 100], method="higher")
    print(f"{name:34}{len(seconds):6}{median:9.1f}{high:9.1f}{most:9.1f}   {limit}")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["EARMARK_HOME"] = str(folder / "home")
        application = QApplication(sys.argv[:1])
        application.setStyle("Fusion")
        apply_theme("light")
        hand_over_quickly()
        with null_sink(folder, RATE), collecting_on_main_thread():
            typist, beats, ended = work()
        tape = Tape(folder, RATE)
    pressed, drawn, sounds = zip(*typist.enters, strict=True)
    sounding, breaks = zip(*map(tape.follow, sounds, pressed, [*pressed[1:], ended]), strict=True)
    print(f"{'milliseconds':34}{'count':>6}{'median':>9}{'95%':>9}{'longest':>9}   goal")
    report("Enter to drawn", np.subtract(drawn, pressed), "")
    report("Enter to sounding", np.subtract(sounding, pressed), "")
    report("Enter to drawn and sounding", np.maximum(drawn, sounding) - pressed, "95% within 50")
    report("Key to completion", typist.completions, "95% within 30")
    report("Event loop, from beat to beat", np.diff(beats), "longest under 100")
    print(f"Drop-outs: {sum(breaks)} in {ended - pressed[0]:.0f} s (goal: none)")
    print(f"Keys that brought a suggestion: {typist.offered} of {len(typist.completions)}")
    print(f"Keys pressed during a retraining: {np.mean(typist.retraining):.0%}")


if __name__ == "__main__":
    main()
