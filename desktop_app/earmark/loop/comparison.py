"""Which strategy would have served this project best: the simulator, on the linguist's own transcripts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from earmark.corpus.lattices import Lattices
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, Kind
from earmark.errors import EarmarkError
from earmark.loop.background import ARPA, TEXT, background_of
from earmark.loop.checking import out_of_turn
from earmark.loop.clips import place
from earmark.loop.item_features import features_folder
from earmark.loop.learner import lesson_of
from earmark.loop.rounds import open_round
from earmark.loop.settings import settings_of
from earmark.loop.simulation import Corpus, Replay, SimulatedPoint, scratch_project
from earmark.loop.tasks import uses_lattices
from earmark.progress import Job, Progress, restated
from earmark.selection.strategies import choice
from earmark.wording import counted

# Of the transcribed audio. Past a half, all strategies have chosen much the same.
_SHARES = (1 / 8, 1 / 4, 1 / 2)
_LEAST_TRANSCRIPTS = 40
_LEAST_CHECKS = 10


def compare_strategies(folder: Path, names: Sequence[str]) -> Job[dict[str, list[SimulatedPoint]]]:
    """The points of each strategy, by name. The project's transcripts and models stay as they are."""
    titles = {name: choice(name).title for name in names}
    curves: dict[str, list[SimulatedPoint]] = {}
    with Project(folder) as project:
        corpus = _corpus(project)
        minutes = sum(item.seconds for item, _ in corpus.pool) / 60
        settings = vars(settings_of(project)) | {
            "features_folder": str(features_folder(project)),
            "recognizer": "lattices" if uses_lattices(project) else "own",
        }
        for name, title in titles.items():
            with scratch_project(settings | {"strategy": name}) as scratch:
                _lend(project, scratch, corpus)
                with open_round(scratch.folder, TRANSCRIPT) as work:
                    replay = Replay(work, corpus, [share * minutes for share in _SHARES])
                    rounds = len(replay.goals)
                    for at, goal in enumerate(replay.goals):
                        stage = f"{title}: round {at + 1} of {rounds}"
                        progress = Progress(stage, len(curves) * rounds + at, len(titles) * rounds)
                        yield from restated(replay.play(goal), progress)
            curves[name] = replay.points
    return curves


def _corpus(project: Project) -> Corpus:
    taught = {item.id: text for item, text in lesson_of(project, TRANSCRIPT).labelled}
    checks = set(project.checks.measuring(TRANSCRIPT)) - out_of_turn(project, TRANSCRIPT)
    # One that was answered from a draft would favour the strategies that make the same mistakes.
    references = {
        item: answer.value
        for item, answer in project.answers.current(TRANSCRIPT).items()
        if item in checks and answer.how in (How.TYPED, How.IMPORTED)
    }
    items = project.items.all(Kind.UTTERANCE)
    pool = [(item, taught[item.id]) for item in items if item.id in taught]
    test = [(item, references[item.id]) for item in items if item.id in references]
    if len(pool) < _LEAST_TRANSCRIPTS or len(test) < _LEAST_CHECKS:
        raise EarmarkError(
            f"Comparing strategies needs {_LEAST_TRANSCRIPTS} transcribed utterances and"
            f" {_LEAST_CHECKS} checks besides; so far there are {counted(len(pool), 'utterance')}"
            f" and {counted(len(test), 'check')}."
        )
    used = {item.recording for item, _ in pool + test}
    recordings = [
        replace(r, path=place(project, r)) for r in project.recordings.all().values() if r.id in used
    ]
    return Corpus(recordings, pool, test)


def _lend(project: Project, scratch: Project, corpus: Corpus) -> None:
    """Background texts and imported lattices. Not a model to start from: it may know the answers."""
    answers = project.answers.current(TRANSCRIPT).values()
    if lines := background_of(project, (answer.value for answer in answers)).sentences:
        scratch.originals.keep(project.folder, "\n".join(lines).encode(), TEXT, None, {})
    for one in project.originals.of(None, ARPA):
        scratch.originals.keep(one.source, one.copy.read_bytes(), ARPA, None, one.details)
    if uses_lattices(project):
        with Lattices(project) as own, Lattices(scratch) as lent, lent.transaction():
            lent.add_words(own.words())
            for item, _ in (*corpus.pool, *corpus.test):
                if stored := own.get(item.id):
                    lent.put(item.id, *stored)
