"""Fitting one file's annotations into the project: a three-way merge against what the file held before."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from earmark.corpus.answers import new_answer
from earmark.corpus.exchanges import State
from earmark.corpus.records import TRANSCRIPT, How, Item, Recording, digest, same_text
from earmark.loop.importing.intake import Intake

# Tools round times differently; within this, two spans are the same.
_SAME_SECONDS = 0.011
# An overlap below this is only the padding around two neighbours.
_BRUSH_SECONDS = 0.1


@dataclass(frozen=True)
class Arrival:
    item: Item
    recording: Recording | None
    texts: Mapping[str, str] = field(default_factory=dict)  # by task; "" where the file leaves it blank


def merge(intake: Intake, source: Path, arrivals: Sequence[Arrival]) -> list[str]:
    """All or nothing. Returns the item that each arrival became."""
    groups: dict[Recording | None, dict[int, Arrival]] = defaultdict(dict)
    for at, arrival in enumerate(arrivals):
        groups[arrival.recording][at] = replace(arrival, texts={}) if intake.options.audio_only else arrival
    project = intake.project
    items: dict[int, str] = {}
    with project.transaction():
        project.recordings.add(filter(None, groups))
        for recording, group in groups.items():
            known = project.items.of_recording(recording.id) if recording else []
            matched = _matched(list(group.values()), known)
            _merge_recording(intake, source, known, matched)
            items.update(zip(group, (arrival.item.id for arrival in matched), strict=True))
    return [items[at] for at in range(len(arrivals))]


def _merge_recording(intake: Intake, source: Path, known: list[Item], arrivals: list[Arrival]) -> None:
    project, recording = intake.project, arrivals[0].item.recording
    intake.report.utterances += project.items.add(arrival.item for arrival in arrivals)
    _make_room(intake, known, [arrival.item for arrival in arrivals])
    state = {arrival.item.id: arrival.texts for arrival in reversed(arrivals)}
    ancestors = project.exchanges.ancestors(recording, source, state)
    for arrival in arrivals:
        for task, text in arrival.texts.items():
            # A second, different row for one utterance has no ancestor, so it is a conflict.
            first = state[arrival.item.id] is arrival.texts
            _merge_text(intake, source, arrival.item.id, task, text.strip(), ancestors if first else [])
    if any(any(texts.values()) for texts in state.values()):
        project.exchanges.note(recording, source, state)


def _matched(arrivals: list[Arrival], known: list[Item]) -> list[Arrival]:
    """Give each arrival the id of the item that it repeats. Two speakers may share a span."""
    by_second = defaultdict(list)
    for item in known:
        by_second[int(item.start)].append(item)
    matched = []
    for arrival in arrivals:
        item = arrival.item
        seconds = {int(item.start - _SAME_SECONDS), int(item.start + _SAME_SECONDS)} if item.recording else ()
        twins = [
            (at, other) for s in seconds for at, other in enumerate(by_second[s]) if _same_span(item, other)
        ]
        fitting = [t for t in twins if t[1].speaker == item.speaker] or [
            t for t in twins if not (t[1].speaker and item.speaker)
        ]
        if fitting:
            at, twin = fitting[0]
            item = replace(item, id=twin.id)
            by_second[int(twin.start)][at] = replace(twin, speaker=twin.speaker or item.speaker)
        elif item.recording:
            item = replace(item, id=digest(item.id, item.speaker)) if twins else item
            by_second[int(item.start)].append(item)
        matched.append(replace(arrival, item=item))
    return matched


def _same_span(one: Item, other: Item) -> bool:
    close = abs(one.start - other.start) < _SAME_SECONDS and abs(one.end - other.end) < _SAME_SECONDS
    return close and (one.kind, one.channel) == (other.kind, other.channel)


def _make_room(intake: Intake, known: list[Item], arrived: list[Item]) -> None:
    """A person's boundaries replace Earmark's own, where nobody has worked on those yet."""
    project = intake.project
    ids, known_ids = {item.id for item in arrived}, {item.id for item in known}
    new = [item for item in arrived if item.id not in known_ids]
    project.items.retire(
        own.id
        for own in known
        if not own.source
        and not own.parents
        and own.id not in ids
        and any(own.kind == item.kind and own.overlap(item) > _BRUSH_SECONDS for item in new)
        and not project.answers.any_work(own.id)
    )


def _merge_text(
    intake: Intake, source: Path, item: str, task: str, theirs: str, ancestors: list[State]
) -> None:
    """A blank never erases: files are often saved with a column or tier left out."""
    project = intake.project
    bases = [ancestor.get(item, {}).get(task, "") for ancestor in ancestors]
    history = project.answers.history(item, task) if theirs else []
    ours = history[-1] if history and history[-1].given else None
    if not theirs or (ours and same_text(ours.value, theirs)):
        return
    if history and any(same_text(base, theirs) for base in bases):
        return
    answer = new_answer(item, task, theirs, How.IMPORTED, source.name)
    if ours and not (bases and all(same_text(base, ours.value) for base in bases)):
        if not any(earlier.given and same_text(earlier.value, theirs) for earlier in history):
            project.conflicts.add(ours, answer, source.name)
            intake.report.conflicts += 1
    else:
        project.answers.add([answer])
        intake.report.transcripts += task == TRANSCRIPT
