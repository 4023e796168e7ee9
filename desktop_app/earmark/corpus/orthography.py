"""What counts as a letter. Transcripts are stored as typed; this says how training and scoring read them."""

import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any

import regex

_NOTE = regex.compile(r"\[[^\[\]]*\]")
# Zero-width space, direction marks and stray byte-order marks. The joiners stay: they can change a spelling.
_INVISIBLE = "\u200b\u200e\u200f\ufeff"
# At the start of a word these write clicks and glottal stops, never the end of a sentence.
_LETTERS_WHEN_INITIAL = "!?"
# Acute, grave, circumflex, macron, caron, their doubles and the contours.
_TONE_MARKS = regex.compile("[\u0300-\u0302\u0304\u030b\u030c\u030f\u1dc4-\u1dc9]")
# On any other sound such a mark makes a letter of its own, as in š and ź.
_BEARS_TONE = regex.compile("[iyɨʉɯuɪʏʊɩɷeøɘɵɤoəǝɚɛεœɜɝɞʌɔæɐaɶɑɒ\u0329]|^[mnŋ]$")


@dataclass(frozen=True)
class Orthography:
    multigraphs: tuple[str, ...] = ()
    punctuation: str = '.,;!?…"“”„«»()¿¡।。、،؟'  # ignored at the edges of words
    ignored: str = ""  # ignored everywhere
    fold_case: bool = False  # off, because capitals can be letters of their own
    merged: tuple[tuple[str, str], ...] = ()  # look-alikes, as (this, read as that)
    gap_marks: tuple[str, ...] = ("[unclear]", "[?]", "[...]", "[…]", "[xxx]", "[inaudible]")
    bracketed_notes: bool = True  # [laughs] is kept, and not learned
    # As (letter, IPA value), "" for a silent letter. No recogniser reads them, so they stay out of
    # comparisons and out of the text that says whether a model is up to date.
    ipa: tuple[tuple[str, str], ...] = field(default=(), compare=False, repr=False)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Orthography":
        return cls(**{f.name: _frozen(stored[f.name]) for f in fields(cls) if f.name in stored})

    def stretches(self, text: str) -> list[str]:
        """The text as a model should spell it, split wherever speech was left untranscribed."""
        text = unicodedata.normalize("NFC", text)
        return [self._clean(part) for part in (self._gap.split(text) if self.gap_marks else [text])]

    def clean(self, text: str) -> str:
        return " ".join(filter(None, self.stretches(text)))

    def units(self, clean_text: str) -> list[str]:
        """Grapheme clusters and multigraphs, with " " between words."""
        return self._unit.findall(clean_text)

    def for_models(self) -> dict[str, Any]:
        """As JSON, without the IPA values: no model needs them, and they can give restricted letters away."""
        return {name: value for name, value in asdict(self).items() if name != "ipa"}

    def ipa_of(self, unit: str) -> str | None:
        """None if it has no value, "" if it is silent. A letter under a tone mark has its base letter's."""
        unit = decomposed(unit)
        if unit in self._ipa:
            return self._ipa[unit]
        value = self._ipa.get(_TONE_MARKS.sub("", unit), "")
        return value if _BEARS_TONE.search(decomposed(value)) else None

    def asides(self, text: str) -> list[tuple[int, int]]:
        """Where the notes and the marks for untranscribed speech are, in NFC text."""
        patterns = [_NOTE] * self.bracketed_notes + [self._gap] * bool(self.gap_marks)
        return [found.span() for pattern in patterns for found in pattern.finditer(text)]

    def _clean(self, text: str) -> str:
        if self.bracketed_notes:
            text = _NOTE.sub(" ", text)
        if self.fold_case:
            text = text.lower()
        # Decomposed, so that a letter is merged whatever mark it carries, and a mark ignored on every letter.
        text = decomposed(text.translate(self._dropped))
        for this, that in self.merged:
            text = text.replace(decomposed(this), decomposed(that))
        text = text.translate(self._dropped)
        words = (w.rstrip(self.punctuation).lstrip(self.opening) for w in text.split())
        return unicodedata.normalize("NFC", " ".join(filter(None, words)))

    @cached_property
    def _ipa(self) -> dict[str, str]:
        return {decomposed(letter): value for letter, value in self.ipa}

    @cached_property
    def _dropped(self) -> dict[int, None]:
        return dict.fromkeys(map(ord, self.ignored + _INVISIBLE))

    @cached_property
    def opening(self) -> str:
        """The punctuation that can come before a word."""
        return "".join(mark for mark in self.punctuation if mark not in _LETTERS_WHEN_INITIAL)

    @cached_property
    def _gap(self) -> Any:
        marks = sorted((unicodedata.normalize("NFC", mark) for mark in self.gap_marks), key=len, reverse=True)
        return regex.compile("|".join(map(_gap_pattern, marks)), regex.IGNORECASE)

    @cached_property
    def _unit(self) -> Any:
        longest_first = sorted((unicodedata.normalize("NFC", m) for m in self.multigraphs if m), key=len)[
            ::-1
        ]
        # The space comes first, or a word that opens with a combining mark would swallow it.
        return regex.compile("|".join([" ", *(rf"{regex.escape(m)}\p{{M}}*" for m in longest_first), r"\X"]))


def decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def tone_marks(unit: str) -> str:
    return "".join(_TONE_MARKS.findall(decomposed(unit)))


def _gap_pattern(mark: str) -> str:
    """[unclear] also stands for [unclear, two words], whereas xxx is no gap inside a word."""
    if found := regex.fullmatch(r"\[(\w.*)\]", mark):
        return rf"\[\s*{regex.escape(found[1])}(?!\w)[^\[\]]*\]"
    before, after = (r"\b" if edge.isalnum() else "" for edge in (mark[:1], mark[-1:]))
    return before + regex.escape(mark) + after


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
