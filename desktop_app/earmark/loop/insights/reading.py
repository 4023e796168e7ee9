"""The insights, read from a project. Each function opens it anew, so any thread may call them."""

from dataclasses import dataclass
from pathlib import Path

from earmark.corpus.label_sets import LabelSet
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Recording
from earmark.loop.curve import Curve, curve_of
from earmark.loop.encoder_need import needs_encoder
from earmark.loop.insights.breakdown import MarkErrors, Tally, by_speaker, mark_errors
from earmark.loop.insights.classes import ClassReport, class_report
from earmark.loop.insights.confidence import (
    Bin,
    TradeOff,
    calibration_error,
    predicted_error,
    reliability,
    roc_auc,
    trade_offs,
)
from earmark.loop.insights.forecast import Forecast, forecast
from earmark.loop.insights.measures import FOR_TRANSCRIPTS, Measure
from earmark.loop.insights.novelty import Found, discoveries
from earmark.loop.passages import recording_progress
from earmark.loop.predictions import Predictions
from earmark.loop.settings import settings_of
from earmark.loop.status import Status, status_of
from earmark.loop.tasks import task_of

_POOL_SAMPLE = 5000  # random utterances that stand for a larger pool


@dataclass(frozen=True)
class Standing:
    """Quick enough to read after every answer."""

    status: Status
    curve: Curve
    forecasts: dict[Measure, Forecast | None]
    needs_encoder: bool
    recordings: list[tuple[Recording, int, int]]  # done and in all; none while single utterances are picked
    label_set: LabelSet | None  # None for the transcripts


@dataclass(frozen=True)
class Confidence:
    words: int
    auc: float
    calibration_error: float
    trade_offs: list[TradeOff]
    bins: list[Bin]


@dataclass(frozen=True)
class Insights:
    standing: Standing
    speakers: dict[str, Tally]
    marks: MarkErrors
    found: list[Found]
    confidence: Confidence


@dataclass(frozen=True)
class LabelInsights:
    standing: Standing
    classes: ClassReport


def read_standing(folder: Path, task: str = TRANSCRIPT) -> Standing:
    with Project(folder) as project:
        asked = task_of(project, task)
        curve = curve_of(project, asked)
        label_set = None if task == TRANSCRIPT else project.label_sets.get(task)
        status = _label_status(project, task) if label_set else status_of(project)
        room = 0.0
        if curve.points:
            model = curve.points[-1].model
            by_audio = model.minutes and status.minutes
            room = (status.minutes / model.minutes if by_audio else status.utterances / model.answers) - 1
        measures = (Measure.LABELS,) if label_set else FOR_TRANSCRIPTS
        forecasts = {measure: forecast(curve, measure, room) for measure in measures}
        recordings = [] if asked.unit == "utterance" else recording_progress(project)
        return Standing(status, curve, forecasts, needs_encoder(project, task), recordings, label_set)


def _label_status(project: Project, task: str) -> Status:
    """Labels are counted, and not timed."""
    *_, checks = project.checks.standing(task)
    models, current = project.models.all(task), project.models.current(task)
    items, labelled = project.items.count_asked(task), project.answers.work(task).answers
    encoder = settings_of(project).encoder
    return Status(items, 0, labelled, 0, checks, len(models), encoder, current.number if current else 0)


def read_label_insights(folder: Path, task: str) -> LabelInsights:
    with Project(folder) as project:
        return LabelInsights(read_standing(folder, task), class_report(project, task))


def read_pool_error(folder: Path) -> float | None:
    """The percentage of wrong letters that the model expects in the drafts of what is untranscribed."""
    with Project(folder) as project, Predictions(project, TRANSCRIPT) as predictions:
        drafts = predictions.some(item.id for item in project.items.unanswered(TRANSCRIPT, _POOL_SAMPLE))
    return predicted_error(drafts.values())


def read_insights(folder: Path) -> Insights:
    standing = read_standing(folder)
    with Project(folder) as project:
        orthography = settings_of(project).orthography
        answers = [answer for answer in project.answers.current(TRANSCRIPT).values() if answer.given]
        items = project.items.some(answer.item for answer in answers)
        drafts = [(answer, draft) for answer, draft in standing.curve.drafts if answer.item in items]
        return Insights(
            standing,
            by_speaker([(items[a.item].speaker, a.value, draft) for a, draft in drafts], orthography),
            mark_errors([(answer.value, draft) for answer, draft in drafts], orthography),
            discoveries([(items[a.item], a) for a in answers if a.item in items], orthography),
            _confidence(project, standing.curve),
        )


def _confidence(project: Project, curve: Curve) -> Confidence:
    from earmark.recognizer.calibration import right_words  # imports numba

    with Predictions(project, TRANSCRIPT) as predictions:
        guesses = predictions.some(answer.item for answer, _ in curve.drafts)
    orthography = settings_of(project).orthography
    confidences: list[float] = []
    right: list[bool] = []
    for answer, _ in curve.drafts:
        guess, stretches = guesses.get(answer.item), orthography.stretches(answer.value)
        fresh = guess and guess.model.partition(":")[0] == curve.current.model.id
        # Nobody knows whether a word that falls in a gap is right.
        if guess and fresh and len(stretches) == 1 and len(guess.value.split()) == len(guess.confidences):
            confidences += guess.confidences
            right += right_words(guess.value.split(), stretches[0].split()).tolist()
    words = (confidences, right)
    return Confidence(
        len(right), roc_auc(*words), calibration_error(*words), trade_offs(*words), reliability(*words)
    )
