"""Telling which of a project's items an annotation repeats or overlaps, in time linear in their number."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from earmark.corpus.records import Item, Kind, digest
from earmark.formats.annotations import SAME_SECONDS

_BUCKET_SECONDS = 2


class Nearby:
    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._buckets: dict[int, list[Item]] = defaultdict(list)
        for item in items:
            self.add(item)

    def add(self, item: Item) -> None:
        for bucket in _buckets(item):
            self._buckets[bucket].append(item)

    def near(self, item: Item) -> list[Item]:
        """Those of its kind that it may touch."""
        found = {other.id: other for bucket in _buckets(item) for other in self._buckets.get(bucket, ())}
        return [other for other in found.values() if other.kind == item.kind]

    def sharing(self, item: Item) -> list[Item]:
        """Those with which it shares at least half of the shorter one, the largest overlap first."""
        found = [
            other
            for other in self.near(item)
            if 2 * item.overlap(other) >= min(item.seconds, other.seconds)
            and (one_speaker(item, other) or same_span(item, other))
        ]
        return sorted(found, key=item.overlap, reverse=True)


def matched(items: Sequence[Item], live: list[Item], retired: list[Item], whole: bool) -> list[Item]:
    """Give each item the id of the one that it repeats. Two speakers may share a span.

    In a `whole` annotation file no two annotations are the same utterance, and none says its channel.
    """
    by_start: dict[int, list[Item]] = defaultdict(list)  # long items that overlap would all be `Nearby`
    for item in (*live, *retired):
        by_start[_tick(item)].append(item)
    gone = {item.id for item in retired}
    taken = {item.id for item in live} | gone
    speakers: dict[str, str] = {}  # of those matched so far
    result = []
    for item in items:
        if not item.recording or item.kind == Kind.SOUND:  # sounds are placed by a rule of their own
            result.append(item)
            continue
        twins = [
            replace(other, speaker=speakers.get(other.id, other.speaker))
            for step in (-1, 0, 1)
            for other in by_start.get(_tick(item) + step, ())
            if other.kind == item.kind
            and same_span(item, other)
            and (other.id not in speakers if whole else other.channel == item.channel)
        ]
        fitting = [twin for twin in twins if one_speaker(item, twin)]
        if fitting:
            twin = min(
                fitting, key=lambda t: (t.id in gone, t.speaker != item.speaker, t.channel != item.channel)
            )
            item = replace(item, id=twin.id)
            speakers[item.id] = twin.speaker or item.speaker
        else:
            item = with_new_id(item, taken)
            speakers[item.id] = item.speaker
            by_start[_tick(item)].append(item)
        result.append(item)
    return result


def with_new_id(item: Item, taken: set[str]) -> Item:
    """The id is added to `taken`."""
    while item.id in taken:
        item = replace(item, id=digest(item.id, item.speaker))
    taken.add(item.id)
    return item


def lineage(item: Item, ever: Mapping[str, Item]) -> set[str]:
    """The ids of the item and of all that it was cut from."""
    found, waiting = {item.id}, [item]
    while waiting:
        fresh = set(waiting.pop().parents) - found
        found |= fresh
        waiting += [ever[parent] for parent in fresh if parent in ever]
    return found


def same_span(one: Item, other: Item) -> bool:
    return abs(one.start - other.start) < SAME_SECONDS and abs(one.end - other.end) < SAME_SECONDS


def one_speaker(one: Item, other: Item) -> bool:
    return one.speaker == other.speaker or not (one.speaker and other.speaker)


def _tick(item: Item) -> int:
    return int(item.start // SAME_SECONDS)


def _buckets(item: Item) -> range:
    if not item.recording:  # it touches nothing, and no audio bounds its length
        return range(0)
    return range(int(item.start // _BUCKET_SECONDS), int((item.end + SAME_SECONDS) // _BUCKET_SECONDS) + 1)
