"""The labels that may leave the project, with people's and the machine's apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from earmark.corpus.label_sets import LabelSet
from earmark.corpus.project import Project
from earmark.corpus.records import Item
from earmark.loop.exporting.contents import waiting_checks
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.predictions import Predictions


@dataclass(frozen=True)
class Labels:
    label_set: LabelSet
    segments: Sequence[Item]  # of a set of sounds, by recording and time
    given: Mapping[str, str]  # by item
    guesses: Mapping[str, tuple[str, float]]  # by item, where no person has answered: class and probability


def labels_of(project: Project, options: ExportOptions) -> list[Labels]:
    restricted = project.recordings.restricted()
    order = {name: at for at, name in enumerate(project.recordings.all())}
    found = []
    for one in project.label_sets.all():
        items = project.items.asked(one.task) if one.of_sounds else []
        segments = [item for item in items if item.recording not in restricted]
        segments.sort(key=lambda item: (order[item.recording or ""], item.start, item.end))
        answers = project.answers.current(one.task)
        with Predictions(project, one.task) as stored:
            predictions = {} if options.drafts is False else stored.all()
        withheld = answers.keys() | waiting_checks(project, one.task)
        guesses = {
            item: (guess.value, round(guess.confidences[0], 3))
            for item, guess in predictions.items()
            # Until the model is retrained, it may name a class that has been renamed.
            if item not in withheld and guess.value in one.classes
        }
        given = {item: answer.value for item, answer in answers.items() if answer.given}
        found.append(Labels(one, segments, given, guesses))
    return found
