"""One change of spelling, and what it makes of a text."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any
from unicodedata import normalize

import regex

from earmark.corpus.orthography import Orthography, decomposed

_SYLLABLE_GOES_ON = r"\p{GCB=V}\p{GCB=T}"  # a Hangul syllable decomposes into letters, not into marks


class Match(StrEnum):
    LETTERS = "letters"  # marks on the last letter are carried over: e to ɛ turns é into ɛ́
    EXACT = "exact"  # e is not é
    WORDS = "words"


@dataclass(frozen=True)
class Rule:
    """It leaves notes, marks for untranscribed speech and the parts of a multigraph alone."""

    old: str
    new: str
    match: Match
    orthography: Orthography

    def __str__(self) -> str:
        return f"{self.old} → {self.new or 'nothing'}"

    def apply(self, text: str) -> str:
        """A text that the rule does not change comes back exactly as it was typed."""
        apart = decomposed(text)
        if not self.old or not self._pattern.search(apart):
            return text
        whole = normalize("NFC", text)
        asides = [[len(decomposed(whole[:at])) for at in span] for span in self.orthography.asides(whole)]
        inside = {at for one in self._multigraphs.finditer(apart) for at in range(one.start() + 1, one.end())}
        pieces, done = [], 0
        for found in self._pattern.finditer(apart, overlapped=True):
            start, end = found.span()
            if start < done or inside & {start, end} or any(start < to and at < end for at, to in asides):
                continue
            pieces += [apart[done:start], self._cased(found[0])]
            done = end
        changed = normalize("NFC", "".join(pieces) + apart[done:])
        if changed == whole:
            return text
        return changed if self.new else regex.sub(" {2,}", " ", changed).strip()

    def _cased(self, found: str) -> str:
        if found == decomposed(self.old) or not found[0].isupper():
            return self.new
        return self.new.upper() if found[1:].isupper() else self.new[:1].upper() + self.new[1:]

    @cached_property
    def _pattern(self) -> Any:
        orthography, old = self.orthography, regex.escape(decomposed(self.old))
        if self.match == Match.WORDS:
            opening, closing = (
                f"[{regex.escape(marks)}]*" if marks else ""
                for marks in (orthography.opening, orthography.punctuation)
            )
            old = rf"(?<=(?:^|[\s\]]){opening}){old}(?={closing}(?:$|[\s\[]))"
        else:
            old += (
                rf"(?![\p{{M}}{_SYLLABLE_GOES_ON}])"
                if self.match == Match.EXACT
                else f"(?![{_SYLLABLE_GOES_ON}])"
            )
        return regex.compile(old, self._flags)

    @cached_property
    def _multigraphs(self) -> Any:
        bare_mark = regex.fullmatch(r"\p{M}+", self.old)  # a tone mark is no part of the letter that bears it
        spelled = [] if bare_mark else [decomposed(each) for each in self.orthography.multigraphs]
        return regex.compile(r"\L<spelled>", self._flags, spelled=spelled)

    @property
    def _flags(self) -> int:
        return regex.IGNORECASE if self.orthography.fold_case else 0
