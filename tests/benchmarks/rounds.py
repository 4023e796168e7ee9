"""From a batch's last Enter to a new model and a re-ranked queue, on the Mboshi pool.

    python -m tests.benchmarks.rounds WORK_FOLDER [--dev]

The worker is already running, as it is in the window. Error rates are those of the exported models.
"""

import argparse
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import earmark
from earmark.corpus.project import Project
from earmark.formats.table import read_table
from earmark.loop.desk import Desk
from earmark.loop.drafting import evaluate
from earmark.loop.exporting.run import export
from earmark.loop.rounds import retrain
from earmark.loop.worker import Worker
from earmark.progress import finish
from tests.benchmarks.speech_projects import ROWS, mboshi, trained_project


def type_a_batch(folder):
    said = {row.audio.name: row.text for row in read_table(mboshi("pool.tsv"))}
    with Project(folder) as project:
        desk = Desk(project, "benchmark")
        desk.start_batch()
        for entry in desk.batch():
            desk.submit(entry.item.id, said[entry.audio.name])


def cer(model, table):
    return finish(evaluate(earmark.load_model(model), table))[0]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("work", type=Path)
    parser.add_argument("--dev", action="store_true", help="score on dev, to choose anything")
    arguments = parser.parse_args()
    table, worker = mboshi("dev.tsv" if arguments.dev else "test.tsv"), Worker()
    print(
        "| Transcribed | First round | Next round | CER before | CER after the first |\n" + "|---" * 5 + "|"
    )
    for minutes in ROWS:
        source, before = trained_project(arguments.work.resolve(), minutes)
        with TemporaryDirectory() as scratch:
            folder, after, seconds = (
                shutil.copytree(source, Path(scratch, "p")),
                Path(scratch, "m.earmark"),
                [],
            )
            finish(worker.run(retrain, folder))  # as on opening the project
            for _ in range(2):
                type_a_batch(folder)
                began = time.perf_counter()
                assert finish(worker.run(retrain, folder)).trained
                seconds.append(time.perf_counter() - began)
                if not after.exists():
                    finish(export(folder, after, "model"))
            worker.close()
            rates = f"{cer(before, table):.1f} | {cer(after, table):.1f}"
        print(f"| {minutes} min | {seconds[0]:.1f} s | {seconds[1]:.1f} s | {rates} |", flush=True)


if __name__ == "__main__":
    main()
