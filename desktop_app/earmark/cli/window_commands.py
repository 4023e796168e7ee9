"""Opening the window, and the demo for computers that have none."""

import os
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from earmark.cli.terminal import result, say, watch
from earmark.corpus.database import DamagedDatabaseError
from earmark.corpus.project import Project
from earmark.errors import EarmarkError

_DEMO_ROUNDS = 4


def open_window(arguments: Namespace) -> int:
    if arguments.project:
        with suppress(DamagedDatabaseError):  # the window offers its backups
            Project(arguments.project).close()  # a mistyped command should not open a window
    if not _has_display():
        raise EarmarkError("There is no display to open the window on; `earmark --help` lists the commands.")
    from earmark.ui.application import run

    return run(arguments.project)


def demo(arguments: Namespace) -> int:
    if arguments.headless or arguments.json or not _has_display():
        with TemporaryDirectory(prefix="earmark-") as scratch:
            _play_demo(Path(scratch), arguments.json)
        return 0
    from earmark.ui.application import run

    return run(demo=True)


def _play_demo(folder: Path, as_json: bool) -> None:
    from earmark.loop.curve import curve_of
    from earmark.loop.demo import create_demo, fill_batch
    from earmark.loop.desk import Desk
    from earmark.loop.rounds import retrain
    from earmark.loop.tasks import task_of

    say("The demo is synthetic speech: calls to a help line. Its script stands in for the linguist.")
    watch(create_demo(folder))
    with Project(folder) as project:
        desk = Desk(project, author="")
        for number in range(1, _DEMO_ROUNDS + 1):
            if number > 1:
                desk.start_batch()
                fill_batch(desk)
            say(f"Round {number} of {_DEMO_ROUNDS}")
            watch(retrain(folder))
        curve = curve_of(project, task_of(project))
    lines = [f"Letters wrong on {curve.checks} check utterances, with 95% intervals:"]
    for point in curve.points:
        interval = f"{point.low:.1f} to {point.high:.1f}"
        bar = "#" * round(40 * point.error / max(one.error for one in curve.points))
        lines.append(f"{point.model.minutes:5.1f} min {bar:<40} {point.error:4.1f}% ({interval})")
    result(as_json, {"points": [{"minutes": p.model.minutes, "cer": p.error} for p in curve.points]}, lines)


def _has_display() -> bool:
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))
    return sys.platform in ("win32", "darwin") or named
