"""The letters that a project's transcripts really use."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from earmark.corpus.orthography import Orthography, decomposed
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT

# Characters that keyboards and fonts let people mistake for each other, in groups.
_LOOK_ALIKES = (
    "ɛεԑ əǝә ɔↄᴐ ɑα ɣγ ɩι ʊυ ɸφф βꞵ χꭓ ɡg ʃ∫ ʒӡ ŋη ø∅ ɨᵻ ː꞉: ǃ! ǀ| ǁ‖ ǂ≠ ʔɂ 'ʼ’‘ʻ`´ꞌ′ -‐‑– "
    "aа eе oоο pрρ cс xх yу iі jј sѕ AАΑ BВΒ EЕΕ KКΚ MМΜ HНΗ OОΟ PРΡ CС TТΤ XХΧ ƐԐ ĐÐƉ "
    "\u064a\u06cc\u0649 "  # Arabic and Persian yeh
    "\u0643\u06a9 "  # and kaf
    "\u0327\u0326 "  # cedilla and comma below
    "\u0331\u0320"  # macron and minus below
)


@dataclass(frozen=True)
class Letter:
    text: str
    count: int
    example: str  # the commonest word that has it


@dataclass(frozen=True)
class Usage:
    """The transcripts as typed, counted once so that any orthography can be tried on them."""

    texts: Counter[str]
    characters: Counter[str]  # decomposed

    @property
    def right_to_left(self) -> bool:
        ways: Counter[str] = Counter()
        for character, count in self.characters.items():
            ways[unicodedata.bidirectional(character)] += count
        return ways["R"] + ways["AL"] > ways["L"]

    def letters(self, orthography: Orthography) -> list[Letter]:
        """As a model would learn them, in the order of their code points."""
        words: Counter[str] = Counter()
        for text, count in self.texts.items():
            words.update(orthography.clean(text).split() * count)
        counts: Counter[str] = Counter()
        examples: dict[str, str] = {}
        for word, count in words.most_common():
            for unit in orthography.units(word):
                counts[unit] += count
                if examples.get(unit, unit) == unit:  # a letter alone shows little
                    examples[unit] = word
        order = sorted(counts, key=lambda unit: (decomposed(unit).casefold(), unit))
        return [Letter(unit, counts[unit], examples[unit]) for unit in order]

    def look_alikes(self) -> list[tuple[str, str]]:
        """As (this, read as that), where both occur and that is the commoner."""
        pairs = []
        for group in _LOOK_ALIKES.split():
            used = sorted(filter(self.characters.get, group), key=lambda each: -self.characters[each])
            pairs += [(rarer, used[0]) for rarer in used[1:]]
        return pairs


def read_usage(folder: Path, orthography: Orthography) -> tuple[Usage, list[Letter]]:
    with Project(folder) as project:
        texts = Counter(a.value for a in project.answers.current(TRANSCRIPT).values() if a.given)
    as_typed = Orthography(
        (), "", gap_marks=orthography.gap_marks, bracketed_notes=orthography.bracketed_notes
    )
    usage = Usage(texts, Counter(decomposed("".join(map(as_typed.clean, texts.elements())))))
    return usage, usage.letters(orthography)


def code_points(text: str) -> str:
    return " ".join(f"U+{ord(character):04X}" for character in text)


def names(text: str) -> str:
    return " + ".join(unicodedata.name(character, code_points(character)).lower() for character in text)


def is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def visible(text: str) -> str:
    """A mark with no letter under it gets a dotted circle to sit on."""
    return f"◌{text}" if text and is_mark(text[0]) else text


def without_circles(text: str) -> str:
    return text.replace("◌", "")
