"""The kinds of question that the loop can ask. Light enough for the window's process to import."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from earmark.corpus.lattices import Lattices
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Kind
from earmark.corpus.scoring import edits
from earmark.loop.learner import Learner
from earmark.loop.settings import settings_of


@dataclass(frozen=True)
class Task:
    name: str
    kind: Kind  # of the items that it asks about
    learner: Callable[[], Learner[Any]]
    # For one answer and several guesses at it: each guess's errors, and the size that they are a share of.
    errors: Callable[[str, Sequence[str]], list[tuple[int, int]]]


def uses_lattices(project: Project) -> bool:
    """Whether drafts come from imported lattices, so that no encoder is needed."""
    wanted = settings_of(project).recognizer
    if wanted != "auto":
        return wanted == "lattices"
    with Lattices(project) as lattices:
        return lattices.outnumber_audio()


def task_of(project: Project, name: str = TRANSCRIPT) -> Task:
    settings = settings_of(project)

    def learner() -> Learner[Any]:
        if uses_lattices(project):
            from earmark.loop.lattice_learner import LatticeLearner  # imports numba

            return LatticeLearner(project, settings)
        from earmark.loop.transcript_learner import TranscriptLearner  # imports torch

        return TranscriptLearner(project, settings)

    def errors(answer: str, drafts: Sequence[str]) -> list[tuple[int, int]]:
        stretches = settings.orthography.stretches(answer)
        return [edits(stretches, draft) for draft in drafts]

    return Task(name, Kind.UTTERANCE, learner, errors)
