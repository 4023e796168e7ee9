"""The batch as an optimisation: the most gain for the linguist's effort.

An utterance gains by the letter sequences in its draft. A sequence is worth more the more of the pool shares
it, the less sure the model is of it, and the less often it has been transcribed or picked already. That makes
the total submodular (Lin and Bilmes, 2009), so picking greedily by gain over cost is near the best batch, and
a near-duplicate of a pick is worth little. What no other utterance shares is worth nothing, which passes
over most noise and foreign speech.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.corpus.records import Item
from earmark.selection.pool import Pick, Pool, Prediction
from earmark.selection.uncertainty import unsure_words
from earmark.wording import counted

_ORDERS = (1, 2, 3, 4, 5, 6)
_SHARING = 0.6  # a sequence's worth grows as this power of the number of other utterances that hold it
_FADING = 1.0  # and falls as this power of one more than the number of transcripts that do
_SURE_WORTH = 0.5  # what a sure word is worth, beside its chance of being wrong
_TYPING_SHARE = 0.25  # of the effort, at the pool's usual pace; the rest goes by the length of the audio
_OVERHEAD_SECONDS = 0.3  # of audio: what it costs to turn to an utterance at all
_RARE = 2  # a letter pair seen fewer times is named as a reason
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class _Holdings:
    """Which sequences each text holds, as rows of a sparse matrix."""

    starts: NDArray[np.int64]  # (texts + 1,)
    sequence: NDArray[np.int64]
    doubt: NDArray[np.float32]
    order: NDArray[np.int8]  # by sequence; 0 for a speaker

    def row(self, text: int) -> slice:
        return slice(self.starts[text], self.starts[text + 1])


def by_gain(pool: Pool) -> Iterator[Pick]:
    heard = [(item, p) for item in pool.items if (p := pool.predictions.get(item.id)) and p.confidences]
    if not heard:
        return
    sure = [(item, Prediction(text, [1.0] * len(text.split()))) for item, text in pool.labelled]
    held = _holdings(heard + sure)
    boundary = held.starts[len(heard)]
    sharers = np.bincount(held.sequence[:boundary], minlength=len(held.order))
    seen = np.bincount(held.sequence[boundary:], minlength=len(held.order)).astype(float)
    worth = np.maximum(sharers - 1, 0) ** _SHARING
    value = (worth[held.sequence] * (_SURE_WORTH + held.doubt))[:boundary]
    cost = _costs(heard)

    def gain(at: int) -> float:
        row = held.row(at)
        return float(value[row] @ (1 + seen[held.sequence[row]]) ** -_FADING) / cost[at]

    first = np.add.reduceat(
        value * (1 + seen[held.sequence[:boundary]]) ** -_FADING, held.starts[: len(heard)]
    )
    waiting = sorted(zip((-first / cost).tolist(), range(len(heard)), strict=True))
    while waiting:
        # Gains only fall, so one that still leads after being worked out again is the best (Minoux, 1978).
        _, at = heapq.heappop(waiting)
        if waiting and (now := (-gain(at), at)) > waiting[0]:
            heapq.heappush(waiting, now)
            continue
        sequences = held.sequence[held.row(at)]
        yield Pick(heard[at][0], _reason(heard[at][1], held.order[sequences], seen[sequences]))
        seen[sequences] += 1


def _costs(heard: Sequence[tuple[Item, Prediction]]) -> NDArray[np.float64]:
    seconds = np.array([item.seconds for item, _ in heard]) + _OVERHEAD_SECONDS
    letters = np.array([len(prediction.value) + 1.0 for _, prediction in heard])
    return (1 - _TYPING_SHARE) * seconds + _TYPING_SHARE * letters * seconds.sum() / letters.sum()


def _holdings(texts: Sequence[tuple[Item, Prediction]]) -> _Holdings:
    words = [(prediction.value.split() or [""], prediction.confidences) for _, prediction in texts]
    padded = [f" {' '.join(own)} " for own, _ in words]
    letters = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)
    owner = np.repeat(np.arange(len(texts)), list(map(len, padded)))
    # The space that opens a text counts as a sure word of no letters.
    sizes = [len(word) + 1 for own, _ in words for word in ("", *own)]
    sure = [c for own, given in words for c in (1.0, *given, *[1.0] * len(own))[: len(own) + 1]]
    doubt = 1 - np.repeat(np.array(sure, np.float32), sizes)

    speakers = np.unique([item.speaker for item, _ in texts], return_inverse=True)[1]
    owners, sequences, doubts = [np.arange(len(texts))], [speakers], [np.zeros(len(texts), np.float32)]
    orders, hashes = [np.zeros(speakers.max() + 1, np.int8)], np.zeros(len(letters), np.uint64)
    for order in range(1, max(_ORDERS) + 1):
        hashes = hashes[: len(letters) - order + 1] * _MULTIPLIER + letters[order - 1 :]
        if order in _ORDERS:
            at = np.flatnonzero(owner[: len(hashes)] == owner[order - 1 :])
            distinct, which = np.unique(hashes[at], return_inverse=True)
            once = np.unique(owner[at] * len(distinct) + which, return_index=True)[1]
            owners.append(owner[at[once]])
            sequences.append(sum(map(len, orders)) + which[once])
            doubts.append(doubt[at[once] + order // 2])
            orders.append(np.full(len(distinct), order, np.int8))
    rows = np.concatenate(owners)
    by_text = np.argsort(rows, kind="stable")
    starts = np.searchsorted(rows[by_text], np.arange(len(texts) + 1))
    return _Holdings(
        starts, np.concatenate(sequences)[by_text], np.concatenate(doubts)[by_text], np.concatenate(orders)
    )


def _reason(prediction: Prediction, orders: NDArray[np.int8], seen: NDArray[np.float64]) -> str:
    parts = [unsure_words(prediction)]
    if not seen[orders == 0].all():
        parts.append("a new speaker")
    if pairs := int(np.count_nonzero(seen[orders == 2] < _RARE)):
        parts.append(counted(pairs, "rare letter pair"))
    elif runs := int(np.count_nonzero(seen[orders == 4] == 0)):
        parts.append(counted(runs, "new letter sequence"))
    return ", ".join(parts)
