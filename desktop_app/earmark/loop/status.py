"""A project in a few numbers."""

from dataclasses import dataclass

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Kind
from earmark.loop.settings import settings_of


@dataclass(frozen=True)
class LabelStatus:
    name: str
    classes: tuple[str, ...]
    items: int
    labelled: int
    models: int


@dataclass(frozen=True)
class Status:
    utterances: int
    minutes: float
    transcribed: int  # check items included
    transcribed_minutes: float
    checks: int  # the transcribed ones
    models: int
    encoder: str
    model: int = 0  # the number of the one in use, which may not be the newest; 0 for none
    label_sets: tuple[LabelStatus, ...] = ()


def status_of(project: Project) -> Status:
    utterances, seconds = project.items.totals(Kind.UTTERANCE, Kind.TEXT)
    work = project.answers.work(TRANSCRIPT)
    *_, checks = project.checks.standing(TRANSCRIPT)
    models = len(project.models.all(TRANSCRIPT))
    current, encoder = project.models.current(TRANSCRIPT), settings_of(project).encoder
    number = current.number if current else 0
    sets = tuple(
        LabelStatus(
            one.name,
            one.classes,
            project.items.count_asked(one.task),
            project.answers.work(one.task).answers,
            len(project.models.all(one.task)),
        )
        for one in project.label_sets.all()
    )
    return Status(utterances, seconds / 60, work.answers, work.minutes, checks, models, encoder, number, sets)
