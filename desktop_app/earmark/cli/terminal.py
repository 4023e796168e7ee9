"""Talking to a terminal: results on standard output, and everything else on standard error."""

import json
import sys
from collections.abc import Iterable
from typing import TypeVar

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


def require_encoder(name: str, may_download: bool) -> None:
    """Nothing is downloaded unless the user has said so."""
    from earmark.recognizer.encoder_catalog import encoder_spec, is_installed

    spec = encoder_spec(name)
    if is_installed(spec):
        return
    size = f"{spec.download_bytes / 1e6:.0f} MB"
    if not may_download and sys.stdin and sys.stdin.isatty():
        print(
            f"Download the {spec.name} encoder ({size}) from huggingface.co? [y/N] ", end="", file=sys.stderr
        )
        may_download = sys.stdin.readline().strip().lower() in ("y", "yes")
    if not may_download:
        raise EarmarkError(
            f"The {spec.name} encoder is not on this computer: add --download to fetch it ({size}),"
            f" or copy it in with `earmark encoder {spec.name} --from FOLDER`."
        )
    from earmark.recognizer.encoder_download import download

    watch(download(spec))
