"""NIST's CTM: one timed word on each line, with an optional confidence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.formats.decoding import Decoding, Reading, Sausage
from earmark.formats.kaldi_data import read_symbols
from earmark.formats.unpacking import number_in, numbered_lines, span_in
from earmark.lattice.graph import Scales
from earmark.lattice.network import Word

_LEAST_CONFIDENCE = 0.01


@dataclass(frozen=True)
class Timed:
    word: str
    start: float
    end: float
    confidence: float


# What was said at one place: each alternative is a row of words. Mostly there is one, of one word.
Stretch = list[list[Timed]]


def span_of(stretches: Iterable[Stretch]) -> tuple[float, float]:
    words = [word for stretch in stretches for row in stretch for word in row]
    return min(word.start for word in words), max(word.end for word in words)


def read_ctm(path: Path, reading: Reading) -> dict[tuple[str, str], list[Stretch]]:
    """By file or utterance, and channel; in order of time."""
    tracks: dict[tuple[str, str], list[Stretch]] = defaultdict(list)
    group: Stretch | None = None  # between <ALT_BEGIN> and <ALT_END>
    for number, line in numbered_lines(path):
        if line.startswith((";;", "#")):
            continue
        fields = line.split()
        try:
            if len(fields) < 5:
                raise ValueError("it needs a file, a channel, a start, a duration and a word")
            track, mark = tracks[fields[0], fields[1]], fields[4].upper()
            if mark == "<ALT_BEGIN>":
                group = [[]]
                track.append(group)
            elif mark in ("<ALT>", "<ALT_END>"):
                if group is None:
                    raise ValueError(f"{mark} has no <ALT_BEGIN> before it")
                if mark == "<ALT>":
                    group.append([])
                else:
                    group = None
            elif group is None:
                track.append([[_timed(fields)]])
            elif fields[4] != "@":
                group[-1].append(_timed(fields))
        except ValueError as error:
            raise EarmarkError(f"{path}, line {number}: {error}.") from error
    found = {
        key: sorted(filter(any, track), key=lambda stretch: span_of([stretch])[0])
        for key, track in tracks.items()
        if any(map(any, track))
    }
    if not found:
        raise EarmarkError(f"{path} holds no words.")
    _spell([row for track in found.values() for stretch in track for row in stretch], reading)
    return found


def ctm_decoding(name: str, stretches: Sequence[Stretch], reading: Reading, origin: float = 0.0) -> Decoding:
    """A lattice whose posteriors are the confidences, with times from `origin`."""
    sausage = Sausage(reading)
    state = 0
    for stretch in stretches:
        ends = []
        for row in stretch:
            at = state
            for word in row:
                opening = sausage.state(max(word.start - origin, 0.0))
                sausage.arc(at, opening)
                at = sausage.state(max(word.end - origin, 0.0))
                sausage.chosen(opening, at, word.word, word.confidence)
            ends.append(at)
        state = sausage.state(max(sausage.times[end] for end in ends))
        for end in ends:
            sausage.arc(end, state)
    words = sum(len(row) for stretch in stretches for row in stretch)
    return Decoding(name, sausage.lattice(state, True, name), Scales(), words, final=True, decided=True)


def ctm_line(name: str, channel: str, word: Word) -> str:
    start, end = word.start or 0.0, word.end or 0.0
    return f"{name} {channel} {start:.3f} {end - start:.3f} {word.word} {word.confidence:.4f}\n"


def _timed(fields: list[str]) -> Timed:
    given = len(fields) > 5 and fields[5].upper() not in ("NA", "<NA>")
    confidence = number_in(fields[5], "the confidence") if given else -1
    # Outside 0 to 1 it is a placeholder, or a score on a scale of its own.
    confidence = min(max(confidence, _LEAST_CONFIDENCE), 1.0) if confidence >= 0 else 1.0
    return Timed(fields[4].replace("\\;", ";"), *span_in(fields[2], fields[3]), confidence)


def _spell(rows: list[list[Timed]], reading: Reading) -> None:
    """Kaldi writes words as their numbers."""
    words = {word.word for row in rows for word in row}
    if reading.words and all(word.isdecimal() and len(word) < 10 for word in words):
        symbols = read_symbols(reading.words)
        if not words <= set(symbols.values()):
            if lacking := {int(word) for word in words} - symbols.keys():
                raise EarmarkError(f"{reading.words} has no word {min(lacking)}, which the CTM uses.")
            for row in rows:
                row[:] = [replace(word, word=symbols[int(word.word)]) for word in row]
