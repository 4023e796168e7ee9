"""The real loop on a corpus whose answers are known, each revealed only once it has been selected.

The answers stay in this module's memory. The learner and the strategies see a project that lacks them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unicodedata import normalize

from earmark.corpus.answers import new_answer
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, Kind
from earmark.corpus.scoring import error_rates
from earmark.errors import EarmarkError
from earmark.loop.batches import ranked, within
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.merging import Arrival, merge
from earmark.loop.importing.options import ImportOptions
from earmark.loop.importing.tables import table_arrivals
from earmark.loop.rounds import Round, open_round
from earmark.loop.settings import change_settings, settings_of
from earmark.progress import Job
from earmark.selection.strategies import choice

# Retraining after every 20 utterances, as the window does, would take hours. These rounds are larger.
_FIRST_MINUTES = 5.0
_GROWTH = 2.0


@dataclass(frozen=True)
class SimulatedPoint:
    minutes: float
    characters: int
    cer: float
    wer: float


@dataclass(frozen=True)
class Simulation:
    points: list[SimulatedPoint]
    problems: list[str]


def simulate(
    pool: Path, test: Path, minutes: Sequence[float], settings: Mapping[str, Any]
) -> Job[Simulation]:
    with TemporaryDirectory(prefix="earmark-") as scratch, Project(Path(scratch), create=True) as project:
        change_settings(project, **settings)
        intake = Intake(project, ImportOptions())
        hidden = yield from _admit(intake, pool)
        references = yield from _admit(intake, test)
        project.checks.add(TRANSCRIPT, references)
        project.checks.fix(TRANSCRIPT)
        points = []
        with open_round(project.folder, TRANSCRIPT) as work:
            for budget in sorted(set(minutes)):
                yield from _label_up_to(work, hidden, budget)
                points.append((yield from _measure(work, references, budget)))
            return Simulation(points, intake.report.problems + list(work.outcome(True).problems))


def _admit(intake: Intake, table: Path) -> Job[dict[str, str]]:
    """Add a table's utterances without their transcripts, which are returned by item."""
    arrivals: list[Arrival] = yield from table_arrivals(intake, table.resolve())
    usable = [a for a in arrivals if a.item.kind == Kind.UTTERANCE and a.texts.get(TRANSCRIPT, "").strip()]
    if not usable:
        cause = intake.report.problems[-1] if intake.report.problems else ""
        raise EarmarkError(f"{table} has no row with both readable audio and text. {cause}".strip())
    bare = [replace(arrival, item=replace(arrival.item, extra={}), texts={}) for arrival in usable]
    return {item: a.texts[TRANSCRIPT] for item, a in zip(merge(intake, table, bare), usable, strict=True)}


def _label_up_to(work: Round, hidden: Mapping[str, str], budget: float) -> Job[None]:
    project = work.project
    guided = choice(settings_of(project).strategy).needs_model
    while True:
        done = project.answers.work(TRANSCRIPT).minutes
        # The slack keeps a sliver of the budget from costing a round of its own.
        step = max(_FIRST_MINUTES, done * _GROWTH)
        goal = step if guided and step * 1.2 < budget else budget
        if guided and done:
            yield from work.train()
            yield from work.score(work.unscored())
        picks = within(ranked(project, work.task), (goal - done) * 60)
        project.answers.add(
            new_answer(p.item.id, TRANSCRIPT, hidden[p.item.id], How.IMPORTED, "") for p in picks
        )
        if goal == budget or not picks:
            return


def _measure(work: Round, references: Mapping[str, str], budget: float) -> Job[SimulatedPoint]:
    project = work.project
    yield from work.train()
    yield from work.improve()
    model = project.models.newest(TRANSCRIPT)
    if not model:
        raise EarmarkError(f"No utterance fits in {budget:g} minutes.")
    drafts = project.models.check_drafts(TRANSCRIPT)[model.id]
    pairs = [(text, drafts.get(item, "")) for item, text in references.items()]
    characters = sum(len(normalize("NFC", a.value)) for a in project.answers.current(TRANSCRIPT).values())
    minutes = project.answers.work(TRANSCRIPT).minutes
    return SimulatedPoint(minutes, characters, *error_rates(pairs, settings_of(project).orthography))
