"""The model in use, for a colleague or a program."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.corpus.label_sets import LabelSet
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.errors import EarmarkError
from earmark.loop.exporting.contents import ExportReport
from earmark.loop.exporting.labels import shareable
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.learner import Lesson, lesson_of
from earmark.loop.settings import settings_of
from earmark.loop.tasks import labelling, uses_lattices
from earmark.progress import Job, Progress

if TYPE_CHECKING:
    from earmark.recognizer.model import Model

WORDING_NOTE = "A model holds wording from your transcripts, so share it only with those who may read them."
_MOST_DRAFTS = 3000
_AFRESH = "a model trained without the restricted recordings"


def export_model(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    from earmark.recognizer.model_file import write_model  # imports numba

    if options.label_set:
        return (yield from _export_labels(project, project.label_sets.require(options.label_set), target))
    model, what = yield from _shareable(project)
    yield Progress("Writing the model")
    write_model(model.for_export(), target, options.with_encoder)
    return ExportReport(what, target, [WORDING_NOTE])


def export_onnx(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    from earmark.recognizer.onnx_file import write_onnx  # imports torch

    if options.label_set:
        raise EarmarkError("Only the speech model can be written as ONNX: export a label set as a model.")
    model, what = yield from _shareable(project)
    yield Progress("Converting the model")
    tokens = write_onnx(model, target)
    return ExportReport(what, target, [f"Its tokens are listed in {tokens.name}."])


def _export_labels(project: Project, label_set: LabelSet, target: Path) -> Job[ExportReport]:
    record = project.models.current(label_set.task)
    if not record:
        raise EarmarkError(f"{label_set.name} has no model yet: label a batch, and train.")
    task = labelling(project, settings_of(project), shareable(project, label_set))
    with closing(task.learner()) as learner:
        if project.recordings.restricted():
            model, what = (yield from learner.train(_unrestricted(project, label_set.task), None)), _AFRESH
        else:
            model, what = learner.load(project.models.path(record.id)), f"model {record.number}"
        learner.save(model, target)
    return ExportReport(f"{what} ({label_set.name})", target, [] if label_set.of_sounds else [WORDING_NOTE])


def _unrestricted(project: Project, task: str) -> Lesson:
    whole, restricted = lesson_of(project, task), project.recordings.restricted()
    labelled = [(item, text) for item, text in whole.labelled if item.recording not in restricted]
    if not labelled:
        raise EarmarkError(f"All that the model of {project.folder} learned from is restricted.")
    return Lesson(
        labelled,
        [item for item in whole.unlabelled if item.recording not in restricted],
        [*whole.withheld, *(text for item, text in whole.labelled if item.recording in restricted)],
    )


def _shareable(project: Project) -> Job[tuple["Model", str]]:
    """A network cannot forget a recording, so with any restricted, one is trained afresh without them."""
    from earmark.loop.transcript_learner import TranscriptLearner  # imports torch

    if uses_lattices(project):
        raise EarmarkError(
            f"{project.folder} runs on imported lattices, so it has no speech model of its own."
        )
    record = project.models.current(TRANSCRIPT)
    if not record:
        raise EarmarkError(f"{project.folder} has no model yet: transcribe a batch, and train.")
    restricted = project.recordings.restricted()
    with closing(TranscriptLearner(project, settings_of(project))) as learner:
        if not restricted:
            return learner.load(project.models.path(record.id)), f"model {record.number}"
        lesson = _unrestricted(project, TRANSCRIPT)
        learner.shun(item.id for item, _ in project.items.ever() if item.recording in restricted)
        model = yield from learner.train(lesson, None)
        sample = learner.ready(lesson.unlabelled)[:_MOST_DRAFTS] if settings_of(project).self_training else []
        drafts = yield from learner.predict(model, sample)
        model = yield from learner.train(replace(lesson, drafts=drafts, idle=True), model)
    return model, _AFRESH
