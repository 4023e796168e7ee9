"""From a word in the project's spelling to its variants, and from those back to the spelling."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from earmark.corpus.orthography import Orthography, decomposed, tone_marks
from earmark.errors import EarmarkError
from earmark.phonetics.gestures import Degree, Score, posture_of
from earmark.phonetics.patterns import GAP, SCHWA, Written
from earmark.phonetics.phones import Phone, phones_of
from earmark.phonetics.variants import Variant, variants

_NAMED = 8  # letters in a message
_REMEMBERED = 4096  # words


class NoValueError(EarmarkError):
    def __init__(self, lack: str) -> None:
        super().__init__(lack)
        self.lack = lack  # names the letters

    def __str__(self) -> str:
        return f"{self.lack.removesuffix('.')}; give values in the window, under Edit ▸ Orthography and font."


@dataclass(frozen=True)
class Pronunciation:
    phones: tuple[str, ...]
    spelling: str | None  # None if the project's letters cannot write it
    variant: Variant

    @property
    def ipa(self) -> str:
        return "".join(self.phones)

    @property
    def cost(self) -> float:
        return self.variant.cost

    @property
    def generated(self) -> bool:
        return self.cost > 0


def lacking(letters: Iterable[str]) -> NoValueError:
    letters = list(dict.fromkeys(letters))
    named = " ".join(letters[:_NAMED]) + (f" and {len(letters) - _NAMED} more" * (len(letters) > _NAMED))
    subject = f"The letter {named} has" if len(letters) == 1 else f"The letters {named} have"
    return NoValueError(f"{subject} no IPA value.")


class Pronouncer:
    """Words are as `Orthography.clean` leaves them. `most` is N_Q, which counts the dictionary form."""

    def __init__(self, orthography: Orthography, most: int) -> None:
        self.orthography, self.most = orthography, max(1, most)
        self.spellings = lru_cache(_REMEMBERED)(self._spellings)
        self.makings = lru_cache(8 * _REMEMBERED)(self._makings)
        self._phones = lru_cache(_REMEMBERED)(self._letter_phones)

    def missing(self, word: str) -> list[str]:
        return [unit for unit in self.orthography.units(word) if self._phones(unit) is None]

    def score(self, word: str) -> Score:
        if missing := self.missing(word):
            raise lacking(missing)
        phones = (phone for unit in self.orthography.units(word) for phone in self._phones(unit) or ())
        return Score([segment for phone in phones for segment in phone.segments])

    def pronunciations(self, word: str) -> list[Pronunciation]:
        """The nearest first, beginning with the dictionary form. Empty if all its letters are silent."""
        score, units = self.score(word), self.orthography.units(word)
        if not any(score.segments):
            return []
        letters = _runs([(unit, self._phones(unit) or ()) for unit in units])
        phones = _runs([(phone.symbol, (phone,)) for unit in units for phone in self._phones(unit) or ()])
        return [
            Pronunciation(
                tuple(text or each.written[at][1] for at, _, text in _pieces(each.written, phones)),
                self._spelled(each.written, letters) if each.cost else word,
                each,
            )
            for each in islice(variants(score), self.most)
        ]

    def _spellings(self, word: str) -> dict[str, float]:
        """The generated variants that can be written, with their costs. Empty if a letter has no value."""
        found: dict[str, float] = {}
        for each in [] if self.missing(word) else self.pronunciations(word):
            if each.spelling and each.spelling != word:
                found.setdefault(each.spelling, each.cost)
        return found

    def _makings(self, word: str) -> frozenset[object] | None:
        """Its constrictions and tones. Swaps add none, so a variant's are among its word's."""
        found: set[object] = set(tone_marks(word))
        for unit in self.orthography.units(word):
            if (phones := self._phones(unit)) is None:
                return None
            for segment in (each for phone in phones for each in phone.segments if each.base != SCHWA):
                posture = posture_of(segment)
                found.add(segment.place if posture.degree == Degree.VOWEL else posture[:2])
        return frozenset(found)

    def _letter_phones(self, unit: str) -> tuple[Phone, ...] | None:
        value = self.orthography.ipa_of(unit)
        return None if value is None else phones_of(value)

    @cached_property
    def _letters(self) -> dict[tuple[str, ...], str]:
        """By what they write. Of several, the plainest."""
        units = [unit for unit, value in self.orthography.ipa if value]
        units.sort(key=lambda unit: (unit != unit.lower(), len(decomposed(unit))))
        return {_symbols(self._phones(unit) or ()): unit for unit in reversed(units)}

    def _spelled(self, written: Written, letters: "list[_Run]") -> str | None:
        """What has not changed keeps its letters, and a changed vowel its tone marks."""
        symbols = tuple(symbol for _, symbol in written)
        silent = [run for run in letters if not run.written]
        intact = {at: (stop, text) for at, stop, text in _pieces(written, letters) if text}
        parts, at = [], 0
        while at < len(symbols):
            segment = written[at][0]
            # The m of [mp] comes from p, but stands before a hyphen between n and p.
            early = at not in intact and any(each == segment for each, _ in written[at + 1 : at + 2])
            while silent and silent[0].first <= segment - early:
                parts.append(silent.pop(0).text)
            stop, text = intact.get(at, (at, ""))
            # A longer letter wins: m before b is the letter mb, where there is one.
            for end in range(min(len(symbols), at + self._longest), stop, -1):
                if symbols[at:end] in self._letters:
                    sources = {each for each, _ in written[at:end] if each != GAP}
                    tones = (tone_marks(run.text) for run in letters if run.first in sources)
                    stop, text = end, self._letters[symbols[at:end]] + "".join(tones)
                    break
            if not text:
                return None
            parts.append(text)
            at = stop
        spelling = unicodedata.normalize("NFC", "".join(parts + [run.text for run in silent]))
        # Two letters may meet as a multigraph that says something else, as n and y do.
        read = [self._phones(unit) for unit in self.orthography.units(spelling)]
        said = _symbols(phone for phones in read for phone in phones or ())
        return spelling if None not in read and said == symbols else None

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._letters), default=0)


@dataclass(frozen=True)
class _Run:
    """The segments of one letter or one phone, in the dictionary form."""

    text: str
    first: int
    written: Written


def _symbols(phones: Iterable[Phone]) -> tuple[str, ...]:
    return tuple(segment.symbol for phone in phones for segment in phone.segments)


def _runs(texts: list[tuple[str, tuple[Phone, ...]]]) -> list[_Run]:
    runs, first = [], 1
    for text, phones in texts:
        runs.append(_Run(text, first, tuple(enumerate(_symbols(phones), first))))
        first += len(runs[-1].written)
    return runs


def _pieces(written: Written, runs: list[_Run]) -> Iterator[tuple[int, int, str]]:
    """The spans that are a whole run, unchanged, with its text; and each other symbol, with none."""
    starting, at = {run.first: run for run in runs if run.written}, 0
    while at < len(written):
        run = starting.get(written[at][0])
        stop = at + len(run.written) if run else at
        stop, text = (stop, run.text) if run and written[at:stop] == run.written else (at + 1, "")
        yield at, stop, text
        at = stop
