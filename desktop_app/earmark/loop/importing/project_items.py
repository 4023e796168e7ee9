"""Which utterances stand after two copies of a project were re-cut apart."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from earmark.corpus.answers import carried
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Answer, Item, Kind
from earmark.loop.editing.succession import inherit
from earmark.loop.importing.intake import Intake
from earmark.wording import counted

Histories = Mapping[tuple[str, str], list[Answer]]  # by item and task


class _Copy:
    """One copy's items, as they were before the merge."""

    def __init__(self, project: Project) -> None:
        ever = project.items.ever()
        self.items = {item.id: item for item, _ in ever}
        self.live = {item.id for item, retired in ever if not retired}
        self.turns = project.items.turns()
        self.histories: Histories = project.answers.histories()
        self.answers = {answer.id for history in self.histories.values() for answer in history}
        self._heirs: dict[str, list[Item]] = defaultdict(list)
        self.older: dict[str, list[str]] = {}  # an undo also makes later items parents
        for item in self.items.values():
            self.older[item.id] = [parent for parent in item.parents if parent in self.older]
            for parent in self.older[item.id]:
                self._heirs[parent].append(item)

    def moves(self, item: str) -> list[str]:
        """The way to the live item that is this one with other boundaries or another speaker, if any."""
        waiting: list[list[str]] = [[item]]
        found, met = [], set()
        while waiting:
            way = waiting.pop()
            if way[-1] in self.live:
                found.append(way[1:])
            elif way[-1] not in met:
                met.add(way[-1])
                waiting += [[*way, heir.id] for heir in self._heirs[way[-1]]]
        alone = len(found) == 1 and all(len(self.older[step]) == 1 for step in found[0])
        return found[0] if alone else []

    def cut_anew(self, other: "_Copy") -> set[str]:
        """The shared items that were re-cut here in a way that the other copy has not seen."""
        parents = {parent for item in self.items.keys() - other.items.keys() for parent in self.older[item]}
        return (parents & other.items.keys()) - self.live

    def news(self, other: "_Copy") -> set[str]:
        """The items with work that the other copy has not seen."""
        return {item for (item, _), history in self.histories.items() if history[-1].id not in other.answers}


def merge_items(intake: Intake, colleague: Project) -> Histories:
    """Returns their answers, under the items that those belong to now.

    A re-cut in either copy holds. Work done meanwhile in the other follows a moved utterance; where it was
    split or merged, both versions are kept.
    """
    project = intake.project
    ours, theirs = _Copy(project), _Copy(colleague)
    cut_here, cut_there = ours.cut_anew(theirs), theirs.cut_anew(ours)
    later = {item for item, turns in theirs.turns.items() if turns > ours.turns.get(item, 0)}
    behind = (later | cut_there) - cut_here  # where their copy knows better whether the item stands
    recut_there = (ours.live & behind) - theirs.live
    recut_here = (theirs.live & ours.items.keys()) - ours.live
    typing = {item for item in recut_there if project.answers.unfinished(item, TRANSCRIPT)}
    intake.admit(colleague.folder, [theirs.items[name] for name in theirs.live - ours.items.keys()])
    project.items.add(theirs.items.values())
    arrived = [theirs.items[name].kind for name in theirs.live - ours.items.keys()]
    intake.report.sounds += arrived.count(Kind.SOUND)
    intake.report.utterances += len(arrived) - arrived.count(Kind.SOUND)
    both = set(typing)
    for item in (recut_there & ours.news(theirs)) - typing:
        way = theirs.moves(item)
        for old, new in zip([item, *way], way, strict=False):
            project.answers.carry(old, new)
        if not way:
            both.add(item)
    ways = {item: ours.moves(item) for item in (recut_here & theirs.news(ours)) - behind}
    both |= {item for item, way in ways.items() if not way}
    for item in both | (recut_here & behind):
        project.items.revive(item, theirs.items[item].parents)
    project.items.retire((recut_there - both) | (theirs.items.keys() - theirs.live - ours.items.keys()))
    project.items.catch_up(theirs.turns)
    heirs = [
        replace(item, parents=tuple(theirs.older[name]))
        for name, item in theirs.items.items()
        if name not in ours.items and theirs.older[name]
    ]
    inherit(project, heirs)
    twice = cut_here & cut_there
    for count, what in (
        (len(both), "edited in one copy and re-cut in the other"),
        (len(twice), "re-cut twice"),
    ):
        if count:
            intake.report.notes.append(f"{counted(count, 'utterance')} {what}: both are kept.")
    return _forwarded(theirs.histories, ways)


def _forwarded(histories: Histories, ways: Mapping[str, list[str]]) -> Histories:
    forwarded = dict(histories)
    for (item, task), history in histories.items():
        for step in ways.get(item, ()):
            forwarded[step, task] = history = carried(history, step)
    return forwarded
