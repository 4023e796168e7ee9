"""Merging a colleague's copy of the project. Ids are the same in every copy, so histories can be compared."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from earmark.corpus.database import Database
from earmark.corpus.lattices import Lattices
from earmark.corpus.project import DATABASE_NAME, Project, version_of
from earmark.corpus.recordings import all_restrictions
from earmark.corpus.records import TRANSCRIPT, Answer, is_label, same_text
from earmark.errors import EarmarkError
from earmark.loop.clips import place
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.project_items import merge_items
from earmark.loop.importing.project_labels import TheirSets
from earmark.progress import Job, Progress


def import_project(intake: Intake, path: Path) -> Job[None]:
    folder = path.parent if path.name == DATABASE_NAME else path
    if folder == intake.project.folder:
        raise EarmarkError(f"{folder} is this project itself.")
    yield Progress(f"Merging {folder.name}")
    # Opening may upgrade a database, and theirs is not ours to change.
    with TemporaryDirectory(prefix="earmark-") as scratch:
        copy = Path(scratch, DATABASE_NAME)
        with closing(Database(folder / DATABASE_NAME)) as database:  # it may be open, or left by a crash
            if not version_of(database):
                raise EarmarkError(f"{database.path} is empty.")
            database.copy_to(copy)
        with Project(folder, database=copy) as theirs, intake.project.transaction():
            _merge_recordings(intake.project, theirs)
            sets = TheirSets(intake.project, theirs, with_labels=not intake.options.audio_only)
            histories = merge_items(intake, theirs)
            if not intake.options.audio_only:
                for (item, _), answers in histories.items():
                    history = list(map(sets.translated, answers))
                    ours = intake.project.answers.history(item, history[0].task)
                    _merge_history(intake, ours, history, folder.name)
                intake.project.conflicts.adopt(theirs.conflicts.all())
            sets.finish()


def _merge_recordings(ours: Project, theirs: Project) -> None:
    known = ours.recordings.all()
    ours.recordings.add(
        replace(recording, path=place(theirs, recording))
        for name, recording in theirs.recordings.all().items()
        if name not in known
    )
    ours.recordings.restrict(all_restrictions(theirs.database))
    with Lattices(ours) as here, Lattices(theirs) as there:
        if lacking := there.items() - here.items():
            with here.transaction():
                here.add_words(there.words())
                for item in lacking:
                    if stored := there.get(item):
                        here.put(item, *stored)
    kept = {(one.recording, one.copy.name) for one in ours.originals.all()}
    for one in theirs.originals.all():
        if (one.recording, one.copy.name) not in kept and one.copy.is_file():
            ours.originals.keep(one.source, one.copy.read_bytes(), one.kind, one.recording, one.details)


def _merge_history(intake: Intake, ours: Sequence[Answer], theirs: Sequence[Answer], source: str) -> None:
    project = intake.project
    known = {answer.id for answer in ours}
    new = [answer for answer in theirs if answer.id not in known]
    if not new:
        return
    mine, yours = ours[-1] if ours else None, theirs[-1]
    if not mine or (_descends(theirs, ours) and yours in new):
        project.answers.add(new)
        if yours.given and not (mine and _alike(mine, yours)):
            intake.report.transcripts += yours.task == TRANSCRIPT
            replaced = bool(mine and mine.given)
            intake.report.labels += is_label(yours.task) and not replaced
            intake.report.replaced_labels += is_label(yours.task) and replaced
    elif _alike(mine, yours) or _descends(ours, theirs) or not yours.given:
        project.answers.add(new)
        if not _alike(mine, new[-1]):
            project.answers.restore(mine)
    else:
        project.answers.add(answer for answer in new if answer is not yours)
        project.conflicts.add(mine, yours, source)
        intake.report.conflicts += 1


def _descends(later: Sequence[Answer], earlier: Sequence[Answer]) -> bool:
    """Whether one history has passed through the other's newest answer.

    Two copies that each imported the same file hold the same text under different ids.
    """
    last = earlier[-1]
    if len(earlier) == 1 and _alike(later[0], last):
        return True
    return any(answer.id == last.id for answer in later)


def _alike(one: Answer, other: Answer) -> bool:
    return one.given == other.given and same_text(one.value, other.value)
