"""The real loop on a corpus whose answers are known, each revealed only once it has been selected.

The answers stay in this module's memory. The learner and the strategies see a project that lacks them.
Every strategy goes through the same rounds of training, so that only the choice of utterances differs.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unicodedata import normalize

import numpy as np

from earmark.corpus.answers import new_answer
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, Item, Kind, Recording
from earmark.corpus.scoring import error_rates
from earmark.errors import EarmarkError
from earmark.loop.batches import microseconds, ranked, within
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.merging import Arrival, merge
from earmark.loop.importing.options import ImportOptions
from earmark.loop.importing.tables import table_arrivals
from earmark.loop.insights.confidence import calibration_error, predicted_error, roc_auc
from earmark.loop.insights.novelty import discoveries
from earmark.loop.rounds import Round, open_round
from earmark.loop.settings import change_settings, settings_of
from earmark.loop.timeline import Timeline
from earmark.loop.topics import is_topic
from earmark.progress import Job
from earmark.selection.pool import Prediction
from earmark.selection.strategies import choice

# Retraining after every 20 utterances, as the window does, would take hours. These rounds are larger.
_FIRST_MINUTES = 2.5
_GROWTH = 2.0
_SLACK = 1.2  # keeps a sliver of a budget from costing a round of its own
_MINUTE = 60_000_000  # microseconds


@dataclass(frozen=True)
class SimulatedPoint:
    minutes: float
    characters: int
    cer: float
    wer: float
    words: int  # different ones, in all that has been revealed
    ngrams: int  # different pairs and triples of letters
    # From the model's confidence alone; None where undefined
    predicted_cer: float | None = None
    confidence_auc: float | None = None
    calibration_error: float | None = None


@dataclass(frozen=True)
class Simulation:
    points: list[SimulatedPoint]
    problems: list[str]


@dataclass(frozen=True)
class Corpus:
    recordings: Sequence[Recording]
    pool: Sequence[tuple[Item, str]]  # in import order
    test: Sequence[tuple[Item, str]]


def simulate(
    pool: Path, test: Path, minutes: Sequence[float], settings: Mapping[str, Any]
) -> Job[Simulation]:
    with scratch_project(settings) as project:
        intake = Intake(project, ImportOptions())
        hidden = yield from _admit(intake, pool)
        references = yield from _admit(intake, test)
        items = project.items.all(Kind.UTTERANCE)
        corpus = Corpus(
            list(project.recordings.all().values()),
            [(item, hidden[item.id]) for item in items if item.id in hidden and item.id not in references],
            [(item, references[item.id]) for item in items if item.id in references],
        )
    with scratch_project(settings) as project, open_round(project.folder, TRANSCRIPT) as work:
        replay = Replay(work, corpus, minutes)
        for goal in replay.goals:
            yield from replay.play(goal)
        return Simulation(replay.points, intake.report.problems + list(work.outcome(True).problems))


@contextmanager
def scratch_project(settings: Mapping[str, Any]) -> Iterator[Project]:
    with TemporaryDirectory(prefix="earmark-") as scratch, Project(Path(scratch), create=True) as project:
        change_settings(project, **settings)
        yield project


class Replay:
    """Play each of `goals` in turn, in a project with no items. Those that are budgets add to `points`."""

    def __init__(self, work: Round, corpus: Corpus, budgets: Sequence[float]) -> None:
        self.goals = _goals(budgets)
        self.points: list[SimulatedPoint] = []
        self._work, self._project, self._budgets = work, work.project, budgets
        self._settings = settings_of(work.project)
        self._hidden = {item.id: text for item, text in corpus.pool}
        self._test = corpus.test
        self._revealed: list[Item] = []
        items = [item for item, _ in corpus.pool]
        window_of, windows = Timeline(items, self._settings, {}).window, defaultdict(list)
        for item in items:
            windows[window_of[item.id]].append(item)
        self._to_come = deque(windows[number] for number in sorted(windows))
        # The largest budget is spread evenly over the audio as it arrives.
        self._share, self._allowed = max(budgets) / max(microseconds(items), 1), 0.0
        self._project.recordings.add(corpus.recordings)
        self._arrive()
        self._project.items.add(item for item, _ in corpus.test)
        self._project.checks.add(TRANSCRIPT, (item.id for item, _ in corpus.test))
        self._project.checks.fix(TRANSCRIPT)

    def play(self, goal: float) -> Job[None]:
        while self._to_come and self._allowed < goal:
            yield from self._label_up_to(self._allowed)
            self._arrive()
        yield from self._label_up_to(goal)
        yield from self._work.train()
        if goal in self._budgets:
            yield from self._work.improve()
            self.points.append((yield from self._measure(goal)))

    def _arrive(self) -> None:
        items = self._to_come.popleft() if self._to_come else []
        self._allowed += self._share * microseconds(items)
        self._project.items.add(items)
        self._project.checks.fix(TRANSCRIPT)

    def _label_up_to(self, minutes: float) -> Job[None]:
        work, settings = self._work, self._settings
        if choice(settings.strategy).needs_model:
            yield from work.score((yield from work.unscored()))
        room = int(minutes * _MINUTE + 1e-3) - microseconds(self._revealed)
        items = [pick.item for pick in within(ranked(self._project, work.task), room / 1e6)]
        self._revealed += items
        self._project.answers.add(
            new_answer(item.id, TRANSCRIPT, self._hidden[item.id], How.IMPORTED, "") for item in items
        )

    def _measure(self, budget: float) -> Job[SimulatedPoint]:
        project, orthography = self._project, self._settings.orthography
        if not project.models.newest(TRANSCRIPT):
            raise EarmarkError(f"No utterance fits in {budget:g} minutes.")
        guesses = yield from self._work.learner.predict(
            self._work.drafting_model(), [item for item, _ in self._test]
        )
        drafts = [(text, guesses[item.id].value if item.id in guesses else "") for item, text in self._test]
        cer, wer = error_rates(drafts, orthography)
        answers = project.answers.current(TRANSCRIPT)
        characters = sum(len(normalize("NFC", answer.value)) for answer in answers.values())
        found = discoveries([(item, answers[item.id]) for item in self._revealed], orthography)[-1]
        minutes = microseconds(self._revealed) / _MINUTE
        return SimulatedPoint(
            minutes,
            characters,
            cer,
            wer,
            found.words,
            found.pairs + found.triples,
            *self._confidence(guesses),
        )

    def _confidence(self, guesses: Mapping[str, Prediction]) -> list[float | None]:
        from earmark.recognizer.calibration import right_words  # imports numba

        clean = self._settings.orthography.clean
        pairs = [(guesses[item.id], clean(text)) for item, text in self._test if item.id in guesses]
        confidences = np.array([c for guess, _ in pairs for c in guess.confidences])
        right = np.array(
            [r for guess, text in pairs for r in right_words(guess.value.split(), text.split())], bool
        )
        figures = roc_auc(confidences, right), calibration_error(confidences, right)
        return [predicted_error(guesses.values()), *(None if math.isnan(one) else one for one in figures)]


def _goals(budgets: Sequence[float]) -> list[float]:
    """The minutes at which the model is trained: each budget, and each doubling on the way."""
    goals = [0.0]
    for budget in sorted(set(budgets)):
        while (step := max(_FIRST_MINUTES, goals[-1] * _GROWTH)) * _SLACK < budget:
            goals.append(step)
        goals.append(budget)
    return goals[1:]


def _admit(intake: Intake, table: Path) -> Job[dict[str, str]]:
    """Add a table's utterances without their transcripts, which are returned by item."""
    arrivals: list[Arrival] = yield from table_arrivals(intake, table.resolve())
    usable = [a for a in arrivals if a.item.kind == Kind.UTTERANCE and a.texts.get(TRANSCRIPT, "").strip()]
    if not usable:
        cause = intake.report.problems[-1] if intake.report.problems else ""
        raise EarmarkError(f"{table} has no row with both readable audio and text. {cause}".strip())
    bare = [
        replace(arrival, item=replace(arrival.item, extra=_topic_only(arrival.item)), texts={})
        for arrival in usable
    ]
    return {item: a.texts[TRANSCRIPT] for item, a in zip(merge(intake, table, bare), usable, strict=True)}


def _topic_only(item: Item) -> dict[str, str]:
    """Other columns, such as a translation, could give the transcript away."""
    return {name: value for name, value in item.extra.items() if is_topic(name)}
