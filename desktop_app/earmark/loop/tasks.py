"""The kinds of question that the loop can ask. Light enough for the window's process to import."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from earmark.corpus.label_sets import LabelSet
from earmark.corpus.lattices import Lattices
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.corpus.scoring import edits
from earmark.loop.learner import Learner
from earmark.loop.settings import Settings, settings_of
from earmark.selection.strategies import Choice, choice


@dataclass(frozen=True)
class Task:
    name: str
    learner: Callable[[], Learner[Any]]
    # For one answer and several guesses at it: each guess's errors, and the size that they are a share of.
    errors: Callable[[str, Sequence[str]], list[tuple[int, int]]]
    strategy: Choice
    as_learned: Callable[[str], str]  # an answer, as the strategy is to see it
    unit: str = "utterance"  # what the strategy chooses
    dynamic: bool = False  # whether the pool is offered period by period


def uses_lattices(project: Project) -> bool:
    """Whether drafts come from imported lattices, so that no encoder is needed."""
    wanted = settings_of(project).recognizer
    if wanted != "auto":
        return wanted == "lattices"
    with Lattices(project) as lattices:
        return lattices.outnumber_audio()


def task_of(project: Project, name: str = TRANSCRIPT) -> Task:
    settings = settings_of(project)
    if name == TRANSCRIPT:
        return _transcribing(project, settings)
    return labelling(project, settings, project.label_sets.get(name))


def _transcribing(project: Project, settings: Settings) -> Task:
    def learner() -> Learner[Any]:
        if uses_lattices(project):
            from earmark.loop.lattice_learner import LatticeLearner  # imports numba

            return LatticeLearner(project, settings)
        from earmark.loop.transcript_learner import TranscriptLearner  # imports torch

        return TranscriptLearner(project, settings)

    def errors(answer: str, drafts: Sequence[str]) -> list[tuple[int, int]]:
        stretches = settings.orthography.stretches(answer)
        return [edits(stretches, draft) for draft in drafts]

    strategy, dynamic = choice(settings.strategy), bool(settings.window_days or settings.forget_days)
    return Task(TRANSCRIPT, learner, errors, strategy, settings.orthography.clean, settings.unit, dynamic)


def labelling(project: Project, settings: Settings, label_set: LabelSet) -> Task:
    from earmark.loop.labels.recipes import recipe_of
    from earmark.selection.labels import LABEL_STRATEGIES

    def learner() -> Learner[Any]:
        if label_set.of_sounds:
            from earmark.loop.labels.sound_learner import SoundLearner  # imports scipy

            return SoundLearner(project, settings, label_set)
        from earmark.loop.labels.utterance_learner import UtteranceLearner  # imports scikit-learn

        return UtteranceLearner(project, settings, label_set)

    def errors(answer: str, guesses: Sequence[str]) -> list[tuple[int, int]]:
        return [(int(guess != answer), 1) for guess in guesses]

    return Task(label_set.task, learner, errors, LABEL_STRATEGIES[recipe_of(label_set).strategy], str)
