"""Talking to a terminal: results on standard output, and everything else on standard error."""

import json
import sys
from collections.abc import Iterable
from typing import TypeVar

from earmark.corpus.project import Project
from earmark.corpus.records import ModelRecord
from earmark.errors import EarmarkError
from earmark.progress import Job, Progress, finish

T = TypeVar("T")


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def result(as_json: bool, value: object, lines: Iterable[str]) -> None:
    for line in [json.dumps(value)] if as_json else lines:
        print(line)


def watch(job: Job[T]) -> T:
    """Run a job under a progress bar; in a log, name each stage once instead."""
    if not sys.stderr.isatty():
        stages: set[str] = set()

        def announce(progress: Progress) -> None:
            if progress.stage not in stages:
                stages.add(progress.stage)
                say(f"{progress.stage}...")

        return finish(job, announce)

    from rich import console
    from rich import progress as bars

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
    )
    with bars.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        return finish(
            job, lambda p: bar.update(task, description=p.stage, completed=p.done, total=p.total or 1)
        )


def train_fully(project: Project, task: str) -> tuple[ModelRecord | None, bool]:
    """A round and its idle passes, from the newest model on. Returns the model, and whether it is new."""
    from earmark.loop.rounds import idle_passes, retrain

    project.models.release(task)
    first, last = watch(retrain(project.folder, task)), watch(idle_passes(project.folder, task))
    say(*dict.fromkeys(first.problems + last.problems))
    return last.model, first.trained or last.trained


def require_encoder(name_or_folder: str, may_download: bool) -> str:
    """Returns the encoder's own name. Nothing goes to the network unless the user has said so."""
    from earmark.recognizer.encoder_catalog import is_installed
    from earmark.recognizer.encoder_download import add_encoder, download, is_hub_name

    if is_hub_name(name_or_folder) and not (may_download or _agrees(f"Look up {name_or_folder} on")):
        raise EarmarkError(
            f"There is no folder or encoder {name_or_folder} on this computer:"
            " add --download to fetch it from the Hugging Face hub."
        )
    spec = watch(add_encoder(name_or_folder))
    if is_installed(spec):
        return spec.name
    size = f"{spec.download_bytes / 1e6:,.0f} MB"
    question = f"Download the {spec.name} encoder ({size}) from"
    if not (spec.repository and (may_download or _agrees(question))):
        fetch = f"add --download to fetch it ({size}), or " if spec.repository else ""
        raise EarmarkError(
            f"The {spec.name} encoder is not on this computer: {fetch}"
            f"copy it in with `earmark encoder {spec.name} --from FOLDER`."
        )
    say(f"{spec.title} is a download of {size}.")
    watch(download(spec))
    return spec.name


def _agrees(question: str) -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    print(f"{question} huggingface.co? [y/N] ", end="", file=sys.stderr)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
