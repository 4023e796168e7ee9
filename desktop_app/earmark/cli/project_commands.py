"""The commands that work on a project. Each imports what it needs, so that the others start quickly."""

from argparse import Namespace
from dataclasses import asdict
from itertools import islice

from earmark.cli import label_commands
from earmark.cli.terminal import require_encoder, result, train_fully, watch
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.errors import EarmarkError
from earmark.wording import counted


def train(arguments: Namespace) -> None:
    from earmark.loop.background import seed_of
    from earmark.loop.curve import curve_of
    from earmark.loop.settings import Settings, change_settings, parsed_settings, settings_of
    from earmark.loop.tasks import task_of, uses_lattices

    if arguments.label_set:
        label_commands.train(arguments)
        return
    if arguments.method:
        raise EarmarkError("--method is for a label set: name one with --label-set.")
    changes = parsed_settings(Settings(), dict(arguments.set))
    with Project(arguments.project) as project:
        if not (project.answers.work(TRANSCRIPT).answers or seed_of(project)):
            raise EarmarkError(f"{project.folder} has no transcripts to learn from yet.")
        change_settings(project, **changes)
        if arguments.encoder:
            encoder = require_encoder(arguments.encoder, arguments.download)
            change_settings(project, encoder=encoder, recognizer="own")
        elif not uses_lattices(project):
            require_encoder(settings_of(project).encoder, arguments.download)
        model, new = train_fully(project, TRANSCRIPT)
        if not model:
            raise EarmarkError(f"{project.folder} has no transcript with readable audio to learn from.")
        curve = curve_of(project, task_of(project))
    line = f"Model {model.number} is {'ready' if new else 'up to date'}."
    point = curve.points[-1] if curve.points else None
    if point:
        line += f" It gets {point.error:.1f}% of letters wrong"
        line += f" ({point.low:.1f} to {point.high:.1f})" if curve.has_spread else ""
        line += f" on {counted(curve.checks, 'check utterance')}."
    result(arguments.json, {"model": model.number, "cer": point and point.error}, [line])


def select(arguments: Namespace) -> None:
    from earmark.loop.batches import ranked, within
    from earmark.loop.checking import with_checks
    from earmark.loop.clips import place
    from earmark.loop.rounds import draft_imported
    from earmark.loop.tasks import task_of

    watch(draft_imported(arguments.project))
    with Project(arguments.project) as project:
        named = arguments.label_set and project.label_sets.require(arguments.label_set)
        task = task_of(project, named.task if named else TRANSCRIPT)
        picks = with_checks(project, task, ranked(project, task))
        batch = islice(picks, arguments.count) if arguments.count else within(picks, arguments.minutes * 60)
        rows = [
            {
                "id": item.id,
                "audio": str(place(project, project.recordings.get(item.recording)))
                if item.recording
                else None,
                "start": item.start,
                "end": item.end,
                "reason": pick.reason,
            }
            for pick in batch
            if (item := pick.item)
        ]
    result(arguments.json, rows, ("\t".join(map(str, row.values())) for row in rows))


def status(arguments: Namespace) -> None:
    from earmark.loop.status import status_of

    with Project(arguments.project) as project:
        now = status_of(project)
    lines = [
        f"Utterances:  {now.utterances:,} ({now.minutes:.1f} min)",
        f"Transcribed: {now.transcribed:,} ({now.transcribed_minutes:.1f} min)",
        f"  as checks: {now.checks:,}",
        f"Models:      {now.models:,}",
        f"Encoder:     {now.encoder}",
        *(f"Label set:   {one.name}, {one.labelled:,} of {one.items:,} labelled" for one in now.label_sets),
    ]
    result(arguments.json, asdict(now), lines)
