"""The project's models, for choosing one to go back to."""

from dataclasses import dataclass
from pathlib import Path

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, ModelRecord
from earmark.loop.curve import Point, curve_of
from earmark.loop.tasks import task_of


@dataclass(frozen=True)
class Candidate:
    record: ModelRecord
    point: Point | None  # None if it is not on the curve
    in_use: bool
    usable: bool


def candidates(folder: Path) -> list[Candidate]:
    """The newest first. Any thread may call it."""
    with Project(folder) as project:
        models = project.models
        points = {point.model.id: point for point in curve_of(project, task_of(project)).points}
        records, current = models.all(TRANSCRIPT)[::-1], models.current(TRANSCRIPT)
        return [
            Candidate(
                record,
                points.get(record.id),
                record == current,
                models.path(record.id).is_file()
                and record.details["learner"] == records[0].details["learner"],
            )
            for record in records
        ]
