"""The model in use, for a colleague or a program."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.errors import EarmarkError
from earmark.loop.exporting.contents import ExportReport
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.learner import Lesson, lesson_of
from earmark.loop.settings import settings_of
from earmark.loop.tasks import uses_lattices
from earmark.progress import Job, Progress

if TYPE_CHECKING:
    from earmark.recognizer.model import Model

WORDING_NOTE = "A model holds wording from your transcripts, so share it only with those who may read them."
_MOST_DRAFTS = 3000


def export_model(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    from earmark.recognizer.model_file import write_model  # imports numba

    model, what = yield from _shareable(project)
    yield Progress("Writing the model")
    write_model(model.for_export(), target, options.with_encoder)
    return ExportReport(what, target, [WORDING_NOTE])


def export_onnx(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    from earmark.recognizer.onnx_file import write_onnx  # imports torch

    model, what = yield from _shareable(project)
    yield Progress("Converting the model")
    tokens = write_onnx(model, target)
    return ExportReport(what, target, [f"Its tokens are listed in {tokens.name}."])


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
        whole = lesson_of(project, TRANSCRIPT)
        lesson = Lesson(
            [(item, text) for item, text in whole.labelled if item.recording not in restricted],
            [item for item in whole.unlabelled if item.recording not in restricted],
            [*whole.withheld, *(text for item, text in whole.labelled if item.recording in restricted)],
        )
        if not lesson.labelled:
            raise EarmarkError(f"All that the model of {project.folder} learned from is restricted.")
        learner.shun(item.id for item, _ in project.items.ever() if item.recording in restricted)
        model = yield from learner.train(lesson, None)
        sample = learner.ready(lesson.unlabelled)[:_MOST_DRAFTS] if settings_of(project).self_training else []
        drafts = yield from learner.predict(model, sample)
        model = yield from learner.train(replace(lesson, drafts=drafts, idle=True), model)
    return model, "a model trained without the restricted recordings"
