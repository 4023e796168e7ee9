"""What counts as a letter. Transcripts are stored as typed; this says how training and scoring read them."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import regex

_NOTE = regex.compile(r"\[[^\[\]]*\]")
# Zero-width space, direction marks and stray byte-order marks. The joiners stay: they can change a spelling.
_INVISIBLE = "\u200b\u200e\u200f\ufeff"
# At the start of a word these write clicks and glottal stops, never the end of a sentence.
_LETTERS_WHEN_INITIAL = "!?"


@dataclass(frozen=True)
class Orthography:
    multigraphs: tuple[str, ...] = ()
    punctuation: str = '.,;!?…"“”„«»()¿¡।。、،؟'  # ignored at the edges of words
    ignored: str = ""  # ignored everywhere
    fold_case: bool = False  # off, because capitals can be letters of their own
    merged: tuple[tuple[str, str], ...] = ()  # look-alikes, as (this, read as that)
    gap_marks: tuple[str, ...] = ("[unclear]", "[?]", "[...]", "[…]", "[xxx]", "[inaudible]")
    bracketed_notes: bool = True  # [laughs] is kept, and not learned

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

    def _clean(self, text: str) -> str:
        if self.bracketed_notes:
            text = _NOTE.sub(" ", text)
        if self.fold_case:
            text = text.lower()
        for this, that in self.merged:
            text = text.replace(unicodedata.normalize("NFC", this), that)
        # Decomposed, so that a tone mark can be ignored on every letter that carries it.
        text = unicodedata.normalize("NFD", text).translate(self._dropped)
        words = (w.rstrip(self.punctuation).lstrip(self._opening) for w in text.split())
        return unicodedata.normalize("NFC", " ".join(filter(None, words)))

    @cached_property
    def _dropped(self) -> dict[int, None]:
        return dict.fromkeys(map(ord, self.ignored + _INVISIBLE))

    @cached_property
    def _opening(self) -> str:
        return "".join(mark for mark in self.punctuation if mark not in _LETTERS_WHEN_INITIAL)

    @cached_property
    def _gap(self) -> Any:
        return regex.compile(r"\L<marks>", regex.IGNORECASE, marks=self.gap_marks)

    @cached_property
    def _unit(self) -> Any:
        longest_first = sorted((unicodedata.normalize("NFC", m) for m in self.multigraphs if m), key=len)[
            ::-1
        ]
        # The space comes first, or a word that opens with a combining mark would swallow it.
        return regex.compile("|".join([" ", *(rf"{regex.escape(m)}\p{{M}}*" for m in longest_first), r"\X"]))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
