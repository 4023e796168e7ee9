"""A colleague's label sets, with their classes, segments and check items."""

from collections import Counter
from dataclasses import replace

from earmark.corpus.label_sets import LabelSet
from earmark.corpus.project import Project
from earmark.corpus.records import Answer, Kind
from earmark.loop.importing.sounds import take_place


class TheirSets:
    """Made before their items and answers are merged, which need the sets to be there."""

    def __init__(self, ours: Project, theirs: Project, with_labels: bool) -> None:
        self._ours, self._theirs = ours, theirs
        self._answered: dict[str, set[str]] = {}  # here, before the merge
        self._sets: dict[str, LabelSet] = {}  # ours, by their task
        self._names: dict[str, dict[str, str]] = {}  # by their task, our names for their classes
        self._members = ours.label_sets.members()
        shown = {one.task for one in theirs.label_sets.all()}
        for one in theirs.label_sets.all(removed_too=True):
            if with_labels or one.of_sounds:
                self._sets[one.task] = self._adopt(one, one.task in shown)
                self._answered[one.task] = set(ours.answers.current(self._sets[one.task].task))

    def translated(self, answer: Answer) -> Answer:
        """In our set of that name, and in our spelling of its class."""
        if not (label_set := self._sets.get(answer.task)):
            return answer
        names = self._names.get(answer.task, {})
        value = names.get(answer.value) or label_set.spelled(answer.value) if answer.given else answer.value
        return replace(answer, task=label_set.task, value=value)

    def finish(self) -> None:
        ours, theirs = self._ours, self._theirs
        disputed = [conflict.theirs for conflict in ours.conflicts.all()]
        self._follow_moves()
        for task, label_set in self._sets.items():
            if label_set.of_sounds:
                ours.label_sets.include(label_set.task, (item.id for item in theirs.items.asked(task)))
            answers = (*ours.answers.current(label_set.task).values(), *disputed)
            used = (one.value for one in answers if one.given and one.task == label_set.task)
            ours.label_sets.add_classes(label_set.task, used)
            # A model here may have learned what was answered here, so that cannot become a check.
            mixed, answered = theirs.checks.mixed(task), self._answered[task]
            checks = [item for item in theirs.checks.all(task) if item not in answered]
            ours.checks.add(label_set.task, (item for item in checks if item in mixed), mixed=True)
            ours.checks.add(label_set.task, checks)
            if not answered and theirs.models.newest(task):
                # Their other labels were selected, and a sample drawn afresh would take in some of those.
                ours.checks.fix(label_set.task)

    def _follow_moves(self) -> None:
        """A segment whose boundaries they moved stays in our sets, which they may not have."""
        ours = self._ours
        moved = [item for item, _ in ours.items.ever() if item.kind == Kind.SOUND and item.parents]
        for task, members in self._members.items():
            for heir in moved:
                if heir.parents[0] in members and heir.id not in members:
                    members.add(heir.id)
                    take_place(ours, task, heir)

    def _adopt(self, theirs: LabelSet, shown: bool) -> LabelSet:
        sets = self._ours.label_sets
        known = next((one for one in sets.all(removed_too=True) if one.task == theirs.task), None)
        namesake = sets.named(theirs.name) if shown else None
        if not known and namesake and namesake.of_sounds == theirs.of_sounds:
            known = namesake
        if not known:
            name = f"{theirs.name} ({self._theirs.folder.name})" if namesake else theirs.name
            sets.adopt(replace(theirs, name=name), removed=not shown)
            return sets.get(theirs.task)
        # A name that they have given up as often as we have, and still use, was given again on purpose.
        stale = Counter(old for old, _ in known.renames) - Counter(old for old, _ in theirs.renames)
        again = {old for old, _ in known.renames if not stale[old]}
        known = sets.add_classes(known.task, (one for one in theirs.classes if one in again), anew=True)
        self._names[theirs.task] = names = {one: _our_name(known, theirs, one) for one in theirs.classes}
        # Those that are in use come with their labels.
        in_use = {one.value for one in self._theirs.answers.current(theirs.task).values()}
        return sets.add_classes(known.task, (ours for name, ours in names.items() if name not in in_use))


def _our_name(ours: LabelSet, theirs: LabelSet, name: str) -> str:
    """Either of us may have renamed the class. One that they merged from several of ours is a new one."""
    if known := ours.class_named(name):
        return known
    before = [one for one in ours.classes if theirs.class_named(one) == name]
    return before[0] if len(before) == 1 else name
