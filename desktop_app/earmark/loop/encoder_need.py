"""Whether a task must have the speech encoder, so that nobody is asked to download one for nothing."""

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Kind
from earmark.loop.labels.recipes import hears
from earmark.loop.tasks import uses_lattices


def has_speech_to_transcribe(project: Project) -> bool:
    """An empty project counts, since recordings are what people bring first."""
    return not project.items.newest() or project.items.totals(Kind.UTTERANCE)[0] > 0


def needs_encoder(project: Project, task: str) -> bool:
    if task == TRANSCRIPT:
        return has_speech_to_transcribe(project) and not uses_lattices(project)
    return hears(project.label_sets.get(task))
