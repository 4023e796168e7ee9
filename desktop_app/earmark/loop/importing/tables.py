"""A table's rows as utterances."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from earmark.audio.spans import checked_span
from earmark.corpus.label_sets import LabelSet
from earmark.corpus.records import FLAG, FLAGGED, TRANSCRIPT, TRANSLATION, Item, Kind, digest, span_id
from earmark.errors import EarmarkError
from earmark.formats.table import LABEL, REPORTED_COLUMNS, SOUND_SET, Row, read_table
from earmark.formats.table_cells import guarded
from earmark.loop.backups.table import RESTRICTED
from earmark.loop.exporting.tables import CHANNEL, REMARK_COLUMNS
from earmark.loop.importing.intake import Intake, check_count
from earmark.loop.importing.label_names import folded, known_set, share_known
from earmark.loop.importing.merging import Arrival
from earmark.loop.importing.origins import with_origins
from earmark.loop.importing.sounds import LETTER, merge_with_sounds
from earmark.loop.importing.tables_labels import (
    column_named,
    is_machine_column,
    label_columns,
    labelled,
    stated_how,
    with_labels,
)
from earmark.loop.importing.tables_texts import ROW_ID, identified
from earmark.loop.importing.utterance_ids import UTTERANCE_ID, known_ids
from earmark.progress import Job, Progress
from earmark.wording import counted

# Labelled spans that are typically shorter than this are sounds, not utterances.
_SOUND_SECONDS = 0.4
_ORIGIN, _DRAFT = "text_origin", "draft"
_UNFLAGGED = {"", "no", "n", "false", "0", "-"}


def import_table(intake: Intake, path: Path) -> Job[None]:
    rows = read_table(path)
    kind = _kind(intake, rows)
    check_count(path, 0 if kind == Kind.SOUND else len(rows))
    columns = label_columns(intake, path, _headings(rows), kind == Kind.SOUND) if rows else []
    arrivals = yield from _arrivals(intake, path, rows, kind)
    if not arrivals:
        raise EarmarkError(f"{path} has no row that could be used.")
    arrivals = [one for one in arrivals if not intake.cut_later(one.item, one.recording, one.texts)]
    with intake.project.transaction():
        arrivals = identified(intake.project, path, arrivals, columns)
        bare = labelled(intake, path, arrivals, columns) if arrivals else []
        bare = with_origins(intake.project, path, bare, _holds_guesses(rows))
        items = merge_with_sounds(intake, path, bare)
        # An earlier import may have kept a column as it was, and that copy would go stale.
        for column in () if intake.options.audio_only else columns:
            if any(column in one.item.extra for one in arrivals) and all(
                column not in a.item.extra for a in bare
            ):
                intake.project.items.drop_extra(items, column)


def table_arrivals(intake: Intake, path: Path, blanks: bool = False) -> Job[list[Arrival]]:
    """One for each usable row, in order, with any label still in its item's `extra`. Others are reported.

    With `blanks`, a row needs neither audio nor text.
    """
    rows = read_table(path)
    return _arrivals(intake, path, rows, _kind(intake, rows), blanks)


def possible_label_columns(path: Path) -> list[str]:
    return [name for name in _headings(read_table(path)) if name != SOUND_SET and not is_machine_column(name)]


def sound_arrivals(intake: Intake, path: Path, label_set: LabelSet, column: str | None) -> Job[list[Arrival]]:
    """The rows as segments of this set, whatever their length. `column` is "" for a guess, None for none."""
    rows = [replace(row, text=None) for row in read_table(path)]
    headings, own = _headings(rows), []
    if SOUND_SET in headings:
        names = {name: known_set(intake.project, name, True) for name in {r.extra[SOUND_SET] for r in rows}}
        # Another set's segments may be taken over, but its labels answer another question.
        own = [row for row in rows if names[row.extra[SOUND_SET]] == label_set]
        rows = own or (rows if column else [replace(row, extra=row.extra | {LABEL: ""}) for row in rows])
    values = [row.extra.get(LABEL, "") for row in rows]
    answers = bool(own) or share_known(label_set, values) > 0.5
    if column:
        column = column_named(path, headings, column)
    elif column is not None:
        usual = LABEL if answers or not label_set.classes else None
        column = next((name for name in headings if folded(name) == folded(label_set.name)), usual)
        if not column and any(values):
            intake.report.problems.append(
                f"The column {LABEL} of {path.name} does not hold the classes of {label_set.name}, so it gave"
                " no labels. If it should, choose it as the column of labels."
            )
    # Shown beside a check item, its label would give the answer away.
    if column != LABEL and not answers:
        rows = [replace(row, extra={LETTER: v} | row.extra) for row, v in zip(rows, values, strict=True)]
    arrivals = yield from _arrivals(intake, path, rows, Kind.SOUND)
    if not arrivals:
        cause = intake.report.problems[-1] if intake.report.problems else ""
        raise EarmarkError(f"{path} has no row with audio that could be used. {cause}".strip())
    arrivals = [
        with_labels(intake, path, one, {column or "": label_set}, [SOUND_SET, LABEL]) for one in arrivals
    ]
    return with_origins(intake.project, path, arrivals, _holds_guesses(rows))


def _arrivals(
    intake: Intake, path: Path, rows: Sequence[Row], kind: Kind, blanks: bool = False
) -> Job[list[Arrival]]:
    with_audio = any(row.audio for row in rows)
    # Times with no audio column, as ELAN and Praat write them, are of the table's namesake.
    namesake = None if with_audio else intake.audio.with_stem(path.stem, path.parent)
    repeats: Counter[str] = Counter()
    arrivals: list[Arrival] = []
    for at, row in enumerate(rows):
        yield Progress(f"Reading {path.name}", at, len(rows))
        try:
            if audio := row.audio or (namesake if row.end is not None else None):
                arrival = _spoken(intake, path, row, audio, kind)
            elif kind == Kind.SOUND:
                raise EarmarkError("it has no audio.")
            elif row.extra.get(UTTERANCE_ID) and (known := known_ids(intake).get(row.extra[UTTERANCE_ID])):
                recording = intake.project.recordings.find(known.recording or "")
                arrival = replace(_arrival(path, row, known), item=known, recording=recording)
            elif intake.options.audio_only:
                continue
            elif (text := row.text or "").strip() or blanks:
                repeats[text] += 1
                name = digest(Kind.TEXT, text, repeats[text])
                arrival = _arrival(path, row, Item(name, kind=Kind.TEXT))
            else:
                raise EarmarkError(f"it has no {'audio and no ' if with_audio else ''}text.")
        except EarmarkError as error:
            intake.report.problems.append(f"{path}, line {row.line}: {error}")
        else:
            arrivals += filter(None, [arrival])
    return arrivals


def _holds_guesses(rows: Sequence[Row]) -> bool:
    columns = [name for row in rows[:1] for name in row.extra if is_machine_column(name)] + [
        "draft_confidence"
    ]
    return any(row.extra.get(name) for row in rows for name in columns)


def channel_of(row: Row, channels: int) -> int | None:
    """Tables count channels from 1."""
    named = row.extra.get(CHANNEL, "")
    if named and named not in map(str, range(1, channels + 1)):
        raise EarmarkError(f"its {CHANNEL} is {named}, and the audio has {counted(channels, 'channel')}.")
    return int(named) - 1 if named else None


def _spoken(intake: Intake, path: Path, row: Row, audio: Path, kind: Kind) -> Arrival | None:
    recording = intake.recording(audio)
    if not recording:
        return None
    start, end = checked_span(audio, recording.duration, row.start, row.end)
    channel = channel_of(row, recording.channels)
    item = Item(
        span_id(kind, recording.id, channel, start, end), recording.id, start, end, channel, kind=kind
    )
    # A backup's table. An export has the author too, and any such column in it is the user's own.
    if RESTRICTED in row.extra and _ORIGIN in row.extra and "text_author" not in row.extra:
        if row.extra[RESTRICTED]:
            intake.project.recordings.restrict([recording.id])
        row = replace(row, extra=row.extra | {RESTRICTED: ""})
    arrival = _arrival(path, row, item)
    texts = {task: _as_stored(intake, item, task, text) for task, text in arrival.texts.items()}
    return replace(arrival, recording=recording, texts=texts)


def _as_stored(intake: Intake, item: Item, task: str, text: str) -> str:
    """An export that has lost its own columns still has the apostrophes that guard against formulas."""
    history = intake.project.answers.history(item.id, task) if text.startswith("'") else []
    if any(answer.value == text for answer in history):
        return text
    return next((answer.value for answer in history if guarded(answer.value) == text), text)


def _arrival(path: Path, row: Row, item: Item) -> Arrival:
    texts = {TRANSCRIPT: row.text, TRANSLATION: row.extra.get(TRANSLATION)}
    taken = {TRANSLATION, CHANNEL, *REPORTED_COLUMNS}
    tasks = {column: task for task, column in REMARK_COLUMNS.items()}
    for name, value in row.extra.items():
        if (task := tasks.pop(name.casefold().replace(" ", "_"), None)) is not None:
            taken.add(name)
            flag = "" if value.strip().casefold() in _UNFLAGGED else FLAGGED
            texts[task] = flag if task == FLAG else value
    extra = {name: value for name, value in row.extra.items() if value and name not in taken}
    item = replace(item, speaker=row.speaker, recorded=row.recorded, source={"file": path.name}, extra=extra)
    exported = _ORIGIN in row.extra or SOUND_SET in row.extra
    draft = row.extra.get(_DRAFT, "") if exported else ""
    hows = stated_how(TRANSCRIPT, row.text or "", row.extra.get(_ORIGIN, ""), draft)
    return Arrival(
        item, None, {task: text for task, text in texts.items() if text is not None}, hows, exported
    )


def _headings(rows: Sequence[Row]) -> list[str]:
    """Of the columns that can hold labels."""
    taken = {TRANSLATION, CHANNEL, ROW_ID, *REPORTED_COLUMNS, *REMARK_COLUMNS.values()}
    return [name for row in rows[:1] for name in row.extra if folded(name).replace(" ", "_") not in taken]


def _kind(intake: Intake, rows: Sequence[Row]) -> Kind:
    spans = [r.end - r.start for r in rows if r.start is not None and r.end is not None and r.text is None]
    headings = _headings(rows) if spans else []
    of_sounds = [name for name in headings if known_set(intake.project, name, of_sounds=True)]
    # Any table may call its column `label`, so that name says nothing of its kind.
    if SOUND_SET in headings or set(of_sounds) - {LABEL}:
        return Kind.SOUND
    labels = {LABEL, *map(folded, intake.options.label_columns)}.intersection(map(folded, headings))
    return Kind.SOUND if labels and median(spans) < _SOUND_SECONDS else Kind.UTTERANCE
