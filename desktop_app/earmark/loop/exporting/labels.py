"""The labels that may leave the project, with people's and the machine's apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from earmark.corpus.label_sets import LabelSet
from earmark.corpus.project import Project
from earmark.corpus.records import How, Item
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.predictions import Predictions


@dataclass(frozen=True)
class Labels:
    label_set: LabelSet
    segments: Sequence[Item]  # of a set of sounds, by recording and time
    given: Mapping[str, str]  # by item
    origins: Mapping[str, How]  # of those
    guesses: Mapping[str, tuple[str, float]]  # by item, unless answered or a check: class and probability


def shareable(project: Project, label_set: LabelSet) -> LabelSet:
    """Without the classes that only restricted recordings have been given, whose names may tell of them."""
    if not (restricted := project.recordings.restricted()):
        return label_set
    closed = {item.id for item, _ in project.items.ever() if item.recording in restricted}
    given = {one.value for one in project.answers.of_items(closed) if one.task == label_set.task}
    elsewhere = {
        one.value for one in project.answers.current(label_set.task).values() if one.item not in closed
    }
    hidden = set(map(label_set.class_named, given)) - elsewhere
    return replace(label_set, places=tuple(one for one in label_set.classes if one not in hidden))


def labels_of(project: Project, options: ExportOptions) -> list[Labels]:
    restricted = project.recordings.restricted()
    order = {name: at for at, name in enumerate(project.recordings.all())}
    found = []
    for one in (shareable(project, each) for each in project.label_sets.all()):
        items = project.items.asked(one.task) if one.of_sounds else []
        segments = [item for item in items if item.recording not in restricted]
        segments.sort(key=lambda item: (order[item.recording or ""], item.start, item.end))
        answers = project.answers.current(one.task)
        with Predictions(project, one.task) as stored:
            predictions = {} if options.drafts is False else stored.all()
        withheld = answers.keys() | set(project.checks.all(one.task))
        guesses = {
            item: (guess.value, round(guess.confidences[0], 3))
            for item, guess in predictions.items()
            if item not in withheld and guess.value in one.classes
        }
        given = {item: answer.value for item, answer in answers.items() if answer.given}
        found.append(Labels(one, segments, given, {item: answers[item].how for item in given}, guesses))
    return found
