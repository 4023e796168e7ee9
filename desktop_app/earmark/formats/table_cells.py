"""Separated text into cells and back, for languages in which quotes and apostrophes are letters.

The csv module takes any quote at a cell's start as syntax: it drops it, and swallows rows up to the next one.
Here quotes are syntax only where a spreadsheet or a program would have written them.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Real

from earmark.audio.reading import AUDIO_SUFFIXES

_TITLE_ROWS = 50
_LINE_END = re.compile(r"\r\n?|\n")
_AUDIO_NAME = "(?i:" + "|".join(re.escape(suffix) for suffix in sorted(AUDIO_SUFFIXES)) + ")"
# What a spreadsheet would run, and what would be mistaken for such a cell behind its guarding apostrophe.
_NEEDS_GUARD = re.compile(r"['\s]*[=+\-@]")
_NEEDS_QUOTES = re.compile(r'^["\s]|\s$|[\t\r\n]')


@dataclass(frozen=True)
class Record:
    line: int
    cells: list[str]
    separator: str
    span: tuple[int, int]  # in the text, the line end included


def leading_records(text: str, separator: str) -> Iterator[Record]:
    """The first rows that are not empty, among which the header is."""
    return islice(_records(text, separator, 0, lambda cell: cell.count("\n") < 2), _TITLE_ROWS)


def split_records(text: str, header: Record) -> list[Record]:
    """The rows below the header that are not empty."""
    return list(_records(text, header.separator, header.span[1], _quoting_rule(text, header)))


def remove_guards(records: Iterable[Record]) -> None:
    """Undo `guarded`, in place."""
    for record in records:
        record.cells[:] = [c[1:] if c[:1] == "'" and _NEEDS_GUARD.match(c) else c for c in record.cells]


def join_cells(header: Sequence[str], rows: Iterable[Sequence[object]], separator: str) -> str:
    table = [[guarded(value) for value in row] for row in [header, *rows]]
    # A quoted header tells the reader that every quoted cell is meant as one.
    quote_header = any(_NEEDS_QUOTES.search(cell) for row in table for cell in row)

    def written(cell: str, forced: bool) -> str:
        if forced or _NEEDS_QUOTES.search(cell) or (separator == "," and ("," in cell or '"' in cell)):
            return '"' + cell.replace('"', '""') + '"'
        return cell

    return "".join(
        separator.join(written(cell, quote_header and index == 0) for cell in row) + "\n"
        for index, row in enumerate(table)
    )


def guarded(value: object) -> str:
    cell = "" if value is None else str(value)
    return "'" + cell if _NEEDS_GUARD.match(cell) and not isinstance(value, Real) else cell


def _quoting_rule(text: str, header: Record) -> Callable[[str], bool]:
    """Given what stands between a cell's two quotes: are they syntax?"""
    separator = re.escape(header.separator)
    if re.search(rf'(^|{separator}) *"', text[slice(*header.span)]):
        return lambda cell: True
    if header.separator != "\t":
        another_row = re.compile(rf"{_AUDIO_NAME} *({separator}|[\r\n])")
        return lambda cell: not (_LINE_END.search(cell) and another_row.search(cell))
    quoted_names = re.search(rf'{_AUDIO_NAME}"[\t\r\n]', text)
    # Excel also quotes commas in tab-separated text, but then it quotes all of them.
    bare_commas = re.search(r'[\t\r\n][^"\t\r\n,]*+,', text[header.span[1] - 1 :])

    def is_syntax(cell: str) -> bool:
        if _LINE_END.search(cell):
            return "\t" not in cell and len(header.cells) > 1
        return "\t" not in cell and bool(quoted_names or '""' in cell or ("," in cell and not bare_commas))

    return is_syntax


def _records(text: str, separator: str, at: int, is_syntax: Callable[[str], bool]) -> Iterator[Record]:
    escaped = re.escape(separator)
    quoted = re.compile(rf' *+"((?:[^"]++|"")*+)" *+(?=[{escaped}\r\n]|\Z)')
    plain = re.compile(rf"[^{escaped}\r\n]*")
    line = 1 + len(_LINE_END.findall(text, 0, at))
    while at < len(text):
        start, cells = at, []
        while True:
            if (match := quoted.match(text, at)) and is_syntax(match[1]):
                cells.append(match[1].replace('""', '"'))
            elif match := plain.match(text, at):
                cells.append(match[0].strip())
            at += len(match[0]) + 1 if match else 1
            if text[at - 1 : at] != separator:
                break
        at += text[at - 1 : at + 1] == "\r\n"
        if any(cells):
            yield Record(line, cells, separator, (start, at))
        line += len(_LINE_END.findall(text, start, at))
