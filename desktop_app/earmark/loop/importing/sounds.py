"""Fitting a file's segments into sets of sounds. A segment may be moved, but is never split or joined."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from earmark.corpus.exchanges import Stamp
from earmark.corpus.project import Project
from earmark.corpus.records import SOUND_PREFIX, Item, Kind, span_id
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.merging import Arrival, merge
from earmark.loop.importing.merging_spans import Nearby, lineage, one_speaker, with_new_id

# In a segment's `extra`, what is shown beside it
WORD = "word"
LETTER = "letter"

_ROUNDING_SECONDS = 0.0015


def merge_with_sounds(
    intake: Intake, source: Path, arrivals: Sequence[Arrival], stamp: Stamp | None = None
) -> list[str]:
    """As `merge`. A segment joins each set of sounds among its texts, even where that text is blank."""
    project = intake.project
    groups: dict[str, list[Arrival]] = defaultdict(list)
    for one in arrivals:
        if one.item.kind == Kind.SOUND and one.item.recording:
            groups[one.item.recording].append(one)
    if not groups:
        return merge(intake, source, arrivals, stamp)
    with project.transaction():
        placings = {name: _Placing(project, name, bool(stamp)) for name in groups}
        sounds = [one for name, group in groups.items() for one in placings[name].run(group)]
        others = [one for one in arrivals if one.item.kind != Kind.SOUND]
        items = merge(intake, source, [*others, *sounds], stamp)
        for task in {task for one in sounds for task in _sets_of(one)}:
            project.label_sets.include(task, (one.item.id for one in sounds if task in one.texts))
        moves = sum(placing.move() for placing in placings.values())
        if moves:
            intake.report.notes.append(f"Moved the boundaries of {moves:,} of the segments.")
    return items


class _Placing:
    """One recording's segments."""

    def __init__(self, project: Project, recording: str, ours: bool) -> None:
        live, retired = project.items.of_recording(recording), project.items.retired_of(recording)
        self._ever = {item.id: item for item in (*live, *retired)}
        self._heirs = {name: item for item in live for name in lineage(item, self._ever)}
        self._index = Nearby(self._ever.values())
        self._taken = set(self._ever)
        self._project, self._members = project, project.label_sets.members(recording)
        self._ours = ours  # on Earmark's own tier a segment is known to have been there, so less need be left
        self._moves: dict[str, Item] = {}  # by the id of the one that it replaces

    def run(self, arrivals: Sequence[Arrival]) -> list[Arrival]:
        twins = [self._twin(one) for one in arrivals]
        claimed = {
            (task, twin.id) for one, twin in zip(arrivals, twins, strict=True) if twin for task in one.texts
        }
        placed: dict[str, Arrival] = {}
        repeats = []
        for one, twin in zip(arrivals, twins, strict=True):
            twin = twin or self._twin(one) or self._shifted(one, claimed) or self._new(one.item)
            claimed |= {(task, twin.id) for task in one.texts}
            for task in _sets_of(one):
                self._members[task].add(twin.id)
            item = replace(twin, speaker=twin.speaker or one.item.speaker, extra=one.item.extra)
            one = replace(one, item=item)
            first = placed.setdefault(twin.id, one)
            if first.texts.keys().isdisjoint(one.texts):
                placed[twin.id] = replace(
                    first, texts={**first.texts, **one.texts}, hows={**first.hows, **one.hows}
                )
            elif first is not one:
                repeats.append(one)
        return [*placed.values(), *repeats]

    def move(self) -> int:
        """Give the shifted segments their new boundaries, once their labels have been merged."""
        project = self._project
        for old, heir in self._moves.items():
            project.items.add([heir])
            project.items.retire([old])
            project.answers.carry(old, heir.id)
            for task, members in self._members.items():
                if old in members:
                    take_place(project, task, heir)
        return len(self._moves)

    def _near(self, item: Item) -> list[Item]:
        return [one for one in self._index.near(item) if item.overlap(one) and one_speaker(item, one)]

    def _twin(self, arrival: Arrival) -> Item | None:
        """The segment that has this span, or had it before it was moved."""
        item = arrival.item
        twins = [
            self._heirs[one.id]
            for one in self._near(item)
            if one.id in self._heirs
            and max(abs(one.start - item.start), abs(one.end - item.end)) < _ROUNDING_SECONDS
        ]
        return max(twins, key=lambda one: bool(self._sets_with(one, arrival)), default=None)

    def _shifted(self, arrival: Arrival, claimed: set[tuple[str, str]]) -> Item | None:
        item, length = arrival.item, min if self._ours else max
        candidates = [
            one
            for one in self._near(item)
            if one.id in self._ever
            and self._heirs.get(one.id) is one
            and any((task, one.id) not in claimed for task in self._sets_with(one, arrival))
            and 2 * item.overlap(one) > length(item.seconds, one.seconds)
        ]
        old = max(candidates, key=item.overlap, default=None)
        if old:
            self._moves[old.id] = self._named(replace(old, start=item.start, end=item.end, parents=(old.id,)))
        return old

    def _sets_with(self, segment: Item, arrival: Arrival) -> list[str]:
        return [task for task in _sets_of(arrival) if segment.id in self._members[task]]

    def _new(self, item: Item) -> Item:
        """It takes the speaker and channel of the one utterance that it lies in."""
        hosts = self._near(replace(item, kind=Kind.UTTERANCE))
        if len(hosts := [one for one in hosts if self._heirs.get(one.id) is one]) == 1:
            host = hosts[0]
            item = replace(
                item,
                channel=host.channel if item.channel is None else item.channel,
                speaker=item.speaker or host.speaker,
                recorded=item.recorded or host.recorded,
            )
        item = self._named(item)
        self._heirs[item.id] = item
        self._index.add(item)
        return item

    def _named(self, item: Item) -> Item:
        name = span_id(Kind.SOUND, item.recording or "", item.channel, item.start, item.end)
        return with_new_id(replace(item, id=name), self._taken)


def _sets_of(arrival: Arrival) -> list[str]:
    return [task for task in arrival.texts if task.startswith(SOUND_PREFIX)]


def take_place(project: Project, task: str, heir: Item) -> None:
    """A moved segment stands where its parent did: in the set, its batches and its check set."""
    old = heir.parents[0]
    project.label_sets.include(task, [heir.id])
    project.queue.hand_on(task, old, [heir.id])
    if project.checks.holds(task, old):
        project.checks.hand_on(task, old, heir.id)
