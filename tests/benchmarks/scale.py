"""Time and memory with 4, 10 and 100 hours in a project (Linux; the default encoder must be installed).

    xvfb-run -a python -m tests.benchmarks.scale WORK [HOURS ...] [--features FOLDER]

The first run builds the projects in WORK (10 GB), trains them and lets their idle passes finish, which is
when those are measured. Later runs work on copies. Processor time is in brackets: for a round or an import
the worker's, for Enter and stalls the main thread's.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Kind
from earmark.loop.exporting.run import export
from earmark.loop.importing.run import ImportOptions, import_paths
from earmark.loop.item_features import ItemFeatures, chunks, features_folder
from earmark.loop.rounds import idle_passes, retrain
from earmark.loop.settings import change_settings, settings_of
from earmark.loop.worker import Worker
from earmark.progress import Progress, finish
from earmark.recognizer.encoder_catalog import BUILT_IN_ENCODER, DEFAULT_ENCODER, encoder_spec, home
from tests.benchmarks.scale_projects import table_of
from tests.benchmarks.scale_window import between, clocks, peak_megabytes

EXPORT_SECONDS = 8
ROWS = {
    "import": ("Importing the table, s", ""),
    "import memory": ("Peak memory of the import, MB", "2,000"),
    "typing": ("From the import's end to typing, s", "seconds"),
    "import stall": ("Longest stall while encoding, s", ""),
    "empty": ("Window on screen with no project, s", "1.5"),
    "open": ("Window with the first utterance drawn, s", "3"),
    "enter": ("Slowest Enter to next utterance drawn, s", ""),
    "stall": ("Longest stall of the window, s", ""),
    "all": ("Listing all utterances, s", ""),
    "find": ("First search, s", ""),
    "window memory": ("Peak memory of the window, MB", "500"),
    "round": ("From the last Enter to a re-ranked queue, s", "60"),
    "round memory": ("Peak memory of the worker in that round, MB", "2,000"),
    "idle memory": ("Peak memory of the worker through all idle passes, MB", "2,000"),
    "tsv": ("Exporting a table, s", ""),
    "eaf": (f"Exporting ELAN files with drafts, s (estimated after {EXPORT_SECONDS} s)", ""),
    "features": ("Features, MB per hour", ""),
    "copies": ("Features at other speeds, MB per hour", ""),
    "drafts": ("Drafts and their frames, MB per hour", ""),
    "cache": ("Whole cache, MB per hour", "150"),
}


def create(folder, hours, features=""):
    with Project(folder, create=True) as project:
        encoder = DEFAULT_ENCODER if hours == 4 else BUILT_IN_ENCODER
        change_settings(project, encoder=encoder, features_folder=features)


def cache_sizes(folder):
    """Of this project's own utterances, since the folder of features may be shared."""

    def megabytes(features):
        return sum(one.values.nbytes + one.scales.nbytes for one in features) / 1e6

    with Project(folder) as project:
        source = ItemFeatures(project, encoder_spec(settings_of(project).encoder), [])
        items, answers = project.items.all(Kind.UTTERANCE), project.answers.current(TRANSCRIPT)
        taught = answers.keys() - set(project.checks.all(TRANSCRIPT))
        copies = finish(source.copies([item for item in items if item.id in taught]))
        sizes = {
            "features": sum(megabytes(finish(source.load(chunk)).values()) for chunk in chunks(items)),
            "copies": sum(map(megabytes, copies.values())),
            "drafts": sum(path.stat().st_size for path in project.cache_folder.glob("*.*")) / 1e6,
        }
    hours = sum(item.seconds for item in items) / 3600
    return {name: size / hours for name, size in {**sizes, "cache": sum(sizes.values())}.items()}


def caught_up(folder):
    yield from retrain(folder)
    yield from idle_passes(folder)
    yield Progress("Measuring the cache")
    return {"idle memory": peak_megabytes(psutil.Process()), **cache_sizes(folder)}


def prepared(folder, hours, table, features):
    """It can be stopped, and takes up where it left off."""
    record = folder.with_suffix(".json")
    if not record.exists():
        create(folder, hours, features if hours == 4 else "")
        with Project(folder) as project:
            if not project.items.newest():
                finish(import_paths(folder, [table], ImportOptions()))
        worker = Worker()
        record.write_text(json.dumps(finish(worker.run(caught_up, folder))))
        worker.close()
    return json.loads(record.read_text())


def in_window(scratch, scene, *paths):
    result = scratch / f"{scene}.json"
    command = [sys.executable, "-m", "tests.benchmarks.scale_window", time.monotonic(), result, scene, *paths]
    subprocess.run(list(map(str, command)), env=os.environ | {"EARMARK_HOME": str(scratch)}, check=True)
    return json.loads(result.read_text())


def export_time(folder, target, name):
    """One that writes a file for each recording is stopped after a while, and the rest is estimated."""
    me = psutil.Process()
    before, writing = clocks(me), None
    with closing(export(folder, target, name)) as job:
        for progress in job:
            now = clocks(me)
            if progress.stage == "Writing the files":
                writing = writing or now
                if progress.done and between(writing, now)[1] > EXPORT_SECONDS:
                    scale = progress.total / progress.done
                    return np.add(
                        between(before, writing), np.multiply(between(writing, now), scale)
                    ).tolist()
    return between(before, clocks(me))


def measure(folder, hours, table, scratch):
    (scratch / "encoders").symlink_to(home() / "encoders")
    create(scratch / "new", hours)
    figures = in_window(scratch, "empty") | in_window(scratch, "importing", scratch / "new", table)
    copy = shutil.copytree(folder, scratch / "copy", ignore=shutil.ignore_patterns("features", "backups"))
    with Project(folder) as project, Project(copy) as copied:
        change_settings(copied, features_folder=str(features_folder(project)))
    figures["tsv"] = export_time(copy, scratch / "table.tsv", "tsv")
    figures["eaf"] = export_time(copy, scratch / "elan", "eaf")
    return figures | in_window(scratch, "working", copy)


def cell(figure):
    if not isinstance(figure, list):
        return f"{figure:,.0f}"
    places = 2 if figure[0] < 2 else 1
    return f"{figure[0]:.{places}f} ({figure[1]:.{places}f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("hours", type=int, nargs="*", default=[4, 10, 100])
    parser.add_argument("--features", default="", help="a cache that holds Mboshi for the default encoder")
    arguments = parser.parse_args()
    work, mboshi = arguments.work.resolve(), Path(os.environ["EARMARK_TEST_DATA"], "corpora", "mboshi")
    columns = {}
    for hours in arguments.hours:
        table, folder = table_of(hours, mboshi, work), work / str(hours)
        figures = prepared(folder, hours, table, arguments.features)
        with TemporaryDirectory(dir=work) as scratch:
            columns[f"{hours} hours"] = figures | measure(folder, hours, table, Path(scratch))
    print(f"| | {' | '.join(columns)} | Target |\n|---|{'--:|' * (len(columns) + 1)}")
    for name, (title, target) in ROWS.items():
        print(f"| {title} | {' | '.join(cell(each[name]) for each in columns.values())} | {target} |")


if __name__ == "__main__":
    main()
