"""A gestural score: a row for each articulator, a bar for each gesture, and under them what is heard."""

from itertools import accumulate, groupby

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from earmark.phonetics.gestures import ARTICULATORS, Gesture, Pattern, Score
from earmark.phonetics.patterns import GAP, sound_of, symbol_of
from earmark.phonetics.pronouncing import Pronunciation
from earmark.ui.theme import colours, scaled

_MARGIN, _WIDEST = 10, 110  # pixels; the second for one segment
_BRIEF = 0.5  # of a segment: the width of a pattern that the dictionary form lacks, and of a silence


class ScoreView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Gestural score")
        self.gestures: list[Gesture] = []
        self.moved: list[Gesture] = []  # those that overlap others differently from the dictionary form
        self._heard: list[str] = []  # for each pattern
        self._widths: list[float] = []
        self._row = self.fontMetrics().height() + 10
        self.setFixedHeight((len(ARTICULATORS) + 1) * self._row + 2 * _MARGIN)

    def clear(self) -> None:
        self.gestures, self.moved, self._heard, self._widths = [], [], [], []
        self.setAccessibleDescription("")
        self.update()

    def show_score(self, score: Score, shown: Pronunciation, dictionary: Pronunciation) -> None:
        patterns, usual = shown.variant.patterns, dictionary.variant.patterns
        self.gestures = score.gestures(patterns)
        self.moved = _moved(self.gestures, score.gestures(usual))
        sounds = [sound_of(score.postures, pattern) for pattern in patterns]
        self._heard = ["" if sound.segment == GAP else symbol_of(sound, score) for sound in sounds]
        own = {_made(score.gestures(usual), at) for at in range(1, len(usual) - 1)}
        self._widths = [1 if _made(self.gestures, at) in own else _BRIEF for at in range(len(patterns))]
        self.setAccessibleDescription(
            "; ".join(f"{ARTICULATORS[each.articulator]} {each.target}" for each in self.gestures)
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look, align, row = colours(), Qt.AlignmentFlag, self._row
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(look.line))
            painter.setBrush(QColor(look.panel))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            if not self.gestures:
                return
            names = [name.capitalize() for name in (*ARTICULATORS, "pattern")]
            left = 2 * _MARGIN + max(map(self.fontMetrics().horizontalAdvance, names))
            scale = min(_WIDEST, (self.width() - left - _MARGIN) / sum(self._widths))
            xs = [left + scale * x for x in accumulate(self._widths, initial=0)]
            bottom = _MARGIN + row * len(ARTICULATORS)
            painter.setPen(QPen(QColor(look.line), 1, Qt.PenStyle.DashLine))
            painter.drawLines([QLineF(x, _MARGIN, x, bottom) for x in xs[1:-1]])
            painter.setPen(QColor(look.quiet))
            for at, name in enumerate(names):
                painter.drawText(QRectF(_MARGIN, _MARGIN + at * row, left, row), align.AlignVCenter, name)
            painter.setPen(QColor(look.text))
            painter.setFont(scaled(self.font(), 1.15))
            for symbol, run in groupby(range(len(self._heard)), self._heard.__getitem__):
                first, *rest = run
                area = QRectF(xs[first], bottom, xs[first + len(rest) + 1] - xs[first], row)
                painter.drawText(area, align.AlignCenter | Qt.TextFlag.TextDontClip, symbol)
            painter.setFont(scaled(self.font(), 0.9))
            for each in self.gestures:
                ink, wash = (
                    (look.unsure, look.unsure_wash) if each in self.moved else (look.accent, look.accent_wash)
                )
                bar = QRectF(
                    xs[each.onset], _MARGIN + each.articulator * row, xs[each.offset] - xs[each.onset], row
                )
                bar.adjust(1, 3, -1, -3)
                painter.setPen(QPen(QColor(ink), 2 if each in self.moved else 1))
                painter.setBrush(QColor(wash))
                painter.drawRoundedRect(bar, 4, 4)
                painter.setPen(QColor(look.text))
                text = painter.fontMetrics().elidedText(
                    each.target, Qt.TextElideMode.ElideRight, int(bar.width()) - 2
                )
                painter.drawText(bar, align.AlignCenter, text)


def _made(gestures: list[Gesture], pattern: int) -> Pattern:
    return tuple(at for at, each in enumerate(gestures) if each.onset <= pattern < each.offset)


def _moved(gestures: list[Gesture], usual: list[Gesture]) -> list[Gesture]:
    """Those with an edge that has left most of the edges that it used to fall with."""
    edges = [
        (each, old, new)
        for each, before in zip(gestures, usual, strict=True)
        for old, new in ((before.onset, each.onset), (before.offset, each.offset))
    ]
    places = {old: [new for _, other, new in edges if other == old] for _, old, _ in edges}
    return [each for each, old, new in edges if new != max(places[old], key=places[old].count)]
