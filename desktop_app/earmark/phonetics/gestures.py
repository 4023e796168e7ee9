"""A word as a score of articulatory gestures, from its phones' features.

In the dictionary form each gesture lasts as long as its segment, so edges lie only at the boundaries. Where
an articulator goes straight from one gesture to the next, the offset and the onset are one edge.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from earmark.phonetics.phones import Segment

ARTICULATORS = ("lips", "tongue tip", "tongue body", "velum", "glottis")
LIPS, TIP, BODY, VELUM, GLOTTIS = range(len(ARTICULATORS))
_ROUNDED = "rounded"
_BODY_COLOURS = {"palatalised": "palatal", "velarised": "velar", "pharyngealised": "pharyngeal"}

# For each articulator, the number of the segment whose gesture it is making. 0 is the opening silence.
Pattern = tuple[int, ...]


class Degree(IntEnum):
    """The narrower constriction hides the wider."""

    SILENCE = 0
    GLOTTAL = 1
    VOWEL = 2
    NARROW = 3
    CRITICAL = 4
    CLOSED = 5
    CLICK = 6


_DEGREES = {
    "vowel": Degree.VOWEL,
    "stop": Degree.CLOSED,
    "nasal": Degree.CLOSED,
    "fricative": Degree.CRITICAL,
    "lateral fricative": Degree.CRITICAL,
}


class Posture(NamedTuple):
    """All that decides what is heard of a segment when it overlaps others."""

    lead: int  # the articulator that makes its constriction
    degree: Degree
    nasal: bool = False
    voiced: bool = True
    round: bool = False


@dataclass(frozen=True)
class Gesture:
    articulator: int
    target: str
    segment: int  # the first that it belongs to
    onset: int  # the first pattern that has it
    offset: int  # and the first after those


class Score:
    """The gestures of a word's segments, between two silences."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        silence = Posture(-1, Degree.SILENCE), ("",) * len(ARTICULATORS)
        made = [silence, *map(_articulation, segments), silence]
        self.segments = (None, *segments, None)
        self.postures = tuple(posture for posture, _ in made)
        self._targets = [targets for _, targets in made]
        # At each boundary, the articulators that have an edge there.
        self.edges = tuple(
            tuple(at for at, target in enumerate(old) if target != new[at] or at in (left.lead, right.lead))
            for (left, old), (right, new) in pairwise(made)
        )

    def gestures(self, patterns: Sequence[Pattern]) -> list[Gesture]:
        """The same ones for any order of the edges; only their onsets and offsets differ."""
        found = []
        for articulator in range(len(ARTICULATORS)):
            firsts = [0]
            for at, edges in enumerate(self.edges, 1):
                firsts.append(at if articulator in edges else firsts[-1])
            onset = 0
            for segment, run in groupby(firsts[pattern[articulator]] for pattern in patterns):
                offset = onset + len(list(run))
                if target := self._targets[segment][articulator]:
                    found.append(Gesture(articulator, target, segment, onset, offset))
                onset = offset
        return found


def posture_of(segment: Segment) -> Posture:
    return _articulation(segment)[0]


@cache
def _articulation(segment: Segment) -> tuple[Posture, tuple[str, ...]]:
    """With each articulator's target, or "" at rest, when the velum is shut and the glottis voices."""
    classes, targets = segment.classes, [""] * len(ARTICULATORS)
    degree = Degree.CLICK if "click" in classes else _DEGREES.get(segment.manner, Degree.NARROW)
    lead = LIPS if segment.place in ("bilabial", "labiodental") else TIP if "coronal" in classes else BODY
    nasal = bool(classes & {"nasal", "nasalised"})
    targets[LIPS] = _ROUNDED if "round" in classes else ""
    targets[BODY] = next((place for name, place in _BODY_COLOURS.items() if name in classes), "")
    if segment.second_place or degree == Degree.CLICK:
        targets[BODY] = "closed"
    targets[VELUM] = "open" if nasal else ""
    targets[GLOTTIS] = "" if segment.voiced else "open"
    if classes & {"ejective", "implosive"}:
        targets[GLOTTIS] = "raised" if "ejective" in classes else "lowered"
    if segment.place == "glottal":
        lead, degree, targets[GLOTTIS] = GLOTTIS, Degree.GLOTTAL, "closed" if "stop" in classes else "open"
    elif degree == Degree.VOWEL:
        targets[BODY] = segment.base
    else:
        targets[lead] = min(degree, Degree.CLOSED).name.lower()
    return Posture(lead, degree, nasal, segment.voiced, targets[LIPS] == _ROUNDED), tuple(targets)
