"""The demo: synthetic calls to a help line, whose script can be filled in for a newcomer."""

import shutil
from itertools import islice
from pathlib import Path

from earmark.bundled import RESOURCES
from earmark.corpus.answers import new_answer
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, Item
from earmark.errors import EarmarkError
from earmark.formats.table import read_table
from earmark.loop.batches import ranked, within
from earmark.loop.checking import with_checks
from earmark.loop.desk import Desk
from earmark.loop.importing.options import ImportOptions
from earmark.loop.importing.run import import_paths
from earmark.loop.settings import change_settings, settings_of
from earmark.loop.tasks import task_of
from earmark.progress import Job
from earmark.recognizer.encoder_catalog import BUILT_IN_ENCODER, home

_TABLE = Path("audio", "calls.tsv")
_AUTHOR = "the demo's script"
_HEAD_START_SECONDS = 150
_LABEL_SET = "Call type"
_LABEL_TASK = "demo_labels"  # the setting that holds its task, since it may be renamed
_HEAD_START_LABELS = 30


def demo_folder() -> Path:
    return home() / "Demo"


def create_demo(folder: Path) -> Job[None]:
    """Make the demo project, or finish making it. Work already done in it stays."""
    with Project(folder, create=True) as project:
        if project.items.newest() and not settings_of(project).demo:
            raise EarmarkError(f"{folder} holds another project, so the demo cannot go there.")
        if not project.answers.work(TRANSCRIPT).answers:
            yield from _add_calls(project)
        if _LABEL_TASK not in project.settings():
            _add_call_types(project)


def has_script(project: Project, task: str) -> bool:
    return settings_of(project).demo and task in (TRANSCRIPT, project.settings().get(_LABEL_TASK))


def fill_batch(desk: Desk) -> None:
    """Answer the rest of the batch from the script. That counts as imported: no person typed it."""
    _fill(desk.project, desk.task, [entry.item for entry in desk.batch() if not entry.answer])


def _add_calls(project: Project) -> Job[None]:
    folder = project.folder
    change_settings(project, demo=True, encoder=BUILT_IN_ENCODER, batch_size=30)
    # A copy, because the installed package may move or be upgraded.
    shutil.copytree(
        RESOURCES / "demo", folder / _TABLE.parent, copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    yield from import_paths(folder, [folder / _TABLE], ImportOptions(audio_only=True))
    task = task_of(project)
    picks = within(with_checks(project, task, ranked(project, task)), _HEAD_START_SECONDS)
    _fill(project, TRANSCRIPT, [pick.item for pick in picks])
    project.checks.settle(TRANSCRIPT)  # now, or training would redraw it under the first batch


def _add_call_types(project: Project) -> None:
    classes = sorted({row.extra["label"] for row in read_table(project.folder / _TABLE)})
    with project.transaction():
        task = task_of(project, project.label_sets.add(_LABEL_SET, False, classes).task)
        picks = islice(with_checks(project, task, ranked(project, task)), _HEAD_START_LABELS)
        _fill(project, task.name, [pick.item for pick in picks])
        project.checks.settle(task.name)
        project.set(**{_LABEL_TASK: task.name})


def _fill(project: Project, task: str, items: list[Item]) -> None:
    script = {(row.audio.name, row.start): row for row in read_table(project.folder / _TABLE) if row.audio}
    with project.transaction():
        for item in items:
            audio = project.recordings.get(item.recording).path if item.recording else None
            if not (audio and (row := script.get((audio.name, item.start)))):
                continue
            value = row.text
            if task != TRANSCRIPT:  # its class may have been dropped or renamed
                label = row.extra["label"]
                value = project.label_sets.add_classes(task, [label]).spelled(label)
            if value:
                project.answers.add([new_answer(item.id, task, value, How.IMPORTED, _AUTHOR)])
                project.answers.drop_unfinished(item.id, task)
