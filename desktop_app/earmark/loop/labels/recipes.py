"""A label set's choices. Only those that the user changed are stored, so the rest follow the defaults."""

from collections.abc import Mapping
from dataclasses import asdict
from types import ModuleType
from typing import Any

from earmark.classifiers import recipe as for_utterances
from earmark.corpus.label_sets import LabelSet
from earmark.corpus.project import Project
from earmark.loop.settings import check_choice, parsed_settings
from earmark.phonetics import recipe as for_sounds
from earmark.selection.labels import LABEL_STRATEGIES


def recipe_module(label_set: LabelSet) -> ModuleType:
    """With `Recipe`, `TITLES`, `CHOICES` and `METHODS`."""
    return for_sounds if label_set.of_sounds else for_utterances


def choices_of(label_set: LabelSet) -> dict[str, dict[str, str]]:
    """For each field that is a choice, its values with their titles. Only utterances have a committee."""
    strategies = {name: one.title for name, one in LABEL_STRATEGIES.items()}
    if label_set.of_sounds:
        del strategies["committee"]
    return {**recipe_module(label_set).CHOICES, "strategy": strategies}


def recipe_of(label_set: LabelSet) -> Any:
    usual = recipe_module(label_set).Recipe
    return usual(**{name: value for name, value in label_set.choices.items() if name in vars(usual())})


def hears(label_set: LabelSet) -> bool:
    """Whether its model needs the speech encoder."""
    recipe = recipe_of(label_set)
    return recipe.features == "encoder" if label_set.of_sounds else recipe.views == "sound"


def change_recipe(project: Project, task: str, **changes: Any) -> None:
    label_set = project.label_sets.get(task)
    module = recipe_module(label_set)
    for name, known in choices_of(label_set).items():
        if name in changes:
            check_choice(name, changes[name], known)
    usual, wanted = (
        asdict(module.Recipe()),
        asdict(module.Recipe(**{**vars(recipe_of(label_set)), **changes})),
    )
    project.label_sets.choose(task, {name: value for name, value in wanted.items() if value != usual[name]})


def typed_changes(label_set: LabelSet, method: str | None, typed: Mapping[str, str]) -> dict[str, Any]:
    """A method and further settings, as typed on the command line. A method starts from the defaults."""
    module = recipe_module(label_set)
    usual = vars(module.Recipe())
    if method:
        check_choice("method", method, module.METHODS)
    preset = {**usual, **module.METHODS[method]} if method else {}
    return preset | parsed_settings(module.Recipe(), typed)
