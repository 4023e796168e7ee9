"""The commands' forms for label sets. Each imports what it needs, so that the others start quickly."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from earmark.cli.terminal import require_encoder, result, say, train_fully, watch
from earmark.corpus.label_sets import LabelSet
from earmark.corpus.project import Project
from earmark.errors import EarmarkError
from earmark.wording import counted


def train(arguments: Namespace) -> None:
    from earmark.loop.curve import curve_of
    from earmark.loop.labels.recipes import change_recipe, hears, typed_changes
    from earmark.loop.settings import change_settings, settings_of
    from earmark.loop.tasks import task_of

    with Project(arguments.project) as project:
        label_set = project.label_sets.require(arguments.label_set)
        task = label_set.task
        if not project.answers.work(task).answers:
            raise EarmarkError(f"{label_set.name} has no labels to learn from yet.")
        change_recipe(project, task, **typed_changes(label_set, arguments.method, dict(arguments.set)))
        if arguments.encoder:
            change_settings(project, encoder=require_encoder(arguments.encoder, arguments.download))
        elif hears(project.label_sets.get(task)):
            require_encoder(settings_of(project).encoder, arguments.download)
        model, new = train_fully(project, task)
        if not model:
            lacking = "readable audio" if label_set.of_sounds else "a transcript or a draft"
            raise EarmarkError(f"Nothing that is labelled in {label_set.name} has {lacking} to learn from.")
        curve = curve_of(project, task_of(project, task))
    state = "ready" if new else "up to date"
    line = f"Model {model.number} of {label_set.name} is {state}."
    accuracy = 100 - curve.points[-1].error if curve.points else None
    if accuracy is not None:
        line += f" It gets {accuracy:.1f}% of {counted(curve.checks, 'check')} right."
    result(arguments.json, {"model": model.number, "accuracy": accuracy}, [line])


def simulate(arguments: Namespace, settings: dict[str, Any]) -> None:
    from earmark.corpus.records import LABEL_PREFIX, SOUND_PREFIX
    from earmark.loop.labels.recipes import hears, typed_changes
    from earmark.loop.labels.simulation import Trial, simulate_labels
    from earmark.loop.settings import Settings

    of_sounds = arguments.task == "sounds"
    choices = dict(arguments.set) | ({"strategy": arguments.strategy} if arguments.strategy else {})
    blank = LabelSet(SOUND_PREFIX if of_sounds else LABEL_PREFIX, "")
    if hears(LabelSet(blank.task, "", (), typed_changes(blank, arguments.method, choices))):
        settings["encoder"] = require_encoder(Settings(**settings).encoder, arguments.download)
    trial = Trial(of_sounds, arguments.method, choices, arguments.label_column, arguments.batch, settings)
    outcome = watch(simulate_labels(arguments.pool, arguments.test, arguments.counts, trial))
    say(*outcome.problems)
    lines = (f"{point.labels:7,} labels  {point.accuracy:.1f}% right" for point in outcome.points)
    result(arguments.json, {"points": [asdict(point) for point in outcome.points]}, lines)


def label(arguments: Namespace) -> None:
    from earmark.loop.labels.applying import label_table

    _require_its_encoder(arguments.model, arguments.download)
    rows = [asdict(row) for row in watch(label_table(arguments.model, arguments.table))]
    cells = (
        ("" if cell is None else " ".join(str(cell).splitlines()) for cell in row.values()) for row in rows
    )
    result(arguments.json, rows, map("\t".join, cells))


def evaluate(arguments: Namespace) -> None:
    from earmark.loop.labels.applying import accuracy_on

    _require_its_encoder(arguments.model, arguments.download)
    accuracy = watch(accuracy_on(arguments.model, arguments.table, arguments.label_column))
    result(arguments.json, {"accuracy": accuracy}, [f"{accuracy:.1f}% of labels right"])


def _require_its_encoder(model: Path, may_download: bool) -> None:
    from earmark.loop.labels.model_file import read_label_model

    if encoder := read_label_model(model).description.get("encoder"):
        require_encoder(encoder, may_download)
