"""Which letter sequences each text holds, as the rows of a sparse matrix. A speaker counts as one more."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.corpus.records import Item, digest
from earmark.selection.pool import Prediction

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Holdings:
    starts: NDArray[np.int64]  # (texts + 1,)
    sequence: NDArray[np.int64]
    doubt: NDArray[np.float32]  # of the word at the middle of the sequence's first occurrence
    order: NDArray[np.int8]  # by sequence; 0 for a speaker
    name: NDArray[np.uint64]  # by sequence: a hash that is the same in any set of texts

    def row(self, text: int) -> slice:
        return slice(self.starts[text], self.starts[text + 1])

    def totals(self, values: NDArray[np.generic]) -> NDArray[np.float64]:
        """By text, the sum of a value for each entry. No row is empty."""
        return np.add.reduceat(values, self.starts[:-1], dtype=float)


def holdings(texts: Sequence[tuple[Item, Prediction]], wanted: Sequence[int]) -> Holdings:
    """`wanted` are the lengths of sequence."""
    words = [(prediction.value.split() or [""], prediction.confidences) for _, prediction in texts]
    padded = [f" {' '.join(own)} " for own, _ in words]
    letters = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)
    owner = np.repeat(np.arange(len(texts)), list(map(len, padded)))
    # The space that opens a text counts as a sure word of no letters.
    sizes = [len(word) + 1 for own, _ in words for word in ("", *own)]
    sure = [c for own, given in words for c in (1.0, *given, *[1.0] * len(own))[: len(own) + 1]]
    doubt = 1 - np.repeat(np.array(sure, np.float32), sizes)

    voices, speakers = np.unique([item.speaker for item, _ in texts], return_inverse=True)
    owners, sequences, doubts = [np.arange(len(texts))], [speakers], [np.zeros(len(texts), np.float32)]
    names = [np.array([int(digest(voice)[:16], 16) for voice in voices], np.uint64)]
    orders, hashes = [np.zeros(len(voices), np.int8)], np.zeros(len(letters), np.uint64)
    for order in range(1, min(max(wanted), len(letters)) + 1):
        hashes = hashes[: len(letters) - order + 1] * _MULTIPLIER + letters[order - 1 :]
        if order in wanted:
            at = np.flatnonzero(owner[: len(hashes)] == owner[order - 1 :])
            distinct, which = np.unique(hashes[at], return_inverse=True)
            once = np.unique(owner[at] * len(distinct) + which, return_index=True)[1]
            owners.append(owner[at[once]])
            sequences.append(sum(map(len, orders)) + which[once])
            doubts.append(doubt[at[once] + order // 2])
            orders.append(np.full(len(distinct), order, np.int8))
            names.append(distinct)
    rows = np.concatenate(owners)
    by_text = np.argsort(rows, kind="stable")
    return Holdings(
        np.searchsorted(rows[by_text], np.arange(len(texts) + 1)),
        np.concatenate(sequences)[by_text],
        np.concatenate(doubts)[by_text],
        np.concatenate(orders),
        np.concatenate(names),
    )
