"""The table beside each backup, for the day when there is no Earmark to open it with."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from earmark.atomic import scratch_path
from earmark.corpus.backup_file import Backup, unpack
from earmark.corpus.project import Project
from earmark.corpus.records import FLAGGED, NOTE, TRANSCRIPT, TRANSLATION
from earmark.formats.table import write_table

RESTRICTED = "restricted"  # a column, which an import of the table heeds


def write_backup_table(backup: Backup) -> None:
    """It is read from the backup, which proves that the backup opens."""
    folder = backup.path.parent
    with scratch_path(folder) as copy:
        unpack(backup, copy)
        with Project(folder, database=copy) as project:
            columns = {TRANSCRIPT: "text", TRANSLATION: TRANSLATION, NOTE: NOTE}
            columns |= {one.task: f"{one.name} (label)" for one in project.label_sets.all()}
            header = ["audio", "start", "end", "speaker", *columns.values(), "text_origin", RESTRICTED]
            write_table(backup.table, header, _rows(project, list(columns)))


def _rows(project: Project, tasks: list[str]) -> Iterator[list[object]]:
    """Whatever has an answer, restricted or not."""
    answers = project.database.rows(
        """SELECT items.id, path, start, end, speaker, restricted, task, value, how
           FROM current_answers JOIN items ON items.id = item
           LEFT JOIN recordings ON recordings.id = recording
           WHERE how != 'skipped' AND NOT retired ORDER BY recordings.rowid, start, items.number"""
    )
    for (_, path, start, end, speaker, restricted), own in groupby(answers, lambda row: row[:6]):
        given = {task: (value, how) for *_, task, value, how in own}
        values = [given[task][0] if task in given else "" for task in tasks]
        if any(values):
            place = [Path(path), start, end] if path else [None] * 3
            how = given[TRANSCRIPT][1] if TRANSCRIPT in given else ""
            yield [*place, speaker, *values, how, FLAGGED if restricted else ""]
