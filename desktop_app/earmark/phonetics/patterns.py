"""What a transcriber would write for a sequence of gestural patterns.

The narrowest constriction is heard. It is nasal, voiced or rounded if it is so for any part of its length,
except that the nasal and the oral part of a closure are two sounds. A tongue-tip closure that is released
behind another closure takes that one's place. An open gap between two consonants is a schwa, and
nothing is heard of a closure that waits in silence for the velum to open.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from earmark.phonetics.gestures import BODY, GLOTTIS, LIPS, TIP, VELUM, Degree, Pattern, Posture, Score
from earmark.phonetics.phones import SEGMENTS, Segment

GAP = -1  # in place of a segment's number, where nothing is constricted
SCHWA = "ə"
_TILDE, _VOICELESS, _VOICED = "\u0303", "\u0325", "\u032c"
_PLAIN = {
    (each.manner, each.place, each.voiced, "round" in each.more): base
    for base, each in SEGMENTS.items()
    if each.more <= {"round", "unrounded"}
}
# The chart has no letters for closures at these.
_CLOSES_AT = {"labiodental": "bilabial", "dental": "alveolar", "postalveolar": "alveolar"}


class Sound(NamedTuple):
    segment: int
    nasal: bool
    voiced: bool
    round: bool
    closed: bool
    covered: bool = False  # it is released behind the next sound


Sounds = tuple[Sound, ...]
Written = tuple[tuple[int, str], ...]  # IPA symbols, each after the number of the segment that it comes from


def sound_of(postures: Sequence[Posture], pattern: Pattern) -> Sound:
    leads = [pattern[at] for at in (LIPS, BODY, TIP, GLOTTIS) if postures[pattern[at]].lead == at]
    voiced = postures[pattern[GLOTTIS]].voiced
    if not leads:
        return Sound(GAP, False, voiced, False, False)
    heard = max(leads, key=lambda segment: postures[segment].degree)
    own = postures[heard]
    if own.degree == Degree.GLOTTAL:
        return Sound(heard, own.nasal, own.voiced, own.round, False)
    nasal = own.nasal if own.degree == Degree.CRITICAL else postures[pattern[VELUM]].nasal
    closed = own.degree == Degree.CLOSED
    rounded = postures[pattern[LIPS]].round if own.degree == Degree.VOWEL else own.round
    return Sound(heard, nasal, voiced or (closed and nasal and not own.nasal), rounded, closed)


def followed(sounds: Sounds, postures: Sequence[Posture], pattern: Pattern, sound: Sound) -> Sounds:
    """With the next pattern, whose own sound is `sound`."""
    last = sounds[-1]
    if sound.closed and last.closed and pattern[TIP] == last.segment < sound.segment:
        sounds = (*sounds[:-1], last._replace(covered=postures[last.segment].lead == TIP))
    return joined(sounds, (sound,))


def joined(first: Sounds, second: Sounds) -> Sounds:
    if not first or not second:
        return first + second
    old, new = first[-1], second[0]
    if old == new:
        return first + second[1:]
    if old.segment != new.segment or (old.closed and old.nasal != new.nasal):
        return first + second
    both = new._replace(
        nasal=old.nasal or new.nasal, voiced=old.voiced or new.voiced, round=old.round or new.round
    )
    return (*first[:-1], both, *second[1:])


def audible(sounds: Sounds, postures: Sequence[Posture]) -> Sounds:
    def is_heard(at: int) -> bool:
        beside = sounds[at - 1 : at + 2 : 2] if at else ()
        consonants = [each for each in beside if postures[each.segment].degree > Degree.VOWEL]
        return sounds[at].voiced and len(consonants) == 2

    if len(sounds) > 2 and sounds[0].segment == GAP and sounds[1].segment == sounds[2].segment:
        waits = sounds[2].nasal and postures[sounds[2].segment].nasal
        sounds = (sounds[0], *sounds[1 + waits :])
    return tuple(sound for at, sound in enumerate(sounds) if sound.segment != GAP or is_heard(at))


def written(sounds: Sounds, score: Score) -> Written:
    if any(sound.covered for sound in sounds):
        sounds = _uncovered(sounds)
    symbols = [symbol_of(sound, score) for sound in sounds]
    kept: list[tuple[int, str]] = []
    for at, (sound, symbol) in enumerate(zip(sounds, symbols, strict=True)):
        if sound.closed and _is_changed(sound, score):
            beside = [*kept[-1:], *((each.segment, symbols[at + 1]) for each in sounds[at + 1 : at + 2])]
            partial = any(segment == sound.segment for segment, _ in beside)
            twin = symbol_of(sound._replace(voiced=not sound.voiced), score) if partial else symbol
            if any(other in (symbol, twin) for _, other in beside):  # it only lengthens its neighbour
                continue
        kept.append((sound.segment, symbol))
    return tuple(kept)


def symbol_of(sound: Sound, score: Score) -> str:
    segment = score.segments[sound.segment]
    if segment is None:
        return SCHWA
    return _changed(segment, *sound[1:5]) if _is_changed(sound, score) else segment.symbol


def _is_changed(sound: Sound, score: Score) -> bool:
    return sound[1:4] != score.postures[sound.segment][2:]


def _uncovered(sounds: Sounds) -> Sounds:
    result: Sounds = ()
    hidden = GAP
    for sound in reversed(sounds):
        hidden = sound.segment if sound.covered else hidden
        if sound.closed and sound.segment == hidden:
            sound = sound._replace(segment=result[0].segment, round=result[0].round, covered=False)
        else:
            hidden = GAP
        result = joined((sound,), result)
    return result


@cache
def _changed(segment: Segment, nasal: bool, voiced: bool, rounded: bool, closed: bool) -> str:
    stale = _TILDE + _VOICELESS + _VOICED + "\u030a" + ("ʰʼ" if voiced else "")
    marks = "".join(mark for mark in segment.marks if mark not in stale)
    if closed and (nasal or "implosive" not in segment.more):
        places = [_CLOSES_AT.get(place, place) for place in (segment.second_place, segment.place) if place]
        manner = "nasal" if nasal else "stop"
        bases = [_PLAIN.get((manner, place, voiced or nasal, False), "") for place in places]
        if all(bases):
            return "\u0361".join(bases) + ("" if voiced or not nasal else _VOICELESS) + marks
    base, vowel = segment.base, segment.manner == "vowel"
    if base in _PLAIN.values():
        base = _PLAIN.get((segment.manner, segment.place, voiced or vowel, rounded and vowel), base)
    is_voiced = SEGMENTS[base].voiced if base in SEGMENTS else segment.voiced
    voicing = "" if voiced == is_voiced else _VOICED if voiced else _VOICELESS
    return unicodedata.normalize("NFC", base + voicing + _TILDE * nasal + marks)
