"""What the readers of a recogniser's output share: their result and their assumptions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil, log
from pathlib import Path

from earmark.lattice.graph import EMPTY, Lattice, Scales
from earmark.lattice.network import ConfusionNetwork
from earmark.lattice.pivot import Pivot, align

# Only marked symbols: "sil" and "sp" are words somewhere, and "!" also writes a click. * is any text.
NON_WORDS = (
    *("<s>", "</s>", "!ENTER", "!EXIT", "!SENT_START", "!SENT_END", "SENT-START", "SENT-END"),
    *("!SIL", "!sil", "<SIL>", "<sil>", "<NOISE>", "<noise>", "<SPOKEN_NOISE>", "<blk>", "[*]", "++*++"),
)
_EMPTY_SYMBOLS = ("", "<eps>", "!NULL")

_LEAST_POSTERIOR = 1e-30


@dataclass(frozen=True, eq=False)
class Decoding:
    """One utterance's lattice, with times from the utterance's start."""

    id: str
    lattice: Lattice
    scales: Scales
    arcs: int  # as counted in the file
    final: bool = False  # its scores are confidences, with no language model left to replace
    decided: bool = False  # its best path is the recogniser's answer, however unsure

    def network(self, pivot: Pivot = "best", use_times: bool = True, seed: int = 0) -> ConfusionNetwork:
        if self.decided:
            return align(self.lattice, self.scales, choose_pivot=True)
        return align(self.lattice, self.scales, pivot, use_times, seed)


@dataclass
class Reading:
    """How to read a file. None takes what the file says, or else the format's custom."""

    words: Path | None = None
    acoustic_scale: float | None = None
    frame_shift: float = 0.01
    non_words: Sequence[str] = NON_WORDS
    dropped: set[str] = field(default_factory=set)  # the non-words met so far

    def spoken(self, symbol: str) -> str:
        """The symbol, or the empty word if it is no word."""
        if symbol in _EMPTY_SYMBOLS:
            return ""
        if self._non_word.fullmatch(symbol):
            self.dropped.add(symbol)
            return ""
        return symbol

    def numbered(self, symbols: Sequence[str]) -> tuple[tuple[str, ...], list[int]]:
        """A lattice's word list for these symbols, and each symbol's place in it."""
        words = {"": EMPTY}
        places = {s: words.setdefault(self.spoken(s), len(words)) for s in dict.fromkeys(symbols)}
        return tuple(words), [places[symbol] for symbol in symbols]

    @cached_property
    def _non_word(self) -> re.Pattern[str]:
        return re.compile("|".join(re.escape(symbol).replace(r"\*", ".+") for symbol in self.non_words))


class Sausage:
    """Builds a lattice from words that follow one another, each with its posterior."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._arcs: list[tuple[int, int, str, float]] = []
        self.times = [0.0]

    def state(self, time: float) -> int:
        self.times.append(time)
        return len(self.times) - 1

    def arc(self, source: int, target: int, word: str = "", posterior: float = 1.0) -> None:
        self._arcs.append((source, target, word, log(max(posterior, _LEAST_POSTERIOR))))

    def chosen(self, source: int, target: int, word: str, confidence: float) -> None:
        """The doubt is split among less likely empty arcs, so that the word stays on the best path."""
        self.arc(source, target, word, confidence)
        rivals = ceil((1 - confidence) / confidence * 1.001)
        for _ in range(rivals):
            self.arc(source, target, "", (1 - confidence) / rivals)

    def lattice(self, final: int, timed: bool, name: str) -> Lattice:
        source, target, symbols, scores = zip(*self._arcs, strict=True) if self._arcs else ((),) * 4
        words, word = self._reading.numbered(symbols)
        columns = source, target, word, scores, [0.0] * len(scores)
        times = self.times if timed else None
        return Lattice.from_arcs(words, *columns, start=0, final=final, times=times, name=name)
