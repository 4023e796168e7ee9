"""A table's rows as utterances."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from earmark.audio.spans import checked_span
from earmark.corpus.records import FLAG, FLAGGED, TRANSCRIPT, TRANSLATION, Item, Kind, digest, span_id
from earmark.errors import EarmarkError
from earmark.formats.table import REPORTED_COLUMNS, Row, read_table
from earmark.formats.table_cells import guarded
from earmark.loop.exporting.tables import CHANNEL, REMARK_COLUMNS
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.merging import Arrival, merge
from earmark.loop.importing.utterance_ids import UTTERANCE_ID, known_ids
from earmark.progress import Job, Progress
from earmark.wording import counted

# Labelled spans that are typically shorter than this are sounds, not utterances.
_SOUND_SECONDS = 0.4
_UNFLAGGED = {"", "no", "n", "false", "0", "-"}


def import_table(intake: Intake, path: Path) -> Job[None]:
    arrivals = yield from table_arrivals(intake, path)
    if not arrivals:
        raise EarmarkError(f"{path} has no row that could be used.")
    merge(intake, path, [one for one in arrivals if not intake.cut_later(one.item, one.recording, one.texts)])


def table_arrivals(intake: Intake, path: Path) -> Job[list[Arrival]]:
    """One for each usable row, in order. The other rows are reported."""
    rows = read_table(path)
    kind = _kind(rows)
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
            elif row.extra.get(UTTERANCE_ID) and (known := known_ids(intake).get(row.extra[UTTERANCE_ID])):
                recording = intake.project.recordings.find(known.recording or "")
                arrival = Arrival(known, recording, _arrival(path, row, known).texts)
            elif intake.options.audio_only:
                continue
            elif row.text:
                repeats[row.text] += 1
                arrival = _arrival(
                    path, row, Item(digest(Kind.TEXT, row.text, repeats[row.text]), kind=Kind.TEXT)
                )
            else:
                raise EarmarkError(f"it has no {'audio and no ' if with_audio else ''}text.")
        except EarmarkError as error:
            intake.report.problems.append(f"{path}, line {row.line}: {error}")
        else:
            arrivals += filter(None, [arrival])
    return arrivals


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
    return Arrival(item, None, {task: text for task, text in texts.items() if text is not None})


def _kind(rows: Sequence[Row]) -> Kind:
    spans = [
        row.end - row.start
        for row in rows
        if row.start is not None and row.end is not None and row.text is None and "label" in row.extra
    ]
    return Kind.SOUND if spans and median(spans) < _SOUND_SECONDS else Kind.UTTERANCE
