"""Boundaries that were moved, split or joined in another program: new items take over from the old."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from earmark.corpus.project import Project
from earmark.corpus.records import REMARKS, TRANSCRIPT, Item, same_text
from earmark.formats.annotations import joined
from earmark.loop.editing.succession import combined, given, hand_on_labels, succeed
from earmark.loop.importing.merging_spans import Nearby, one_speaker

# Less than this of an old utterance left outside the new ones is only its padding.
_LEFT_OVER_SECONDS = 1.0


@dataclass(frozen=True)
class Recut:
    """One new item, and the old ones whose work goes to it."""

    item: Item
    bequeathed: Sequence[Item]
    moved: bool  # it is one old item with other boundaries


def successors(old: Sequence[Item], new: Sequence[Item], texts: Mapping[str, str]) -> dict[str, list[Item]]:
    """For each old item that was re-cut, the new ones, its main heir first. `texts` are as in the files."""
    counts = [Counter(texts.get(item.id) for item in side) for side in (old, new)]
    unique = {text for text in counts[0] if text and counts[0][text] == counts[1][text] == 1}
    by_text = {texts[item.id]: item for item in new if texts.get(item.id) in unique}
    index = Nearby(new)
    links = {item.id: index.sharing(item) for item in old}
    # A text that has left its place altogether, as when all annotations are shifted, takes its work along.
    shifted = {
        item.id: twin
        for item in old
        if (twin := by_text.get(texts.get(item.id, ""))) and twin not in links[item.id]
    }
    away = {twin.id for twin in shifted.values()}
    links = {name: [one for one in heirs if one.id not in away] for name, heirs in links.items()}
    links |= {name: [twin] for name, twin in shifted.items()}
    linked = {one.id for heirs in links.values() for one in heirs}
    for item in old:
        if texts.get(item.id) and not links[item.id]:
            strays = (one for one in index.near(item) if one.id not in linked and one_speaker(item, one))
            links[item.id] = [one for one in strays if item.overlap(one)]
    return {
        name: sorted(heirs, key=lambda one: not texts.get(one.id)) for name, heirs in links.items() if heirs
    }


def recuts(old: Sequence[Item], links: Mapping[str, Sequence[Item]]) -> dict[str, Recut]:
    """By the new item's id."""
    parents: dict[str, list[Item]] = defaultdict(list)
    for item in old:
        for heir in links.get(item.id, ()):
            parents[heir.id].append(item)
    found = {}
    for heir in {heir.id: heir for heirs in links.values() for heir in heirs}.values():
        family = parents[heir.id]
        main = max(family, key=heir.overlap)
        item = replace(
            heir,
            channel=main.channel if heir.channel is None else heir.channel,
            speaker=heir.speaker or main.speaker,
            recorded=heir.recorded or main.recorded,
            parents=tuple(one.id for one in family),
            extra={**main.extra, **heir.extra},
        )
        bequeathed = [one for one in family if links[one.id][0].id == heir.id]
        found[heir.id] = Recut(item, bequeathed, len(family) == len(links[main.id]) == 1)
    return found


def apply(project: Project, old: Sequence[Item], cuts: Sequence[Recut]) -> None:
    """Retire the old items. Speech that only they covered is looked for again."""
    succeed(project, [cut.item for cut in cuts])
    retiring = {parent for cut in cuts for parent in cut.item.parents}
    index = Nearby(cut.item for cut in cuts)
    for item in old:
        covered = sum(map(item.overlap, index.near(item)))
        if item.id in retiring and not item.source and item.seconds - covered > _LEFT_OVER_SECONDS:
            project.recordings.mark_cut([item.recording or ""], False)


def hand_on(project: Project, cut: Recut, theirs: Mapping[str, str], bases: Mapping[str, list[str]]) -> None:
    """Give the new item the work that the file does not have. `bases` are what it had for the old items."""
    answers, heir = project.answers, cut.item.id
    if cut.moved:
        answers.carry(cut.bequeathed[0].id, heir)
        return
    hand_on_labels(project, [project.items.get(parent) for parent in cut.item.parents], cut.item)
    for task in (TRANSCRIPT, *REMARKS):
        if parts := given(project, cut.bequeathed, task):
            ours = combined(parts, heir)
            known = bases.get(task) and all(same_text(base, ours.value) for base in bases[task])
            if not (known and theirs.get(task)):
                answers.restore(ours)
        begun = [texts[0] for one in cut.bequeathed if (texts := answers.unfinished(one.id, task))]
        if begun:
            answers.keep_unfinished(heir, task, joined(begun), "")
