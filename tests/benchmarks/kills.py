"""Kills the window or its worker at random moments, and checks that nothing confirmed is lost. POSIX only.

    python -m tests.benchmarks.kills WORK_FOLDER [--kills 200] [--seed 0]

A project suffers many kills in a row, so each window also opens what the last one left.
"""

import argparse
import multiprocessing
import os
import random
import shutil
import signal
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from multiprocessing import forkserver
from pathlib import Path

import psutil

from earmark.corpus.project import DATABASE_NAME, Project
from earmark.loop.settings import change_settings
from tests.factories import demo_project
from tests.faults import aftermath, victim
from tests.sound_device import no_device

CASES = [
    ("edits", "window"),
    ("imports", "worker"),
    ("exports", "window"),
    ("training", "worker"),
    ("imports", "window"),
    ("exports", "worker"),
    ("training", "window"),
]
COLUMNS = ("Kills", "Edits confirmed", "Imports confirmed", "In a commit", "Partial files left", "Faults")
# A kill comes within so much processor time, which a busy machine does not stretch: a few whole jobs.
_SPANS = {"edits": 0.5, "imports": 0.2, "training": 2.0, "exports": 0.7}
_KILLS_PER_PROJECT = 4 * len(CASES)
_TRANSCRIBED, _UNTRANSCRIBED = 8, 8
_PATIENCE = 120  # seconds


class Trial:
    def __init__(self, folder, activity, seed):
        self.said = defaultdict(list)
        context = multiprocessing.get_context("forkserver")
        forkserver.ensure_running()
        self._pipe, theirs = context.Pipe()
        server = forkserver._forkserver._forkserver_address
        self._window = context.Process(target=victim.live, args=(folder, activity, seed, theirs, server))
        self._window.start()
        theirs.close()
        self._activity = activity

    def kill(self, target, chance):
        self._wait(lambda: self.said["workers"] and (self._activity == "edits" or self._workers()))
        watched = psutil.Process((self._workers() or [self._window.pid])[0])
        due = sum(watched.cpu_times()[:2]) + chance.uniform(0, _SPANS[self._activity])
        self._wait(lambda: sum(watched.cpu_times()[:2]) >= due)
        time.sleep(chance.uniform(0, 0.02))  # the clock above ticks coarsely
        os.kill(watched.pid if target == "worker" else self._window.pid, signal.SIGKILL)
        if target == "worker":  # the window must go on saving, and close properly
            before = len(self.said["answered"])
            self._wait(lambda: len(self.said["answered"]) > before)
            self._pipe.send("close")
        self._wait(lambda: not self._window.is_alive())
        self._listen()
        if self._window.exitcode != (0 if target == "worker" else -signal.SIGKILL):
            yield f"The window ended with {self._window.exitcode}."
        self._wait(lambda: not any(map(psutil.pid_exists, self._workers())))
        yield from self.said["fault"]

    def end(self):
        self._window.kill()
        self._window.join()

    def _workers(self):
        return [pid for pids in self.said["workers"] for pid in pids]

    def _listen(self):
        with suppress(EOFError, OSError):
            while self._pipe.poll():
                kind, value = self._pipe.recv()
                self.said[kind].append(value)

    def _wait(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"A process hangs or lives on. {self.said['fault']}")
            time.sleep(0.01)
            self._listen()


def run(folder, activity, target, seed):
    """Returns the counts for the table, and the faults."""
    with Project(folder) as project:  # with an encoder that is not installed, nothing trains
        change_settings(project, encoder="log-mel" if activity == "training" else "whisper-small")
    trial = Trial(folder, activity, seed)
    try:
        faults = list(trial.kill(target, random.Random(seed)))
    finally:
        trial.end()
    said, journal = trial.said, folder / f"{DATABASE_NAME}-journal"
    counts = [1, len(said["answered"]), len(said["imported"]), int(journal.exists())]
    counts.append(len(aftermath.leftovers(folder)))
    faults += aftermath.stale_locks(folder)
    faults += aftermath.lost_work(folder, said)
    faults += aftermath.broken_files(folder, _TRANSCRIBED + _UNTRANSCRIBED)
    faults += aftermath.unswept(folder)
    return dict(zip(COLUMNS, [*counts, len(faults)], strict=True)), faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    work = arguments.work.resolve() / "kills"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    template = demo_project(work / "template", _TRANSCRIBED, _UNTRANSCRIBED)
    with Project(template) as project:
        change_settings(project, effort=0.01, batch_size=5)
    os.environ.update(
        no_device(work),
        EARMARK_HOME=str(work / "home"),
        EARMARK_WARMING_PROJECT=str(shutil.copytree(template, work / "warming")),
        QT_QPA_PLATFORM="offscreen",
        QT_LOGGING_RULES="*.warning=false",
        OMP_NUM_THREADS="1",
    )
    multiprocessing.set_forkserver_preload(["tests.faults.warm"])
    totals = defaultdict(Counter)
    for number in range(arguments.kills):
        folder = work / str(number // _KILLS_PER_PROJECT) / "project"
        if not folder.exists():
            shutil.copytree(template, folder)
        case = CASES[number % len(CASES)]
        counts, faults = run(folder, *case, seed=1000 * arguments.seed + number)
        for name in (case, ("all", "")):
            totals[name].update(counts)
        print(f"Kill {number + 1}, {case[1]} in {case[0]}:", *faults or ["fine"], file=sys.stderr)
    print("| During | Killed |", " | ".join(COLUMNS), "|\n|" + "---|" * (len(COLUMNS) + 2))
    for case in (*sorted(CASES), ("all", "")):
        print("|", " | ".join(map(str, (*case, *(totals[case][name] for name in COLUMNS)))), "|")
    return int(totals["all", ""]["Faults"] > 0)


if __name__ == "__main__":
    sys.exit(main())
