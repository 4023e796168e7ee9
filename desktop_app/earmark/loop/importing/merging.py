"""Fitting one file's annotations into the project: a three-way merge against what the file held before."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from earmark.corpus.answers import new_answer
from earmark.corpus.exchanges import Stamp, same_file
from earmark.corpus.records import (
    TRANSCRIPT,
    TRANSLATION,
    How,
    Item,
    Kind,
    Recording,
    digest,
    is_label,
    same_text,
)
from earmark.formats.annotations import joined
from earmark.loop.importing import merging_cuts
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.merging_spans import Nearby, lineage, matched, with_new_id
from earmark.wording import counted

# An overlap below this is only the padding around two neighbours.
_BRUSH_SECONDS = 0.1


@dataclass(frozen=True)
class Arrival:
    item: Item
    recording: Recording | None
    texts: Mapping[str, str] = field(default_factory=dict)  # by task; "" where the file leaves it blank
    hows: Mapping[str, How] = field(default_factory=dict)  # by task, where the file tells
    exported: bool = False  # its file was made from an export


def merge(intake: Intake, source: Path, arrivals: Sequence[Arrival], stamp: Stamp | None = None) -> list[str]:
    """All or nothing. Returns the item that each arrival became. An annotation file comes with a stamp."""
    intake.admit(source, [arrival.item for arrival in arrivals])
    groups: dict[Recording | None, dict[int, Arrival]] = defaultdict(dict)
    for at, arrival in enumerate(arrivals):
        groups[arrival.recording][at] = replace(arrival, texts={}) if intake.options.audio_only else arrival
    items: dict[int, str] = {}
    with intake.project.transaction():
        intake.project.recordings.add(filter(None, groups))
        for group in groups.values():
            items.update(zip(group, _Merge(intake, source, list(group.values()), stamp).run(), strict=True))
    return [items[at] for at in range(len(arrivals))]


class _Merge:
    """One recording's part of one file."""

    def __init__(self, intake: Intake, source: Path, arrivals: list[Arrival], stamp: Stamp | None) -> None:
        self._project = project = intake.project
        self._report, self._source, self._stamp = intake.report, source, stamp
        self._recording = recording = arrivals[0].item.recording
        live = project.items.of_recording(recording) if recording else []
        retired = project.items.retired_of(recording) if recording else []
        items = matched([arrival.item for arrival in arrivals], live, retired, whole=bool(stamp))
        self._arrivals = [replace(one, item=item) for one, item in zip(arrivals, items, strict=True)]
        self._ever = {item.id: item for item in (*live, *retired)}
        self._retired = {item.id for item in retired}
        held = self._state()
        self._absent = [item for item in live if item.id not in held and item.kind != Kind.SOUND]
        self._ancestors = project.exchanges.ancestors(recording, source, held, stamp)
        self._last = project.exchanges.last_import(recording, source, stamp) if stamp else {}
        # The items that the file is known to have held. A table with no text leaves no trace but re-cuts.
        self._had = {item for ancestor in self._ancestors for item in ancestor}
        if not stamp:
            self._had |= {parent for item in self._ever.values() for parent in item.parents}

    def run(self) -> list[str]:
        revived = self._outdated()
        current = [arrival for arrival in self._arrivals if arrival.item.id not in self._retired]
        new = [arrival for arrival in current if arrival.item.id not in self._ever]
        old = [item for item in self._absent if not item.source or lineage(item, self._ever) & self._had]
        if not self._stamp:
            # A table may list only some of a recording's utterances, so it replaces none but its own rows.
            own = [item for item in self._absent if item.source.get("file") == self._source.name]
            old, new = (old, [a for a in new if a.item.id in revived]) if revived else (own, new)
        cuts, refused = self._cuts(old, new) if new else ({}, set())
        plain = [a for a in current if a.item.id not in cuts and a.item.id not in refused]
        self._report.utterances += self._project.items.add(a.item for a in plain if a.item.kind != Kind.SOUND)
        self._report.sounds += self._project.items.add(a.item for a in plain if a.item.kind == Kind.SOUND)
        state = self._state()
        for arrival in plain:
            # A second, different row for one utterance has no ancestor, so it is a conflict.
            first = state[arrival.item.id] is arrival.texts
            self._merge_texts(arrival, arrival.item.id, [arrival.item] if first else None)
        if cuts:
            self._recut(old, cuts, {arrival.item.id: arrival for arrival in new})
        self._make_room([arrival.item for arrival in plain if arrival.item.id not in self._ever])
        if self._stamp:
            # An utterance that the file has dropped can still be replaced by a later annotation.
            state |= {item.id: {} for item in old if item.id in self._had}
        if self._stamp or any(any(texts.values()) for texts in state.values()):
            self._project.exchanges.note(self._recording, self._source, state, self._stamp)
        return [arrival.item.id for arrival in self._arrivals]

    @cached_property
    def _met_before(self) -> bool:
        return any(same_file(one.path, self._source) for one in self._project.exchanges.of(self._recording))

    def _state(self) -> dict[str, Mapping[str, str]]:
        return {arrival.item.id: arrival.texts for arrival in reversed(self._arrivals)}

    def _outdated(self) -> set[str]:
        """Deal with annotations of items that were re-cut since. Returns the ids of those that come back."""
        absent, taken, revived = Nearby(self._absent), {*self._ever, *self._state()}, set()
        for at, arrival in enumerate(self._arrivals):
            item = arrival.item
            if item.id not in self._retired:
                continue
            if item.id in self._had:
                changed = {
                    task: text
                    for task, text in arrival.texts.items()
                    if text.strip() and not any(same_text(base, text) for base in self._bases([item], task))
                }
                if not changed:
                    continue
                heirs = absent.sharing(item)
                moved = [one for one in heirs if len(heirs) == 1 and one.parents == (item.id,)]
                if worked := [one for one in heirs if self._project.answers.any_work(one.id)] or moved:
                    self._merge_texts(replace(arrival, texts=changed), worked[0].id, [item])
                    continue
            self._arrivals[at] = replace(arrival, item=with_new_id(item, taken))
            revived.add(self._arrivals[at].item.id)
        return revived

    def _cuts(self, old: list[Item], new: list[Arrival]) -> tuple[dict[str, merging_cuts.Recut], set[str]]:
        """The re-cuts, and the new items that are refused because they would cut up a transcript."""
        texts = {item.id: next(iter(self._bases([item], TRANSCRIPT)), "") for item in old}
        texts |= {arrival.item.id: arrival.texts.get(TRANSCRIPT, "") for arrival in new}
        blank = {a.item.id for a in new if not any(v for task, v in a.texts.items() if not is_label(task))}
        links = merging_cuts.successors(old, [arrival.item for arrival in new], texts)
        cuts = merging_cuts.recuts(old, links)
        refused = {
            heir.id
            for item, heirs in links.items()
            if not cuts[heirs[0].id].moved
            and blank.issuperset(heir.id for heir in heirs)
            and (answer := self._project.answers.get(item, TRANSCRIPT))
            and answer.given
            for heir in heirs
        }
        if refused:
            self._report.notes.append(
                f"{counted(len(refused), 'empty annotation')} in {self._source.name} would cut up "
                "transcribed speech, which keeps its boundaries."
            )
            whole = {item: heirs for item, heirs in links.items() if refused.isdisjoint(h.id for h in heirs)}
            cuts = merging_cuts.recuts(old, whole)
        return cuts, refused

    def _recut(self, old: list[Item], cuts: dict[str, merging_cuts.Recut], new: dict[str, Arrival]) -> None:
        project = self._project
        disputes = defaultdict(list)
        for conflict in project.conflicts.all():
            disputes[conflict.ours.item].append(conflict)
        merging_cuts.apply(project, old, list(cuts.values()))
        for heir, cut in cuts.items():
            bases = {task: self._bases(cut.bequeathed, task) for task in (TRANSCRIPT, TRANSLATION)}
            merging_cuts.hand_on(project, cut, new[heir].texts, bases)
            # A text goes to one heir, and a label to each.
            for labels, was in ((False, cut.bequeathed), (True, [self._ever[p] for p in cut.item.parents])):
                texts = {task: text for task, text in new[heir].texts.items() if is_label(task) == labels}
                self._merge_texts(replace(new[heir], texts=texts), heir, was)
            for conflict in (conflict for item in cut.bequeathed for conflict in disputes[item.id]):
                theirs = replace(conflict.theirs, id=digest(conflict.theirs.id, heir, "open"), item=heir)
                if ours := project.answers.get(heir, theirs.task):
                    project.conflicts.add(ours, theirs, conflict.source)
        self._report.notes.append(
            f"{counted(len(cuts), 'utterance')} took new boundaries from {self._source.name}."
        )

    def _make_room(self, new: list[Item]) -> None:
        """A person's boundaries replace Earmark's own, where nobody has worked on those yet."""
        arrived = Nearby(new)
        self._project.items.retire(
            own.id
            for own in self._absent
            if not own.source
            and not own.parents
            and any(own.overlap(item) > _BRUSH_SECONDS for item in arrived.near(own))
            and not self._project.answers.any_work(own.id)
        )

    def _bases(self, items: Sequence[Item], task: str) -> list[str]:
        """What each possible ancestor of the file said for these items, or for those they were cut from."""
        sources = []
        for item in items:
            family = [item.id] if item.id in self._had else lineage(item, self._ever) & self._had
            sources += sorted(family, key=lambda name: self._ever.get(name, item).start)
        names = dict.fromkeys(sources)
        parts = [[ancestor.get(name, {}).get(task, "") for name in names] for ancestor in self._ancestors]
        if is_label(task):
            return [joined(dict.fromkeys(self._spelled(task, text) for text in texts)) for texts in parts]
        return list(map(joined, parts))

    def _spelled(self, task: str, text: str) -> str:
        """A label as its set spells that class."""
        if not (is_label(task) and text):
            return text.strip()
        return self._project.label_sets.get(task).spelled(text)

    def _merge_texts(self, arrival: Arrival, item: str, was: Sequence[Item] | None) -> None:
        """A blank never erases: files are often saved with a column or tier left out."""
        answers, name = self._project.answers, self._source.name
        for task, text in arrival.texts.items():
            theirs = self._spelled(task, text)
            history = answers.history(item, task) if theirs else []
            ours = history[-1] if history and history[-1].given else None
            if not theirs or (ours and same_text(ours.value, theirs)):
                continue
            bases = self._bases(was, task) if history and was is not None else []
            unchanged = any(same_text(base, theirs) for base in bases)
            # Either they took an edit back, or an older copy has been saved over the file.
            last = self._spelled(task, self._last.get(item, {}).get(task, ""))
            undone = unchanged and ours and same_text(last, ours.value)
            if unchanged and not undone:
                continue
            how = arrival.hows.get(task, How.IMPORTED)
            if ours and ours.how == how == How.ACCEPTED:
                how = How.CORRECTED
            answer = new_answer(item, task, theirs, how, name)
            ours_unchanged = ours and bases and all(same_text(base, ours.value) for base in bases)
            # Another file's labels are a second opinion, or answer another question.
            if not ours or (ours_unchanged and (not is_label(task) or arrival.exported or self._met_before)):
                answers.add([answer])
                self._report.transcripts += task == TRANSCRIPT
                self._report.labels += is_label(task) and not ours
                self._report.replaced_labels += is_label(task) and bool(ours)
            elif undone or not any(earlier.given and same_text(earlier.value, theirs) for earlier in history):
                self._project.conflicts.add(ours, answer, name)
                self._report.conflicts += 1
            else:
                continue
            if is_label(task):
                self._project.label_sets.add_classes(task, [theirs])
