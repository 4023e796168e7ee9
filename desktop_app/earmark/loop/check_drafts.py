"""Keeping every model's drafts of the check set, so that the whole curve is scored on the same items."""

from collections.abc import Callable, Mapping
from typing import Any

from earmark.corpus.project import Project
from earmark.corpus.records import Item, ModelRecord
from earmark.errors import EarmarkError
from earmark.loop.learner import Learner
from earmark.progress import Job, Progress, restated
from earmark.selection.pool import Prediction

_BLOCK = 300  # every model drafts the check set in blocks, ahead of the linguist


def due_checks(project: Project, task: str) -> list[Item]:
    """Those answered, and those whose turn is near. A large project reserves hours of them."""
    answers, order = project.answers.current(task), project.checks.measuring(task)
    ahead = _BLOCK * (1 + int(1.2 * len(answers.keys() & order)) // _BLOCK)
    return list(
        project.items.some(item for at, item in enumerate(order) if at < ahead or item in answers).values()
    )


def fair(guesses: Mapping[str, Prediction]) -> dict[str, str]:
    """A colleague's model may have learned some of this project's check items."""
    return {item: guess.value for item, guess in guesses.items() if not guess.taught}


def complete_curve(
    project: Project, task: str, learner: Learner[Any], load: Callable[[ModelRecord], Any]
) -> Job[None]:
    """Have earlier models draft the check items that came after them, or else leave the curve."""
    models, checks = project.models, due_checks(project, task)
    drafts, records = models.check_drafts(task), models.all(task)
    for at, record in enumerate(reversed(records)):
        own = drafts[record.id]
        lacking = [item for item in checks if item.id not in own]
        if not lacking:
            continue
        try:
            model = load(record)
            progress = Progress("Updating the learning curve", at, len(records))
            guesses = (yield from restated(learner.predict(model, lacking), progress)) if model else None
        except EarmarkError:  # its encoder is not on this computer
            guesses = None
        if guesses is None:
            models.drop_check_drafts(record.id)
        else:
            models.add_check_drafts(record.id, new := fair(guesses))
            # What a later model could not draft is on no point of the curve, so is not tried again.
            checks = [item for item in checks if item.id in own or item.id in new]
