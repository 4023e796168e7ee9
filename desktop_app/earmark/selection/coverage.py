"""The batch as an optimisation: the most gain for the linguist's effort.

An utterance gains by the letter sequences in its draft. A sequence is worth more the more of the pool shares
it, the less sure the model is of it, and the less often it has been transcribed or picked already. That makes
the total submodular (Lin and Bilmes, 2009), so picking greedily by gain over cost is near the best batch, and
a near-duplicate of a pick is worth little. A stretch gains what its utterances would one after another.

A draft that is far less sure than the pool's, and shares little with the surer ones, is worth nothing: it is
likely to be noise, music or another language.
"""

import heapq
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from earmark.corpus.records import Item
from earmark.selection.opening import across_speakers
from earmark.selection.pool import Pick, Pool, Prediction
from earmark.selection.sequences import Holdings, holdings
from earmark.selection.uncertainty import unsure_words
from earmark.wording import counted

_ORDERS = (1, 2, 3, 4, 5, 6)
_SHARING = 0.6  # a sequence's worth grows as this power of the number of other utterances that hold it
_FADING = 1.0  # and falls as this power of one more than the number of transcripts that do
_SURE_WORTH = 0.5  # what a sure word is worth, beside its chance of being wrong
_TYPING_SHARE = 0.25  # of the effort, at the pool's usual pace; the rest goes by the length of the audio
_OVERHEAD_SECONDS = 0.3  # of audio: what it costs to turn to an utterance at all
_RARE = 2  # a letter pair seen fewer times is named as a reason
_STRAY = 0.5  # of the pool's median, both in confidence and in the share of sequences heard elsewhere
_TELLING_ORDER = 4  # shorter sequences are shared by any two texts in one alphabet
# Time and memory stay bounded: a larger pool is ranked one random sample after another, and only so many
# picks take the earlier ones into account.
_SAMPLE_LETTERS = 500_000
_GREEDY_PICKS = 2000
STRAY_REASON = "Perhaps noise, music or another language"

Passage = Sequence[tuple[Item, Prediction]]


def by_gain(pool: Pool) -> Iterator[Pick]:
    heard = [passage for passage in pool.drafted() if any(draft.confidences for _, draft in passage)]
    if not heard:
        return
    taught, strays = _Taught(pool.labelled), []
    for number, passages in enumerate(_samples(heard)):
        strays += yield from _Sample(passages, taught).picks(0 if number else _GREEDY_PICKS)
    yield from across_speakers(replace(pool, items=[i for i in pool.items if i.id not in pool.predictions]))
    yield from strays


def _samples(passages: Sequence[Passage]) -> list[Sequence[Passage]]:
    """Of equal sizes, so that the last is not too small to tell what is usual."""
    reached = np.cumsum([sum(len(draft.value) + 2 for _, draft in passage) for passage in passages])
    if not len(reached):
        return []
    shares = np.linspace(0, reached[-1], reached[-1] // _SAMPLE_LETTERS + 2)
    cuts = np.unique(np.searchsorted(reached, shares, side="right"))
    return [passages[start:end] for start, end in pairwise(cuts)]


class _Taught:
    """How many transcripts hold each sequence."""

    def __init__(self, labelled: Sequence[tuple[Item, str]]) -> None:
        self._parts = []
        for sample in _samples([[(item, Prediction(text, ()))] for item, text in labelled]):
            held = holdings([text for (text,) in sample], _ORDERS)
            names, first = np.unique(held.name, return_index=True)
            self._parts.append((names, np.bincount(held.sequence)[first]))

    def counts(self, wanted: NDArray[np.uint64]) -> NDArray[np.float64]:
        total = np.zeros(len(wanted))
        for names, counts in self._parts:
            at = np.searchsorted(names, wanted) % len(names)
            total += counts[at] * (names[at] == wanted)
        return total


class _Sample:
    def __init__(self, passages: Sequence[Passage], taught: _Taught) -> None:
        worded = [[pair for pair in passage if pair[1].confidences] for passage in passages]
        self._texts = [pair for passage in worded for pair in passage]
        self._firsts = np.cumsum([0, *map(len, worded)])  # by passage, its first text
        self._held = held = holdings(self._texts, _ORDERS)
        self._bounds = held.starts[self._firsts].tolist()  # by passage, its first entry
        self._seen = taught.counts(held.name)
        self._stray = _strays(self._texts, held, self._seen)
        useful = np.repeat(~self._stray, np.diff(held.starts))
        sharers = np.bincount(held.sequence[useful], minlength=len(held.order))
        worth = np.maximum(sharers - 1, 0) ** _SHARING
        self._value = worth[held.sequence] * (_SURE_WORTH + held.doubt) * useful
        self._nth = np.ones(len(held.sequence), np.int32)  # among its passage's holders of the sequence
        for at in np.flatnonzero(np.diff(self._firsts) > 1):
            entries = self._bounds[at] + np.flatnonzero(useful[self._bounds[at] : self._bounds[at + 1]])
            self._nth[entries] = _occurrence(held.sequence[entries])
        wordless = [
            sum(i.seconds + _OVERHEAD_SECONDS for i, d in own if not d.confidences) for own in passages
        ]
        self._cost = np.add.reduceat(_costs(self._texts), self._firsts[:-1]) + wordless
        # Beside a draft's many sequences one speaker or letter would hardly count. So the first to bring
        # one that recurs gains as much again as a usual utterance does.
        fresh = (held.order <= 1) & (self._seen == 0) & (sharers > 1)
        usual = np.median(held.totals(self._value * (1 + self._seen[held.sequence]) ** -_FADING))
        self._welcome = usual * (fresh[held.sequence] & useful & (self._nth == 1)) if fresh.any() else None

    def picks(self, greedy: int) -> Generator[Pick, None, list[Pick]]:
        """Returns those that are worth nothing."""
        astray = np.logical_and.reduceat(self._stray, self._firsts[:-1])
        waiting = self._by_gain(np.flatnonzero(~astray).tolist())
        while waiting and greedy > 0:
            # Gains only fall, so one that still leads when worked out again is the best (Minoux, 1978).
            _, at = heapq.heappop(waiting)
            if waiting and (now := (-self._gain(at), at)) > waiting[0]:
                heapq.heappush(waiting, now)
                continue
            greedy -= self._firsts[at + 1] - self._firsts[at]
            yield from self._take(at)
        for _, at in self._by_gain([at for _, at in waiting]):
            yield from self._take(at)
        return [pick for at in np.flatnonzero(astray).tolist() for pick in self._take(at)]

    def _by_gain(self, passages: list[int]) -> list[tuple[float, int]]:
        return sorted((-self._gain(at), at) for at in passages)

    def _gain(self, at: int) -> float:
        row = slice(self._bounds[at], self._bounds[at + 1])
        seen = self._seen[self._held.sequence[row]]
        gain = self._value[row] @ (self._nth[row] + seen) ** -_FADING
        if self._welcome is not None:
            gain += self._welcome[row] @ (seen == 0)
        return float(gain / self._cost[at])

    def _take(self, passage: int) -> Iterator[Pick]:
        for at in range(self._firsts[passage], self._firsts[passage + 1]):
            item, draft = self._texts[at]
            if self._stray[at]:
                yield Pick(item, STRAY_REASON)
                continue
            sequences = self._held.sequence[self._held.row(at)]
            yield Pick(item, _reason(item, draft, self._held.order[sequences], self._seen[sequences]))
            self._seen[sequences] += 1


def _strays(texts: Passage, held: Holdings, seen: NDArray[np.float64]) -> NDArray[np.bool_]:
    confidence = np.array([fmean(draft.confidences) for _, draft in texts])
    doubted = confidence < _STRAY * np.median(confidence)
    # Only surer drafts vouch for a sequence, or a long piece of music would vouch for itself.
    vouching = np.repeat(~doubted, np.diff(held.starts))
    holders = seen + np.bincount(held.sequence[vouching], minlength=len(seen))
    telling = held.order[held.sequence] == _TELLING_ORDER
    known = held.totals(telling & (holders[held.sequence] > vouching)) / np.maximum(held.totals(telling), 1)
    return doubted & (known < _STRAY * np.median(known[~doubted]))


def _occurrence(values: NDArray[np.int64]) -> NDArray[np.int64]:
    """1 for the first of each value, 2 for the second, and so on."""
    order = np.argsort(values, kind="stable")
    nth = np.empty_like(order)
    nth[order] = np.arange(1, len(order) + 1) - np.searchsorted(values[order], values[order])
    return nth


def _costs(heard: Passage) -> NDArray[np.float64]:
    seconds = np.array([item.seconds for item, _ in heard]) + _OVERHEAD_SECONDS
    letters = np.array([len(prediction.value) + 1.0 for _, prediction in heard])
    return (1 - _TYPING_SHARE) * seconds + _TYPING_SHARE * letters * seconds.sum() / letters.sum()


def _reason(item: Item, draft: Prediction, orders: NDArray[np.int8], seen: NDArray[np.float64]) -> str:
    parts = [unsure_words(draft)]
    if item.speaker and not seen[orders == 0].all():
        parts.append("a new speaker")
    if pairs := int(np.count_nonzero(seen[orders == 2] < _RARE)):
        parts.append(counted(pairs, "rare letter pair"))
    elif runs := int(np.count_nonzero(seen[orders == 4] == 0)):
        parts.append(counted(runs, "new letter sequence"))
    return ", ".join(parts)
