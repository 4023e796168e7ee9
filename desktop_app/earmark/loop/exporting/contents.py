"""What may leave the project. Every export reads it from here, so restricted recordings stay out of all."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from earmark.corpus.project import Project
from earmark.corpus.records import FLAG, NOTE, TRANSCRIPT, TRANSLATION, Answer, Item, Kind
from earmark.lattice.network import ConfusionNetwork
from earmark.loop.clips import place
from earmark.loop.predictions import Predictions
from earmark.selection.pool import Prediction


@dataclass(frozen=True)
class Line:
    item: Item
    audio: Path | None
    answer: Answer | None  # a person's transcript, or their reason for skipping
    translation: str
    draft: Prediction | None  # only where no person has answered
    remarks: Mapping[str, str]  # by task, its note and its flag if it has them

    @property
    def text(self) -> str:
        return self.answer.value if self.answer and self.answer.given else ""


@dataclass
class ExportReport:
    what: str  # such as "12 utterances"
    target: Path
    notes: list[str] = field(default_factory=list)

    def headline(self) -> str:
        return f"Wrote {self.what} to {self.target}."

    def summary(self) -> str:
        return " ".join([self.headline(), *self.notes])


def lines_of(project: Project) -> list[Line]:
    """By recording as imported, then by time."""
    restricted = project.recordings.restricted()
    paths = {
        name: place(project, r) for name, r in project.recordings.all().items() if name not in restricted
    }
    answers = project.answers.current(TRANSCRIPT)
    translations = project.answers.current(TRANSLATION)
    remarks = {task: project.answers.current(task) for task in (NOTE, FLAG)}
    with Predictions(project, TRANSCRIPT) as predictions:
        drafts = predictions.all()
    undrafted = answers.keys() | waiting_checks(project, TRANSCRIPT)
    items = [
        item for item in project.items.all(Kind.UTTERANCE, Kind.TEXT) if item.recording not in restricted
    ]
    order = {name: at for at, name in enumerate(dict.fromkeys(item.recording for item in items))}
    return [
        Line(
            item,
            paths.get(item.recording or ""),
            answers.get(item.id),
            translations[item.id].value if item.id in translations else "",
            None if item.id in undrafted else drafts.get(item.id),
            {task: given[item.id].value for task, given in remarks.items() if item.id in given},
        )
        for item in sorted(items, key=lambda item: (order[item.recording], item.start))
    ]


def waiting_checks(project: Project, task: str) -> set[str]:
    """A check item that is waiting in the batch shows no draft anywhere."""
    batch = {entry.item for entry in project.queue.batch(task, project.queue.newest(task))}
    return batch.intersection(project.checks.all(task))


def by_recording(lines: Iterable[Line]) -> dict[str, list[Line]]:
    """Without the lines that have no audio."""
    groups = defaultdict(list)
    for line in lines:
        if line.item.recording:
            groups[line.item.recording].append(line)
    return dict(groups)


def networks_of(project: Project, lines: Iterable[Line]) -> dict[str, ConfusionNetwork]:
    """The drafts' networks by item, timed from each utterance's start."""
    with Predictions(project, TRANSCRIPT) as predictions:
        drafts = predictions.some(line.item.id for line in lines if line.draft)
    return {item: ConfusionNetwork.from_json(draft.detail) for item, draft in drafts.items()}
