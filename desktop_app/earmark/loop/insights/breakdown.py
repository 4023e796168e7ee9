"""Where the errors are: with which speakers, and in the letters or in the marks that they carry."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from earmark.corpus.orthography import Orthography
from earmark.corpus.scoring import edits


@dataclass(frozen=True)
class Tally:
    wrong: int = 0
    size: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.wrong + other.wrong, self.size + other.size)

    @property
    def percent(self) -> float:
        return 100 * self.wrong / max(self.size, 1)


@dataclass(frozen=True)
class MarkErrors:
    letters: Tally  # with all combining marks taken off
    # By the transcript's marks, "" for none, the commonest first. Only letters that were drafted right count,
    # and only of the kinds that carry a mark somewhere.
    by_mark: dict[str, Tally]

    @property
    def marks(self) -> Tally:
        return sum(self.by_mark.values(), Tally())


def by_speaker(drafts: Iterable[tuple[str, str, str]], orthography: Orthography) -> dict[str, Tally]:
    """From (speaker, transcript, draft). Those with the most text come first."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    for speaker, transcript, draft in drafts:
        tallies[speaker] += Tally(*edits(orthography.stretches(transcript), draft))
    return _largest_first(tallies)


def mark_errors(drafts: Iterable[tuple[str, str]], orthography: Orthography) -> MarkErrors:
    """From (transcript, draft)."""
    letters, bearers = Tally(), set[str]()
    met: Counter[tuple[str, str, bool]] = Counter()
    for transcript, draft in drafts:
        stretches = orthography.stretches(transcript)
        (bare, marks), (guessed, guessed_marks) = _apart(" ".join(stretches)), _apart(draft)
        letters += Tally(*edits([_apart(stretch)[0] for stretch in stretches], guessed))
        bearers.update(letter for letter, mark in zip(bare, marks, strict=True) if mark)
        for block in Levenshtein.editops(bare, guessed).as_matching_blocks():
            for at in range(block.a, block.a + block.size):
                met[bare[at], marks[at], marks[at] != guessed_marks[at - block.a + block.b]] += 1
    by_mark: dict[str, Tally] = defaultdict(Tally)
    for (letter, mark, wrong), count in met.items():
        if letter in bearers:
            by_mark[mark] += Tally(wrong * count, count)
    return MarkErrors(letters, _largest_first(by_mark))


def _apart(text: str) -> tuple[str, list[str]]:
    """The bare letters, and the combining marks on each."""
    letters, marks = "", list[str]()
    for character in text:
        parts = unicodedata.normalize("NFD", character)
        if bare := "".join(part for part in parts if not unicodedata.combining(part)):
            letters += unicodedata.normalize("NFC", bare)[0]
            marks.append("")
        if marks:
            marks[-1] += "".join(filter(unicodedata.combining, parts))
    return letters, marks


def _largest_first(tallies: dict[str, Tally]) -> dict[str, Tally]:
    ordered = sorted(tallies.items(), key=lambda each: (-each[1].size, each[0]))
    return {name: tally for name, tally in ordered if tally.size}
