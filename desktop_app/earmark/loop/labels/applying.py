"""Labelling and scoring a table with an exported model."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from earmark.corpus.label_sets import LabelSet
from earmark.corpus.records import TRANSCRIPT
from earmark.errors import EarmarkError
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.options import ImportOptions
from earmark.loop.labels.model_file import OF_SOUNDS, read_label_model
from earmark.loop.labels.table_items import admit
from earmark.loop.simulation import scratch_project
from earmark.loop.tasks import task_of
from earmark.progress import Job


@dataclass(frozen=True)
class Labelled:
    audio: str | None
    start: float | None
    end: float | None
    text: str
    label: str  # "" where the model had nothing to go by
    confidence: float | None


def label_table(model: Path, table: Path) -> Job[list[Labelled]]:
    """One for each row, in order."""
    return [row for row, _ in (yield from _guessed(model, table, None))]


def accuracy_on(model: Path, table: Path, column: str) -> Job[float]:
    """The percentage of the labelled rows that it gets right."""
    return 100 * fmean([row.label == label for row, label in (yield from _guessed(model, table, column))])


def _guessed(path: Path, table: Path, column: str | None) -> Job[list[tuple[Labelled, str | None]]]:
    """With each row's own label as the model spells it. A faulty row stops everything, as order matters."""
    stored = read_label_model(path)
    with scratch_project({}) as project:
        label_set: LabelSet = project.label_sets.add(stored.name, stored.learner == OF_SOUNDS, stored.classes)
        intake = Intake(project, ImportOptions())
        rows = yield from admit(intake, label_set, table, column, blanks=True)
        with closing(task_of(project, label_set.task).learner()) as learner:
            items = list({item.id: item for item, _ in rows}.values())
            guesses = yield from learner.predict(learner.load(path), items)
            if problems := intake.report.problems + learner.problems:
                raise EarmarkError(problems[0])
        texts, recordings = project.answers.current(TRANSCRIPT), project.recordings.all()
    found = []
    for item, label in rows:
        guess, audio = guesses.get(item.id), recordings.get(item.recording or "")
        file, start, end = (str(audio.path), item.start, item.end) if audio else (None, None, None)
        text = texts[item.id].value if item.id in texts else ""
        value, confidence = (guess.value, guess.confidences[0]) if guess else ("", None)
        found.append((Labelled(file, start, end, text, value, confidence), label_set.class_named(label)))
    return found
