"""Tables of utterances: TSV or CSV with an `audio` column, a `text` column or both."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.atomic import atomic_path
from earmark.errors import EarmarkError
from earmark.formats.table_cells import Record, join_cells, leading_records, remove_guards, split_records
from earmark.formats.table_values import CellError, dates, seconds
from earmark.formats.text_file import read_text

TABLE_SUFFIXES = frozenset({".tsv", ".csv", ".tab"})
# An export's own columns. They describe the project's state, so an import passes over them.
REPORTED_COLUMNS = ("text_origin", "text_author", "text_time", "skipped_as", "draft", "draft_confidence")
LABEL = "label"
GUESS_ENDINGS = ("_machine_guess", "_machine_confidence")  # after the heading of a column of labels
SOUND_SET = "sound_set"  # in an export of sounds, whose label each row holds
SPREADSHEET_ERRORS = {"#NAME?", "#VALUE!", "#REF!"}

# Where a table has several names for one field, the earliest here wins and the others are kept as extras.
_NAMES = {
    "audio": "audio audiofile audiopath audiofilepath audiofilename wav wavfile wavpath wavfilename "
    "soundfile mediafile file filepath path filename media recording sound clip",
    "text": "text transcription transcript transcriptions sentence orthography annotation utterance",
    "start": "start starttime begin begintime onset tmin xmin",
    "end": "end endtime stop stoptime tmax xmax",
    "duration": "duration",
    "speaker": "speaker speakerid speakername spk participant talker",
    "recorded": "recorded recordedat recordedon daterecorded recordingdate date datetime",
}
_FIELDS = {name: (field, rank) for field, names in _NAMES.items() for rank, name in enumerate(names.split())}
# As in "start (s)", "end_ms" and ELAN's "Begin Time - hh:mm:ss.ms".
_TIME_HEADING = re.compile(r"(.+?)(?:(ms|msec|millis|milliseconds)|s|secs?|seconds|ssmsec|hhmmss(?:ms)?)")
_MOST_PADDING = 10  # cells for each character, once short rows are filled up to the header's width
_NO_FILE = re.compile(r"(?i)\W*|(grand |sub)?totals?:?|sum:?")


@dataclass(frozen=True)
class Row:
    line: int  # counted from 1, for messages
    audio: Path | None  # absolute
    text: str | None  # None where the table has no text column
    start: float | None
    end: float | None
    speaker: str
    recorded: str  # ISO 8601, or ""
    extra: dict[str, str]  # under the table's own headings, but those that Earmark reads in lower case


def read_table(path: Path) -> list[Row]:
    text = read_text(path)
    try:
        header = _header(path, text)
        return _rows(Path(os.path.normpath(path.absolute())).parent, header, _body(text, header))
    except CellError as error:
        raise EarmarkError(f"{path}, line {error.line}: {error}.") from error


def is_table(path: Path) -> bool:
    """Whether a file named as plain text has a table's header, as Excel's "Unicode text" does."""
    try:
        return sum(map(bool, map(_meaning, _header(path, read_text(path)).cells))) > 1
    except (EarmarkError, CellError):
        return False


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """None becomes an empty cell. The byte-order mark is what makes Excel read UTF-8."""
    text = join_cells(header, rows, _usual_separator(path))
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8-sig", newline="")


def names_a_field(heading: str) -> bool:
    """Whether a column of this name would be read as the audio, the text, a time, the speaker or the date."""
    return bool(_meaning(heading))


def _usual_separator(path: Path) -> str:
    return "," if path.suffix.lower() == ".csv" else "\t"


def _meaning(heading: str) -> tuple[str, int, float] | None:
    """A heading's field, its rank among that field's names, and for times the seconds per unit."""
    name = re.sub(r"[\W_]", "", heading.casefold())
    if name in _FIELDS:
        return (*_FIELDS[name], 1.0)
    unit = _TIME_HEADING.fullmatch(name)
    if unit and _FIELDS.get(unit[1], [""])[0] in ("start", "end", "duration"):
        return (*_FIELDS[unit[1]], 0.001 if unit[2] else 1.0)
    return None


def _header(path: Path, text: str) -> Record:
    """The row near the top that names the most fields. Whatever is above it is a title."""
    if not text.strip():
        raise EarmarkError(f"{path} is empty.")
    declared = re.match(r'(?i)\s*"?sep=(.)', text)
    best, best_score = None, (0, 0)
    for separator in declared[1] if declared else _usual_separator(path) + "\t,;|":
        for record in leading_records(text, separator):
            fields = {meaning[0] for meaning in map(_meaning, record.cells) if meaning}
            score = (len(fields), sum(map(bool, record.cells)))
            if fields & {"audio", "text"} and score > best_score:
                best, best_score = record, score
    if best is None:
        raise EarmarkError(f"{path} needs a header row that names an “audio” or a “text” column.")
    return best


def _body(text: str, header: Record) -> list[Record]:
    named = max(index for index, heading in enumerate(header.cells) if heading) + 1
    # Tables that were joined end to end repeat their header.
    records = [r for r in split_records(text, header) if named == 1 or r.cells != header.cells]
    if named * len(records) > max(_MOST_PADDING * len(text), 2_000_000):
        raise CellError(header.line, f"the header has {named:,} columns, and the rows have far fewer cells")
    # In anyone else's table, an apostrophe is a letter.
    if any(name in header.cells for name in (*REPORTED_COLUMNS, SOUND_SET) if name != "draft"):
        remove_guards([header, *records])
    # Empty cells at the end are harmless if every row has them; otherwise a comma has shifted the row.
    width = max(len(header.cells), min((len(record.cells) for record in records), default=0))
    for record in records:
        if any(record.cells[named:]) or (len(record.cells) > width and header.separator != "\t"):
            cure = "remove the extra tab"
            if header.separator != "\t":
                cure = f"put double quotes around text that contains “{header.separator}”"
            raise CellError(record.line, f"the row has more cells than the header's {named}; {cure}")
        record.cells.extend([""] * (named - len(record.cells)))
    del header.cells[named:]
    return records


def _columns(header: Record) -> tuple[dict[str, tuple[int, float]], dict[str, int]]:
    """Each field's column and unit, and the columns that are kept as extras."""
    meanings = sorted((m[0], m[1], i, m[2]) for i, cell in enumerate(header.cells) if (m := _meaning(cell)))
    fields: dict[str, tuple[int, float]] = {}
    for field, _, index, unit in meanings:
        chosen, _ = fields.setdefault(field, (index, unit))
        if chosen != index and header.cells[chosen].casefold() == header.cells[index].casefold():
            raise CellError(header.line, f"two columns are called “{header.cells[index]}”; rename one")
    if "end" in fields or "start" not in fields:
        fields.pop("duration", None)
    used = {index for index, _ in fields.values()}
    extras: dict[str, int] = {}
    for index, heading in enumerate(header.cells):
        if index not in used:
            name = heading.lower() if heading.lower() in (LABEL, SOUND_SET, "translation") else heading
            extras[name if name and name not in extras else f"{name or 'column'} {index + 1}"] = index
    return fields, extras


def _is_decoration(record: Record, fields: dict[str, tuple[int, float]]) -> bool:
    """A row of totals, units or ruling. One that declares milliseconds is kept, and so refused."""
    if "text" in fields and record.cells[fields["text"][0]].strip("-=_ "):
        return False
    no_file = _NO_FILE.fullmatch(record.cells[fields["audio"][0]])
    return bool(no_file) and not any(cell.strip("()[]") in ("ms", "msec") for cell in record.cells)


def _rows(folder: Path, header: Record, records: list[Record]) -> list[Row]:
    fields, extras = _columns(header)
    if "audio" in fields:
        records = [record for record in records if not _is_decoration(record, fields)]

    def column(field: str) -> list[tuple[int, str]]:
        return [(r.line, r.cells[fields[field][0]].strip() if field in fields else "") for r in records]

    starts, ends, durations = (
        seconds(column(field), fields[field][1]) if field in fields else [None] * len(records)
        for field in ("start", "end", "duration")
    )
    rows = []
    for record, (line, audio), (_, speaker), start, end, duration, recorded in zip(
        records, column("audio"), column("speaker"), starts, ends, durations, dates(column("recorded")),
        strict=True,
    ):  # fmt: skip
        if duration is not None:
            end = round((start or 0.0) + duration, 9)
        if start is not None and end is not None and end < start:
            raise CellError(line, f"the end ({end:g} s) is before the start ({start:g} s)")
        text = record.cells[fields["text"][0]] if "text" in fields else None
        if text in SPREADSHEET_ERRORS:
            raise CellError(line, f"a spreadsheet has replaced the text with {text}; type it again")
        path = Path(os.path.normpath(folder / audio.replace("\\", "/"))) if audio else None
        extra = {name: record.cells[index] for name, index in extras.items()}
        rows.append(Row(line, path, text, start, end, speaker, recorded, extra))
    return rows
