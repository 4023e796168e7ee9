"""Backing up and restoring. Each command imports what it needs, so that the others start quickly."""

from argparse import Namespace
from pathlib import Path

from earmark.cli.terminal import result, say, watch
from earmark.corpus.backup_file import Backup, read_backup
from earmark.errors import EarmarkError, explain
from earmark.progress import finish


def backup(arguments: Namespace) -> int:
    from earmark.corpus.project import Project
    from earmark.loop.backups.making import back_up
    from earmark.loop.backups.second_drive import WHAT_IT_HOLDS, choose_second_drive

    Project(arguments.project).close()  # a mistyped command should change no choice
    if arguments.second_drive or arguments.no_second_drive:
        choose_second_drive(arguments.second_drive)
    if arguments.second_drive:
        say(WHAT_IT_HOLDS)
    report = watch(back_up(arguments.project))
    if not report.newest:
        raise EarmarkError(f"{arguments.project} holds nothing to back up yet.")
    line = f"{'Backed up to' if report.made else 'Nothing has changed since'} {report.newest.path}."
    result(arguments.json, _facts(report.newest) | {"made": report.made}, [line])
    if report.drive_problem:
        say(report.drive_problem)
    return int(bool(report.drive_problem))


def restore(arguments: Namespace) -> None:
    from earmark.loop.backups import restoring

    if arguments.project.suffix.lower() == ".zip" and arguments.project.is_file():
        raise EarmarkError(f"Name the project's folder first: `earmark restore FOLDER {arguments.project}`.")
    found = restoring.backups_of(arguments.project)
    if not arguments.backup:
        if not found:
            raise EarmarkError(f"{arguments.project} has no backups; name one that is elsewhere by its file.")
        lines = (f"{one.path.stem}\t{restoring.amount_of(one)}\t{one.occasion}".strip() for one in found)
        result(arguments.json, list(map(_facts, found)), lines)
        return
    chosen = _chosen(arguments.project, arguments.backup, found)
    restored = watch(restoring.restore(arguments.project, chosen))
    kept = restored.kept and str(restored.kept)
    result(arguments.json, _facts(chosen) | {"kept": kept}, [restored.summary()])


def back_up_changes(folder: Path) -> None:
    """After a command that has done its own work, so a fault here does not make it fail."""
    from earmark.loop.backups.making import back_up

    try:
        if problem := finish(back_up(folder)).drive_problem:
            say(problem)
    except (EarmarkError, OSError) as error:
        say(f"No backup was made. {explain(error)}")


def _chosen(project: Path, named: Path, found: list[Backup]) -> Backup:
    if named.suffix.lower() == ".csv":  # the table stands for the backup beside it
        named = named.with_suffix(".zip")
    for one in found:
        if str(named) in (one.path.stem, one.path.name):
            return one
    if named.is_dir():
        raise EarmarkError(f"{named} is a folder: name one of the backups in it, which end in .zip.")
    if not named.exists():
        raise EarmarkError(f"{project} has no backup called {named}.")
    return read_backup(named.resolve())


def _facts(one: Backup) -> dict[str, object]:
    names = ("time", "transcribed", "transcribed_minutes", "labels", "occasion")
    return {"name": one.path.stem, "path": str(one.path), **{name: getattr(one, name) for name in names}}
