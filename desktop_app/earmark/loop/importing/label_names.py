"""Which label set a column or tier stands for, even after the set has been renamed."""

from earmark.corpus.label_sets import LabelSet, tidy
from earmark.corpus.project import Project

_NAMES = "label sets in files"  # a setting: for each name that a file has used, the task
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


def remember_tier(project: Project, name: str) -> None:
    project.set(**{_TIERS: sorted({*project.settings().get(_TIERS, ()), folded(name)})})


def is_label_tier(project: Project, name: str) -> bool:
    """Only if someone has said so: a set may well share its name with a tier of something else."""
    return folded(name) in project.settings().get(_TIERS, ()) and bool(known_set(project, name, False))


def _key(name: str, of_sounds: bool) -> str:
    return f"{'sounds' if of_sounds else 'utterances'}: {folded(name)}"
