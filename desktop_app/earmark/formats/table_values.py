"""Times and dates as people type them. A column is read whole, because its other cells settle doubts."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from unicodedata import normalize

Column = Sequence[tuple[int, str]]  # line numbers and cells

_BLANKS = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown"}
_TIME = re.compile(
    r"(?:(?:(?P<hours>\d+):)?(?P<minutes>\d+):)?"
    r"(?P<seconds>(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d\d?)?)(?P<unit>ms|s|secs?|seconds)?"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_CLOCK = re.compile(
    r"(?i)(?:T|,? +(?:at )?)(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)? *(?:([ap])\.?m\.?)? *"
    r"(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$"
)
# Not the calendar module's names, which change with the computer's language.
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = re.compile(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+")
_SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)


class CellError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


def seconds(column: Column, unit: float) -> list[float | None]:
    """Reads 83.5, 83,5, 1:23.5 and 00:01:23,500. `unit` is the seconds that a bare 1 stands for."""
    cells = [(line, cell, re.sub(r"[\s'’]", "", normalize("NFKC", cell).lower())) for line, cell in column]
    decimal_marks = {
        marks[-1] for _, _, c in cells if (marks := re.findall("[.,]", c)) and not _GROUPED.fullmatch(c)
    }
    values: list[float | None] = []
    for line, cell, number in cells:
        if number in _BLANKS:
            values.append(None)
            continue
        grouped = _GROUPED.fullmatch(number)
        if grouped and grouped[1] not in decimal_marks and (decimal_marks or unit != 1):
            raise CellError(line, f"“{cell}” could be thousands or a fraction; write it like the other times")
        if "." in number and "," in number:
            number = number.replace(min(".,", key=number.rindex), "")
        parts = _TIME.fullmatch(number.replace(",", ".")) if len(number) <= 40 else None
        if parts is None:
            raise CellError(line, f"“{cell}” is not a time; write seconds (83.5) or 0:01:23.5")
        scale = 0.001 if parts["unit"] == "ms" else 1 if parts["unit"] or parts["minutes"] else unit
        whole_minutes = 60 * int(parts["hours"] or 0) + int(parts["minutes"] or 0)
        values.append(round(60 * whole_minutes + float(parts["seconds"]) * scale, 9))
    return values


def dates(column: Column) -> list[str]:
    """ISO 8601, as precise as the cell was; "" for an empty cell."""
    readings = {cell: (_date(cell, True), _date(cell, False)) for cell in {cell for _, cell in column}}
    day_first = any(first and not second for first, second in readings.values())
    month_first = any(second and not first for first, second in readings.values())
    values = []
    for line, cell in column:
        first, second = readings[cell]
        if first and second and first != second:
            dotted = re.match(r"\d+\.", cell) and not month_first  # where dots are used, the day comes first
            if day_first == month_first and not dotted:
                raise CellError(line, f"“{cell}” could be {first[:10]} or {second[:10]}; write it that way")
            first = second if month_first else first
        if first is None and second is None:
            raise CellError(line, f"“{cell}” is not a date; write it as year-month-day, like 2016-02-18")
        values.append(first or second or "")
    return values


def _date(cell: str, day_first: bool) -> str | None:
    if cell.lower() in _BLANKS:
        return ""
    if re.fullmatch(r"(18|19|20)\d\d", cell):
        return cell
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell):  # a date cell that lost its format
        moment = _SPREADSHEET_DAY_ZERO + timedelta(seconds=round(float(cell.replace(",", ".")) * 86400))
        return moment.isoformat().removesuffix("T00:00:00")
    clock = _CLOCK.search(cell) if len(cell) < 80 else None
    try:
        if re.match(r"\d{8}T\d{4}", cell):
            return datetime.fromisoformat(cell).isoformat()
        day = _day(_WEEKDAY.sub("", cell[: clock.start()] if clock else cell), day_first)
        return datetime.combine(date.fromisoformat(day), _clock(clock)).isoformat() if clock else day
    except (ValueError, OverflowError):
        return None


def _day(text: str, day_first: bool) -> str:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    parts = re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b| of ", " ", text.lower()))
    named = [part for part in parts if not part.isdigit()]
    if len(named) == 1 and len(named[0]) >= 3:
        parts.remove(named[0])
        (month,) = (str(n) for n, name in enumerate(_MONTHS.split(), 1) if name.startswith(named[0]))
        parts.insert(1, month)
    elif len(parts) == 3 and len(parts[0]) <= 2 and not day_first:
        parts[:2] = parts[1], parts[0]
    if len(parts) == 2:
        year, month = sorted(parts, key=len, reverse=True)
        return date.fromisoformat(f"{year}-{month:0>2}-01").isoformat()[:7]
    year, month, day = parts if parts and len(parts[0]) == 4 else reversed(parts)
    if len(year) == 2:  # a recording is never from the future
        year = ("20" if 2000 + int(year) <= date.today().year else "19") + year
    return date.fromisoformat(f"{year}-{month:0>2}-{day:0>2}").isoformat()


def _clock(clock: re.Match[str]) -> time:
    hour, minute, second, fraction, half, zone = clock.groups("")
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    return time.fromisoformat(
        f"{hours:02}:{minute}:{second or '00'}{fraction}{'Z' if zone.isalpha() else zone}"
    )
