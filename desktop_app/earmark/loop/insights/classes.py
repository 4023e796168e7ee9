"""Which classes the model in use confuses on the check items, and what a threshold on its confidence buys."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.corpus.project import Project
from earmark.loop.curve import curve_of
from earmark.loop.insights.confidence import trade_offs
from earmark.loop.predictions import Predictions
from earmark.loop.tasks import task_of


@dataclass(frozen=True)
class Threshold:
    """What comes of accepting the guesses that have at least this confidence. All are shares of 1."""

    threshold: float
    precision: float  # right accepted / accepted
    recall: float  # right accepted / all
    f: float
    false_acceptance: float  # wrong accepted / accepted
    false_rejection: float  # right rejected / rejected


@dataclass(frozen=True)
class ClassReport:
    classes: tuple[str, ...]  # those that a check item has or was given, in the set's order
    matrix: np.ndarray  # counts, (the person's class, the model's)
    thresholds: list[Threshold]  # the lowest first


def class_report(project: Project, task: str) -> ClassReport:
    pairs = curve_of(project, task_of(project, task)).drafts
    met = dict.fromkeys(name for answer, guess in pairs for name in (answer.value, guess))
    classes = tuple(
        dict.fromkeys([*(one for one in project.label_sets.get(task).classes if one in met), *met])
    )
    place = {name: at for at, name in enumerate(classes)}
    matrix = np.zeros((len(classes), len(classes)), int)
    for answer, guess in pairs:
        matrix[place[answer.value], place[guess]] += 1
    with Predictions(project, task) as predictions:
        guesses = predictions.some(answer.item for answer, _ in pairs)
    # The cache may have been deleted, or hold another model's guess.
    judged = [
        (answer, now) for answer, was in pairs if (now := guesses.get(answer.item)) and now.value == was
    ]
    confidences = [guess.confidences[0] for _, guess in judged]
    return ClassReport(classes, matrix, thresholds(confidences, [a.value == g.value for a, g in judged]))


def thresholds(confidences: Sequence[float], right: Sequence[bool]) -> list[Threshold]:
    """For every threshold that accepts some guesses and rejects others."""
    of_right = np.sort(np.asarray(confidences, float)[np.asarray(right, bool)])
    found = []
    for one in trade_offs(confidences, right):
        precision = 1 - one.false_acceptance
        recall = (len(of_right) - int(np.searchsorted(of_right, one.threshold))) / len(right)
        f = 2 * precision * recall / (precision + recall) if recall else 0.0
        found.append(
            Threshold(one.threshold, precision, recall, f, one.false_acceptance, one.false_rejection)
        )
    return found
