"""What must hold after a kill. Each function yields a sentence for whatever does not."""

import os
import sqlite3
from contextlib import closing

from filelock import FileLock, Timeout

from earmark import atomic
from earmark.corpus.backup_file import BACKUPS, backups_in, unpack
from earmark.corpus.presence import InUseError, alone
from earmark.corpus.project import DATABASE_NAME, Project
from earmark.corpus.records import TRANSCRIPT
from earmark.formats.annotation_files import is_annotation_file, read_document
from earmark.formats.table import read_table
from earmark.loop.backups.making import back_up
from earmark.loop.exporting.run import export
from earmark.progress import finish
from tests.factories import bring, transcripts
from tests.faults.victim import texts_of


def stale_locks(folder):
    try:
        with alone(folder, 0):
            for path in (folder / ".training.lock", folder / BACKUPS / ".lock"):
                with FileLock(path, timeout=0):
                    pass
    except (InUseError, Timeout) as error:
        yield f"A lock is still held: {error}"


def lost_work(folder, said):
    """The edit that was under way may be there or not; every other is the last one confirmed."""
    with Project(folder) as project:
        answers = {item: one.value for item, one in project.answers.current(TRANSCRIPT).items()}
        for record in project.models.all(TRANSCRIPT)[-1:]:
            if not project.models.path(record.id).is_file():
                yield f"Model {record.number} has no file."
    with closing(sqlite3.connect(folder / DATABASE_NAME)) as raw:
        if (verdict := raw.execute("PRAGMA integrity_check").fetchall()) != [("ok",)]:
            yield f"The database is damaged: {verdict}"
        stored = set(raw.execute("SELECT item, value FROM answers"))
    yield from (f"{edit} is lost." for edit in said["answered"] if edit not in stored)
    for item, text in dict(said["answered"]).items():
        if answers.get(item) != text and (item, answers.get(item)) != said["typing"][-1]:
            yield f"{item} reads {answers.get(item)!r}, not {text!r}."
    for table in said["imported"]:
        if not set(texts_of(table)) <= set(answers.values()):
            yield f"The import of {table.name} is lost."
    for table in set(said["importing"]) - set(said["imported"]):
        bring(folder, table)
        if [text for text in transcripts(folder) if text.startswith(f"{table.stem} ")] != texts_of(table):
            yield f"Importing {table.name} again did not give each row once."


def broken_files(folder, utterances):
    """Reading a file that is cut short raises, too."""
    out = folder.parent / "out"
    for path in out.glob("[!.]*.tsv"):
        if len(read_table(path)) < utterances:
            yield f"{path} lacks rows."
    for path in out.glob("[!.]*/[!.]*"):
        if is_annotation_file(path):
            read_document(path)
        elif not path.read_bytes().endswith(b"\n"):
            yield f"{path} is cut short."
    for path in (folder / BACKUPS).glob("*.zip"):
        if path not in [one.path for one in backups_in(path.parent)]:
            yield f"{path} is no backup."
    for newest in backups_in(folder / BACKUPS)[:1]:
        unpack(newest, folder.parent / "unpacked")


def leftovers(folder):
    return list(folder.parent.rglob("*.partial"))


def unswept(folder):
    """A later Earmark, an hour on, backs up and exports to the same places."""
    places = {path.parent.name for path in leftovers(folder)}
    for path in leftovers(folder):
        os.utime(path, (0, 0))
    atomic._sweep_once.cache_clear()
    finish(back_up(folder))
    for place, name in (("out", "tsv"), ("elan", "eaf"), ("praat", "textgrid"), ("kaldi", "kaldi")):
        if place in places:
            finish(export(folder, folder.parent / "out" / ("all.tsv" if name == "tsv" else place), name))
    yield from (f"{path} was never removed." for path in leftovers(folder))
