"""Stores a project and its models as this version writes them, for every later version to open.

Run `python -m tests.released.make` once for each release that changes a format, and never remake an archive.
"""

import json
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from earmark.corpus import schema
from earmark.corpus.project import Project
from earmark.corpus.records import NOTE, TRANSCRIPT
from earmark.formats.table import write_table
from earmark.loop.backups.restoring import backups_of
from earmark.loop.curve import curve_of
from earmark.loop.desk import Desk
from earmark.loop.editing import recutting
from earmark.loop.tasks import task_of
from tests.factories import demo_rows

LATTICE = "VERSION=1.0\nUTTERANCE=memo\nN=3 L=3\nI=0 t=0\nI=1 t=0.5\nI=2 t=1\n" + "".join(
    f"J={n} S={s} E={s + 1} W={word} a={score} l=0\n"
    for n, (s, word, score) in enumerate([(0, "wa", -1), (0, "ka", -3), (1, "obia", -1)])
)


def earmark(*words):
    command = [sys.executable, "-m", "earmark", *map(str, words), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def human_work(project):
    """All that people did, as plain JSON."""
    answers = [asdict(one) for history in project.answers.histories().values() for one in history]
    items = [[item.id, item.start, item.end, item.speaker, retired] for item, retired in project.items.ever()]
    tasks = sorted({record for (record,) in project.database.rows("SELECT task FROM models")})
    found = {
        "answers": answers,
        "items": items,
        "unfinished": project.database.rows("SELECT item, text FROM unfinished"),
        "checks": {task: project.checks.all(task) for task in tasks},
        "batch": [entry.item.id for entry in Desk(project, "").batch()],
        "curves": {
            task: [round(point.error, 6) for point in curve_of(project, task_of(project, task)).points]
            for task in tasks
        },
    }
    return json.loads(json.dumps(found))


def label_tables(folder, rows):
    calls = [("calls.ogg", row.start, row.end, row.extra["label"]) for row in rows[:15]]
    write_table(folder / "call.tsv", ["audio", "start", "end", "call"], calls)
    earmark("import", folder / "project", folder / "call.tsv", "--label-column", "call")
    write_table(folder / "texts.tsv", ["text"], [[row.text] for row in rows])
    sounds = [
        ("calls.ogg", at, at + 0.1, name) for r in rows for at, name in [(r.start + 0.5, "S"), (r.end, "s")]
    ]
    write_table(folder / "sounds.tsv", ["audio", "start", "end", "label"], sounds)
    earmark("segments", folder / "project", folder / "sounds.tsv", "--label-set", "sound")
    with Project(folder / "project") as project:
        project.label_sets.rename_class(project.label_sets.require("sound").task, "s", "pause")
    return {"call": "texts.tsv", "sound": "sounds.tsv"}


def label_model(folder, name, table):
    earmark("train", folder / "project", "--label-set", name)
    earmark(
        "export", folder / "project", folder / f"{name}.earmark", "--format", "model", "--label-set", name
    )
    rows = earmark("label", folder / f"{name}.earmark", folder / table)
    return {"table": table, "guesses": [[row["label"], row["confidence"]] for row in rows]}


def fill(folder):
    rows = [row for row in demo_rows() if row.audio.name == "calls01.ogg"]
    shutil.copy(rows[0].audio, folder / "calls.ogg")
    cells = [("calls.ogg", r.start, r.end, r.speaker, r.text * (at < 15)) for at, r in enumerate(rows)]
    write_table(folder / "calls.tsv", ["audio", "start", "end", "speaker", "text"], cells)
    (folder / "memo.slf").write_text(LATTICE)
    earmark("import", folder / "project", folder / "calls.tsv", folder / "memo.slf")
    with Project(folder / "project") as project:
        desk = Desk(project, "A. Linguist")
        desk.start_batch()
        first, second, third = [entry.item for entry in desk.batch() if entry.item.recording][:3]
        desk.submit(first.id, "ŋɔ́ wa")
        desk.submit(first.id, "ŋɔ́ wa obia")
        desk.about(NOTE).submit(first.id, "=unsure of the tone")
        recutting.split(project, first, (first.start + first.end) / 2, 7)
        desk.skip(second.id, "noise")
        desk.keep(third.id, "half typ")
    quick = ("--encoder", "log-mel", "--set", "effort=0.3", "--set", "self_training=off")
    earmark("train", folder / "project", *quick)
    earmark("export", folder / "project", folder / "speech.earmark", "--format", "model")
    labels = {name: label_model(folder, name, table) for name, table in label_tables(folder, rows).items()}
    with Project(folder / "project") as project:
        assert project.models.all(TRANSCRIPT)
        work = human_work(project)
    drafts = earmark("transcribe", folder / "speech.earmark", folder / "calls.tsv")
    return {"work": work, "drafts": [draft["text"] for draft in drafts], "labels": labels}


if __name__ == "__main__":
    with TemporaryDirectory(prefix="earmark-") as scratch:
        expected = fill(Path(scratch))
        Path(scratch, "expected.json").write_text(json.dumps(expected, indent=1))
        shutil.copy(backups_of(Path(scratch, "project"))[0].path, Path(scratch, "backup.zip"))
        for part in ("cache", "backups"):
            shutil.rmtree(Path(scratch, "project", part))
        print(shutil.make_archive(str(Path(__file__).with_name(f"format-{schema.VERSION}")), "zip", scratch))
