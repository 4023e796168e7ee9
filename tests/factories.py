"""Small, real things for tests to work on."""

from pathlib import Path

import numpy as np
import soundfile

from earmark.bundled import RESOURCES
from earmark.corpus.answers import new_answer
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, Item, Recording
from earmark.formats.table import read_table, write_table
from earmark.loop.importing.run import ImportOptions, import_paths
from earmark.loop.settings import change_settings
from earmark.progress import finish

QUICK = {"encoder": "log-mel", "effort": 0.05, "speed_copies": False}


def noise_file(path, seconds=1.0, seed=0, rate=8000, channels=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = np.random.default_rng(seed).uniform(-0.3, 0.3, (round(seconds * rate), channels))
    soundfile.write(path, samples, rate)
    return path


def demo_rows():
    return read_table(RESOURCES / "demo" / "calls.tsv")


def demo_table(path, rows, text=True):
    cells = [(row.audio, row.start, row.end, row.speaker, row.text if text else "") for row in rows]
    write_table(path, ["audio", "start", "end", "speaker", "text"], cells)
    return path


def bring(folder, *paths, **options):
    return finish(import_paths(folder, paths, ImportOptions(**options)))


def demo_project(folder, transcribed=25, untranscribed=25):
    """Real speech that trains in a moment."""
    rows = demo_rows()
    done = demo_table(folder.parent / "done.tsv", rows[:transcribed])
    rest = demo_table(folder.parent / "rest.tsv", rows[transcribed : transcribed + untranscribed], text=False)
    bring(folder, done, rest)
    with Project(folder) as project:
        change_settings(project, **QUICK)
    return folder


def add_items(project, count, first=0):
    """Utterances of a recording that is never played."""
    project.recordings.add([Recording("tape", Path("/tape.wav"), 1e6, 16000, 1, 1, 1)])
    items = [
        Item(f"item{n}", "tape", 3.0 * n, 3.0 * n + 2, speaker="ab"[n % 2])
        for n in range(first, first + count)
    ]
    project.items.add(items)
    return items


def answer(project, item, text, how=How.TYPED):
    project.answers.add([new_answer(item, TRANSCRIPT, text, how, "tester")])


def transcripts(folder):
    with Project(folder) as project:
        return sorted(one.value for one in project.answers.current(TRANSCRIPT).values() if one.given)
