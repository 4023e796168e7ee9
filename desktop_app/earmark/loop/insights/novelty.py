"""How many different words and runs of letters the transcripts hold, as they grow."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from earmark.corpus.answers import Work
from earmark.corpus.orthography import Orthography
from earmark.corpus.records import Answer, Item

_MOST_POINTS = 200


@dataclass(frozen=True)
class Found:
    work: Work
    words: int
    pairs: int  # of letters, within a word
    triples: int


def discoveries(transcribed: Sequence[tuple[Item, Answer]], orthography: Orthography) -> list[Found]:
    """Running totals, the last of them over all the transcripts."""
    words: set[str] = set()
    runs: dict[int, set[tuple[str, ...]]] = {2: set(), 3: set()}
    seconds, characters, spent = 0.0, 0, 0.0
    found, every = [], ceil(len(transcribed) / _MOST_POINTS)
    for count, (item, answer) in enumerate(transcribed, 1):
        seconds += item.seconds
        characters += len(answer.value)
        spent += answer.seconds
        for word in set(orthography.clean(answer.value).split()) - words:
            words.add(word)
            letters = orthography.units(word)
            for size, seen in runs.items():
                seen.update(tuple(letters[at : at + size]) for at in range(len(letters) - size + 1))
        if (len(transcribed) - count) % every == 0:
            work = Work(count, seconds / 60, characters, spent)
            found.append(Found(work, len(words), len(runs[2]), len(runs[3])))
    return found
