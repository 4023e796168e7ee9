"""Which word of the text belongs to which slot of the confusion network."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from earmark.corpus.orthography import Orthography
from earmark.lattice.network import Slot

_TOKEN = {True: re.compile(r"\[[^\[\]]*\]|[^\s\[]+"), False: re.compile(r"\S+")}
_UNPAIRED = 0.7  # the cost of a word with no slot, or the reverse; wholly unlike words cost 1 to pair
_RIVAL = 0.05  # so that a tie goes to the draft's own word


@dataclass(frozen=True)
class Place:
    """A word, less the punctuation at its edges. Positions count code points."""

    start: int
    end: int
    word: str  # as the model would spell it
    slot: int | None


def places(text: str, slots: Sequence[Slot], orthography: Orthography) -> list[Place]:
    """The text may stop anywhere, so the slots after its last word cost nothing."""
    found = []
    for token in _TOKEN[orthography.bracketed_notes].finditer(text):
        if spelled := _spelled(token[0], orthography):
            found.append((token.start() + spelled[0], token.start() + spelled[1], spelled[2]))
    paired = _pair([word for _, _, word in found], slots) if found and slots else {}
    return [Place(*word, paired.get(at)) for at, word in enumerate(found)]


@lru_cache(maxsize=1024)
def _spelled(token: str, orthography: Orthography) -> tuple[int, int, str] | None:
    word, start, end = orthography.clean(token), 0, len(token.rstrip(orthography.punctuation))
    if not word:
        return None
    while token[start] in orthography.punctuation and token[start] != word[0]:
        start += 1
    return start, end, word


def _pair(words: list[str], slots: Sequence[Slot]) -> dict[int, int]:
    rivals = [(word, _RIVAL * (word != slot.word)) for slot in slots for word, _ in slot.alternatives]
    firsts = np.cumsum([0] + [len(slot.alternatives) for slot in slots[:-1]])
    unlike = cdist(
        words, [word for word, _ in rivals], scorer=Levenshtein.normalized_distance, dtype=np.float64
    )
    unlike[-1, [word.startswith(words[-1]) for word, _ in rivals]] *= 0.3  # it may be half typed
    pairing = np.minimum.reduceat(unlike + [cost for _, cost in rivals], firsts, axis=1)
    pairing[-1] *= 0.6  # however unlike, the last word stands for the next slot rather than for none
    passing = np.cumsum([0.0] + [_UNPAIRED if slot.word else _RIVAL for slot in slots])
    cost = np.empty((len(words) + 1, len(slots) + 1))
    cost[0] = passing
    for at in range(len(words)):
        row = cost[at] + _UNPAIRED
        row[1:] = np.minimum(row[1:], cost[at, :-1] + pairing[at])
        cost[at + 1] = np.minimum.accumulate(row - passing) + passing
    word, slot, paired = len(words), int(np.argmin(cost[-1])), {}
    while word and slot:
        if abs(cost[word, slot] - cost[word - 1, slot - 1] - pairing[word - 1, slot - 1]) < 1e-9:
            word, slot = word - 1, slot - 1
            paired[word] = slot
        elif abs(cost[word, slot] - cost[word - 1, slot] - _UNPAIRED) < 1e-9:
            word -= 1
        else:
            slot -= 1
    return paired
