"""The project as a table, with people's work and the machine's guesses in separate columns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from earmark.corpus.exchanges import DRAFT
from earmark.corpus.project import Project
from earmark.corpus.records import FLAG, NOTE, TRANSCRIPT, TRANSLATION, Item, Kind
from earmark.errors import EarmarkError
from earmark.formats.table import (
    GUESS_ENDINGS,
    LABEL,
    REPORTED_COLUMNS,
    SOUND_SET,
    names_a_field,
    write_table,
)
from earmark.loop.clips import place
from earmark.loop.exporting.contents import ExportReport, Line, lines_of
from earmark.loop.exporting.labels import Labels, labels_of
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.importing.label_names import folded, remember, remember_file
from earmark.loop.importing.origins import guess_key, noted_guess
from earmark.loop.importing.tables_labels import ORIGIN_ENDING
from earmark.loop.importing.tables_texts import ROW_ID, row_id
from earmark.loop.importing.utterance_ids import UTTERANCE_ID
from earmark.progress import Job, Progress
from earmark.wording import counted

CHANNEL = "audio_channel"
REMARK_COLUMNS = {NOTE: "note", FLAG: "flagged_for_review"}  # written only if something is in them
_OWN_COLUMNS = {
    TRANSLATION,
    CHANNEL,
    UTTERANCE_ID,
    ROW_ID,
    SOUND_SET,
    *REPORTED_COLUMNS,
    *REMARK_COLUMNS.values(),
}


def export_table(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    yield Progress("Writing the table")
    lines = lines_of(project)
    if not lines and project.items.totals(Kind.SOUND)[0]:
        return (yield from export_sounds(project, target, options))
    if options.drafts is False:
        lines = [replace(line, draft=None) for line in lines]
    rows = [_cells(line) for line in lines]
    header = ["audio", "start", "end", "speaker", "recorded", "text", TRANSLATION, *REPORTED_COLUMNS]
    held = [(one.item, {TRANSCRIPT: one.text, TRANSLATION: one.translation, **one.remarks}) for one in lines]
    for line, (_, texts) in zip(lines, held, strict=True):
        if line.draft and line.draft.value:
            texts[DRAFT] = line.draft.value
    for labels in labels_of(project, options):
        if not labels.label_set.of_sounds:
            column = _heading(labels.label_set.name)
            remember(project, column, labels.label_set)
            remember_file(project, column, target, labels.label_set)
            header += _label_headings(column)
            for row, (item, texts) in zip(rows, held, strict=True):
                texts |= _put_label(project, row, column, labels, item)
    _write(project, target, header, rows, held)
    return ExportReport(counted(len(lines), "utterance"), target)


def export_sounds(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    """A row for each segment in each set. Those in no set keep the columns that they came with."""
    yield Progress("Writing the table")
    restricted = project.recordings.restricted()
    sets = [labels for labels in labels_of(project, options) if labels.label_set.of_sounds]
    members = {item for own in project.label_sets.members().values() for item in own}
    loose = [
        i for i in project.items.all(Kind.SOUND) if i.id not in members and i.recording not in restricted
    ]
    listed = [(item, labels) for labels in sets for item in labels.segments]
    if not listed and not loose:
        raise EarmarkError(f"{project.folder} has no sounds to export.")
    paths = {name: place(project, one) for name, one in project.recordings.all().items()}
    rows = [_item_cells(item, paths[item.recording or ""]) for item in (*(i for i, _ in listed), *loose)]
    held = []
    for row, (item, labels) in zip(rows, listed, strict=False):
        row[SOUND_SET] = labels.label_set.name
        row.pop(LABEL, None)  # from before it was in a set, and perhaps the answer to another question
        held.append((item, _put_label(project, row, LABEL, labels, item)))
    for labels in sets:
        remember(project, labels.label_set.name, labels.label_set)
    header = ["audio", "start", "end", "speaker", "recorded", SOUND_SET, *_label_headings(LABEL)]
    _write(project, target, header, rows, held)
    return ExportReport(counted(len(rows), "sound"), target)


def _heading(name: str) -> str:
    """A label set may be called Speaker or Note, and its column must not be read as that."""
    taken = names_a_field(name) or folded(name).replace(" ", "_") in _OWN_COLUMNS
    return f"{name} ({LABEL})" if taken else name


def _label_headings(column: str) -> list[str]:
    return [column + ending for ending in ("", ORIGIN_ENDING, *GUESS_ENDINGS)]


def _put_label(
    project: Project, row: dict[str, object], column: str, labels: Labels, item: Item
) -> dict[str, str]:
    """Returns what the row says of this set. A column kept from before there was a set fills its gaps."""
    kept = [row.pop(name) for name in list(row) if folded(name) == folded(column)]
    row[column] = label = labels.given.get(item.id, "")
    if kept and not label and not project.answers.history(item.id, labels.label_set.task):
        row[column] = kept[0]
    held = {labels.label_set.task: label}
    if label:
        row[column + ORIGIN_ENDING] = labels.origins[item.id].value
    if item.id in labels.guesses:
        held[guess_key(labels.label_set.task)] = noted_guess(*labels.guesses[item.id])
        row |= {column + ending: v for ending, v in zip(GUESS_ENDINGS, labels.guesses[item.id], strict=True)}
    return held


def _write(
    project: Project,
    target: Path,
    header: Sequence[str],
    rows: Sequence[Mapping[str, object]],
    held: Iterable[tuple[Item, Mapping[str, str]]],
) -> None:
    """`held` is what the rows say by task, which a later import of the table is compared with."""
    header = list(dict.fromkeys([*header, *(name for row in rows for name in row)]))
    write_table(target, header, ([row.get(name, "") for name in header] for row in rows))
    states: dict[str | None, dict[str, dict[str, str]]] = defaultdict(dict)
    for item, texts in held:
        states[item.recording].setdefault(item.id, {}).update(texts)
    with project.transaction():
        for recording, state in states.items():
            if any(any(texts.values()) for texts in state.values()):
                project.exchanges.note(recording, target, state)


def _item_cells(item: Item, audio: Path | None) -> dict[str, object]:
    cells: dict[str, object] = {**item.extra, "speaker": item.speaker, "recorded": item.recorded}
    if audio:
        cells |= {"audio": str(audio), "start": item.start, "end": item.end}
    elif UTTERANCE_ID in item.source:
        cells[UTTERANCE_ID] = item.source[UTTERANCE_ID]
    elif item.kind == Kind.TEXT:
        cells[ROW_ID] = row_id(item)
    if item.channel is not None:
        cells[CHANNEL] = item.channel + 1
    return cells


def _cells(line: Line) -> dict[str, object]:
    item, answer, draft = line.item, line.answer, line.draft
    cells = _item_cells(item, line.audio) | {"text": line.text, TRANSLATION: line.translation}
    cells |= {REMARK_COLUMNS[task]: text for task, text in line.remarks.items()}
    if answer and answer.given:
        cells |= {"text_origin": answer.how.value, "text_author": answer.author, "text_time": answer.time}
    elif answer:
        cells["skipped_as"] = answer.value
    if draft and draft.confidences:
        cells |= {"draft": draft.value, "draft_confidence": round(fmean(draft.confidences), 3)}
    return cells
