"""Which label set a column or tier stands for, even after the set has been renamed."""

from collections import Counter
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from earmark.corpus.exchanges import same_file
from earmark.corpus.label_sets import LabelSet, tidy
from earmark.corpus.project import Project

_NAMES = "label sets in files"  # a setting: for each name that a file has used, the task
_FILES = "label columns"  # a setting: for each name of a column, the task that it went to, by file
_TIERS = "label tiers"  # a setting: the names of people's tiers that labels have been taken from


def folded(name: str) -> str:
    return tidy(name).casefold()


def known_set(project: Project, name: str, of_sounds: bool) -> LabelSet | None:
    sets = [one for one in project.label_sets.all() if one.of_sounds == of_sounds]
    task = project.settings().get(_NAMES, {}).get(_key(name, of_sounds))
    named = (one for one in sets if folded(one.name) == folded(name))
    return next(named, None) or next((one for one in sets if one.task == task), None)


def set_for(project: Project, name: str, of_sounds: bool) -> LabelSet:
    """A new one if need be. Tables of utterances and of sounds may both call their column `label`."""
    found = known_set(project, name, of_sounds)
    if not found:
        other_kind = project.label_sets.named(name)
        own = f"{name} ({'sounds' if of_sounds else 'utterances'})" if other_kind else name
        found = project.label_sets.add(own, of_sounds)
    remember(project, name, found)
    return found


def remember(project: Project, name: str, label_set: LabelSet) -> None:
    names, key = project.settings().get(_NAMES, {}), _key(name, label_set.of_sounds)
    if names.get(key) != label_set.task:
        project.set(**{_NAMES: names | {key: label_set.task}})


def sets_fed(
    project: Project, column: str, of_sounds: bool, path: Path
) -> tuple[LabelSet | None, list[LabelSet]]:
    """The set that this file's column went to before, and those of all the columns of this name."""
    files = project.settings().get(_FILES, {}).get(_key(column, of_sounds), {})
    sets = [one for one in project.label_sets.all() if one.task in files.values()]
    own = [task for file, task in files.items() if same_file(Path(file), path)]
    task = files.get(str(path), own[-1] if own else None)
    return next((one for one in sets if one.task == task), None), sets


def remember_file(project: Project, column: str, path: Path, label_set: LabelSet) -> None:
    columns = project.settings().get(_FILES, {})
    columns.setdefault(_key(column, label_set.of_sounds), {})[str(path)] = label_set.task
    project.set(**{_FILES: columns})


def another_set(project: Project, column: str, path: Path, of_sounds: bool) -> LabelSet:
    taken = {folded(one.name) for one in project.label_sets.all(removed_too=True)}
    names = (f"{column} ({path.stem}{f' {number}' * (number > 1)})" for number in count(1))
    return project.label_sets.add(next(name for name in names if folded(name) not in taken), of_sounds)


def share_known(label_set: LabelSet, labels: Iterable[str]) -> float:
    """How many of the labels that are not blank are the set's classes."""
    counts = Counter(filter(None, map(tidy, labels)))
    return sum(n for label, n in counts.items() if label_set.class_named(label)) / max(1, counts.total())


def remember_tier(project: Project, name: str) -> None:
    project.set(**{_TIERS: sorted({*project.settings().get(_TIERS, ()), folded(name)})})


def is_label_tier(project: Project, name: str) -> bool:
    """Only if someone has said so: a set may well share its name with a tier of something else."""
    return folded(name) in project.settings().get(_TIERS, ()) and bool(known_set(project, name, False))


def _key(name: str, of_sounds: bool) -> str:
    return f"{'sounds' if of_sounds else 'utterances'}: {folded(name)}"
