"""The commands that move files in and out. Each imports what it needs, so that the others start quickly."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from typing import TYPE_CHECKING, Any

from earmark.cli.terminal import result, say, watch
from earmark.corpus.project import Project
from earmark.errors import EarmarkError
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.importing.options import ImportOptions
from earmark.progress import Job
from earmark.wording import counted

if TYPE_CHECKING:
    from earmark.loop.labels.segments import SegmentReport


def import_files(arguments: Namespace) -> int:
    from earmark.loop.importing.run import import_paths

    if not any(path.exists() for path in arguments.paths):
        raise EarmarkError(f"{arguments.paths[0]} does not exist.")
    options = replace(
        _import_options(arguments),
        tiers=tuple(arguments.tiers),
        label_columns=tuple(arguments.label_column),
        label_tiers=tuple(arguments.label_tier),
    )
    if arguments.media:
        if len(arguments.paths) > 1 or arguments.paths[0].is_dir():
            raise EarmarkError("--media names the audio of one annotation file, so import just that file.")
        options = replace(options, media_by_file={arguments.paths[0].resolve(): arguments.media.resolve()})
    report = watch(import_paths(arguments.project, arguments.paths, options))
    say(*report.problems)
    with Project(arguments.project) as project:
        if arguments.prefer:
            project.conflicts.settle_all(take_theirs=arguments.prefer == "theirs")
        report.conflicts = len(conflicts := project.conflicts.all())
    for one in conflicts:
        say(f"Here “{one.ours.value}”, and in {one.source} “{one.theirs.value}”.")
    if conflicts:
        say("Choose in the window, or import again with --prefer ours or --prefer theirs.")
    if not report.files:
        return 1
    result(arguments.json, asdict(report), [report.summary()])
    return 0


def segments(arguments: Namespace) -> None:
    _check_segment_source(arguments)
    with Project(arguments.project, create=bool(arguments.file)) as project:
        known = project.label_sets.named(arguments.label_set)
        task = project.label_sets.add(arguments.label_set, of_sounds=True).task
        try:
            report = watch(_segments_job(arguments, task))
        except BaseException:
            if not known:
                project.label_sets.remove(task)
            raise
    say(*report.problems)
    result(arguments.json, asdict(report), [report.summary()])


def _check_segment_source(arguments: Namespace) -> None:
    from earmark.formats.annotation_files import is_annotation_file

    if bool(arguments.file) == arguments.align:
        raise EarmarkError("Give either a file with the segments, or --align.")
    if arguments.file and not arguments.file.is_file():
        raise EarmarkError(f"{arguments.file} is not a file.")
    if arguments.align:
        source, usable = "--align", {"pattern"}
    elif is_annotation_file(arguments.file):
        source, usable = "a TextGrid or EAF", {"pattern", "tier", "as_labels", "media"}
    else:
        source, usable = "a table", {"label_column"}
    for name in sorted({"pattern", "tier", "as_labels", "media", "label_column"} - usable):
        if getattr(arguments, name):
            raise EarmarkError(f"--{name.replace('_', '-')} does not go with {source}.")


def _segments_job(arguments: Namespace, task: str) -> Job["SegmentReport"]:
    from earmark.formats.annotation_files import is_annotation_file
    from earmark.loop.labels import segments

    folder, path = arguments.project, arguments.file
    if arguments.align:
        return segments.segments_from_alignment(folder, task, arguments.pattern)
    if is_annotation_file(path):
        choices = arguments.tier, arguments.pattern, arguments.as_labels, arguments.media
        return segments.segments_from_tier(folder, task, path, *choices)
    return segments.segments_from_table(folder, task, path, arguments.label_column)


def export(arguments: Namespace) -> None:
    from earmark.loop.exporting import run

    options = ExportOptions(
        arguments.drafts, arguments.template, arguments.with_encoder, arguments.label_set, arguments.aligned
    )
    report = watch(run.export(arguments.project, arguments.out, arguments.format, options))
    say(*report.notes)
    result(arguments.json, {"path": str(report.target)}, [report.headline()])


def inspect(arguments: Namespace) -> None:
    from earmark.loop import inspection

    held = inspection.inspect(
        arguments.file, _import_options(arguments), arguments.pivot, arguments.use_times
    )
    result(arguments.json, held, _described(held))


def locate(arguments: Namespace) -> None:
    from earmark.loop.relinking import relink

    found, missing = watch(relink(arguments.project, arguments.folder))
    line = f"Found {counted(found, 'recording')}; {missing:,} still missing."
    result(arguments.json, {"found": found, "missing": missing}, [line])


def restrict(arguments: Namespace) -> None:
    from earmark.loop.clips import recordings_at

    with Project(arguments.project) as project:
        chosen = [recording for path in arguments.paths for recording in recordings_at(project, path)]
        project.recordings.restrict(chosen, not arguments.lift)
        count = len(project.recordings.restricted())
    result(
        arguments.json, {"restricted": count}, [f"The project has {counted(count, 'restricted recording')}."]
    )


def _import_options(arguments: Namespace) -> ImportOptions:
    given = vars(arguments)
    return ImportOptions(**{f.name: given[f.name] for f in fields(ImportOptions) if f.name in given})


def _described(held: dict[str, Any]) -> Iterator[str]:
    for kind, value in held.items():
        if kind == "tiers":
            yield from (f"{tier['name']}\t{counted(tier['annotations'], 'annotation')}" for tier in value)
        elif kind == "lattices":
            yield from (f"{one['id']}\t{counted(one['arcs'], 'arc')}\t{one['consensus']}" for one in value)
        else:
            yield from (f"{name}\t{fact}" for name, fact in value.items())
