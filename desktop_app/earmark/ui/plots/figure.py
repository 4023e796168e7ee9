"""What a plot shows, as plain values. The screen, the pictures and the table all come from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

MOST_BARS = 16  # that are drawn
MOST_ROWS = 14  # of a matrix


class Style(Enum):
    DOTS = auto()  # joined by a line
    LINE = auto()
    SCATTER = auto()
    FORECAST = auto()  # carries on the series before it
    GUIDE = auto()  # a reference to read the others against


@dataclass(frozen=True)
class Series:
    name: str
    x: Sequence[float]
    y: Sequence[float]
    style: Style = Style.DOTS
    tips: Sequence[str] = ()  # for each point
    low: Sequence[float] = ()  # a band
    high: Sequence[float] = ()


@dataclass(frozen=True)
class Lines:
    title: str
    term: str  # the technical name, for the tooltip
    x_label: str
    y_label: str
    series: Sequence[Series]
    top: float = 0  # of the axis; 0 shows every point
    rising: bool = False  # which leaves the top left free for the legend, rather than the bottom left
    marks: Sequence[tuple[float, str]] = ()  # upright lines, each with its x and a word

    def table(self) -> tuple[list[str], list[list[object]]]:
        header = ["series", self.x_label, self.y_label]
        if any(series.low for series in self.series):
            header += ["low", "high"]
        if any(series.tips for series in self.series):
            header.append("note")
        rows = []
        for series in self.series:
            for at, (x, y) in enumerate(zip(series.x, series.y, strict=True)):
                cells = {"series": series.name, self.x_label: round(x, 4), self.y_label: round(y, 4)}
                if series.low:
                    cells |= {"low": round(series.low[at], 4), "high": round(series.high[at], 4)}
                if series.tips:
                    cells["note"] = series.tips[at]
                rows.append([cells.get(name) for name in header])
        return header, rows


@dataclass(frozen=True)
class Bar:
    name: str  # may be a user's text
    percent: float
    letters: int  # that it was measured on


@dataclass(frozen=True)
class Bars:
    title: str
    term: str
    x_label: str
    y_label: str
    bars: Sequence[Bar]

    def table(self) -> tuple[list[str], list[list[object]]]:
        header = [self.y_label, self.x_label, "letters measured"]
        return header, [[bar.name, round(bar.percent, 4), bar.letters] for bar in self.bars]


@dataclass(frozen=True)
class Matrix:
    """How often each name (a row) was taken for each other (a column)."""

    title: str
    term: str
    x_label: str
    y_label: str
    names: Sequence[str]  # may be a user's text
    counts: Sequence[Sequence[int]]

    def table(self) -> tuple[list[str], list[list[object]]]:
        rows: list[list[object]] = [
            [name, *counts] for name, counts in zip(self.names, self.counts, strict=True)
        ]
        return [self.y_label, *self.names], rows

    def confusions(self) -> list[tuple[int, int, int]]:
        """Row, column and count of the cells off the diagonal, the largest first."""
        cells = [(y, x, n) for y, row in enumerate(self.counts) for x, n in enumerate(row) if n and x != y]
        return sorted(cells, key=lambda cell: -cell[2])

    def readable(self) -> "Matrix":
        """If there are too many names to draw, the most confused, with the rest as one."""
        if len(self.names) <= MOST_ROWS:
            return self
        wanted = [*(at for cell in self.confusions() for at in cell[:2]), *range(len(self.names))]
        kept = list(dict.fromkeys(wanted))[: MOST_ROWS - 1]
        place = {at: new for new, at in enumerate(kept)}
        counts = [[0] * MOST_ROWS for _ in range(MOST_ROWS)]
        for y, row in enumerate(self.counts):
            for x, count in enumerate(row):
                if y in place or x in place:  # among the rest, right and wrong would share a cell
                    counts[place.get(y, -1)][place.get(x, -1)] += count
        names = [*(self.names[at] for at in kept), "(rest)"]
        return replace(self, names=names, counts=counts)


Figure = Lines | Bars | Matrix


def error_top(curves: Sequence[Sequence[float]]) -> float:
    """The top of an axis of error rates. It leaves off a first model that is hundreds of percent wrong."""
    errors = [error for curve in curves for error in curve]
    shown = [curve[-1] for curve in curves if curve] + [error for error in errors if error <= 100]
    return max(1, *shown) * (1.1 if max(shown) == max(errors) else 1.3)
