"""Writing one annotation file for each recording, and never over anybody's work."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from unicodedata import normalize

from earmark.atomic import atomic_path
from earmark.corpus.exchanges import DRAFT, Stamp, State
from earmark.corpus.originals import Original
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, Recording
from earmark.errors import EarmarkError
from earmark.formats.annotations import legible
from earmark.loop.aligning import Alignment, align, aligning_model
from earmark.loop.clips import place
from earmark.loop.exporting.contents import ExportReport, Line, by_recording, lines_of
from earmark.loop.exporting.labels import Labels, labels_of
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.importing.annotations import content_digest
from earmark.loop.importing.options import TierChoice
from earmark.progress import Job, Progress
from earmark.wording import counted


@dataclass(frozen=True)
class Subject:
    recording: Recording
    audio: Path
    lines: Sequence[Line]
    path: Path  # of the file to be written
    labels: Sequence[Labels] = ()
    sounds: Mapping[str, Sequence[Item]] = field(default_factory=dict)  # its segments, by task
    alignments: Mapping[str, Alignment] = field(default_factory=dict)  # by item


@dataclass(frozen=True)
class Rendering:
    content: bytes
    state: State
    stamp: Stamp
    notes: Sequence[str] = ()


def export_each(
    project: Project,
    target: Path,
    suffix: str,
    render: Callable[[Subject], Rendering],
    wanted: Callable[[Line], object] | None = None,
    tiered: ExportOptions | None = None,
) -> Job[ExportReport]:
    """`target` is a folder, or the one file. With `wanted`, other lines and empty files are left out.

    A format with tiers gives its options as `tiered`, and gets labels, sounds and alignments.
    """
    target, kind = target.resolve(), suffix[1:].lower()
    groups = by_recording(filter(wanted, lines_of(project)))
    labels = labels_of(project, tiered) if tiered else []
    sounds: dict[str, dict[str, list[Item]]] = defaultdict(lambda: defaultdict(list))
    for one in labels:
        for item in one.segments:
            groups.setdefault(item.recording or "", [])
            sounds[item.recording or ""][one.label_set.task].append(item)
    if not wanted:
        originals = {one.recording for one in project.originals.all() if one.kind == kind and one.recording}
        groups |= {name: [] for name in sorted(originals - groups.keys() - project.recordings.restricted())}
    if not groups:
        raise EarmarkError(f"{project.folder} has no {'transcribed ' if wanted else ''}recording to export.")
    single = target.suffix.lower() == suffix.lower() and not target.is_dir()
    if single and len(groups) > 1:
        raise EarmarkError(f"{target} can hold one recording, and there are {len(groups)}: name a folder.")
    recordings = project.recordings.all()
    names = _names(recordings.values())
    report = ExportReport(counted(len(groups), "file"), target)
    spared = []
    alignments = (yield from _alignments(project, groups, report)) if tiered and tiered.aligned else {}
    for at, (name, lines) in enumerate(groups.items()):
        yield Progress("Writing the files", at, len(groups))
        path = first = target if single else target / f"{names[name]}{suffix}"
        numbers = count(1)
        while not _replaceable(project, name, kind, path):
            if single:
                raise EarmarkError(f"{path} holds work that Earmark did not write; choose another name.")
            path = first.with_stem(f"{first.stem} (Earmark {next(numbers)})")
        if path != first:
            spared.append(f"{first.name} as {path.name}")
        audio = place(project, recordings[name])
        made = render(Subject(recordings[name], audio, lines, path, labels, sounds[name], alignments))
        # Noted first: a file whose drafts the project does not know of could not be merged.
        project.exchanges.note(name, path, made.state, replace(made.stamp, written=True))
        with atomic_path(path) as partial:
            partial.write_bytes(made.content)
        report.notes += made.notes
    if spared:
        report.notes.append(
            f"{counted(len(spared), 'file')} there held originals or edits not yet imported, so the "
            f"export went beside them: {', '.join(spared[:3])}{' and so on' if spared[3:] else ''}."
        )
    if not single:
        report.notes += _withdraw_restricted(project, target, suffix)
    return report


def _alignments(
    project: Project, groups: Mapping[str, Sequence[Line]], report: ExportReport
) -> Job[dict[str, Alignment]]:
    transcripts = [(line.item, line.text) for lines in groups.values() for line in lines if line.text]
    problems: list[str] = []
    found = yield from align(project, aligning_model(project), transcripts, problems)
    if problems:
        report.notes.append(f"{counted(len(transcripts) - len(found), 'transcript')} went unaligned.")
        report.notes += list(dict.fromkeys(problems))[:3]
    return found


def _withdraw_restricted(project: Project, folder: Path, suffix: str) -> list[str]:
    """An earlier export to this folder may hold recordings that have been restricted since."""
    written: dict[Path, set[str]] = defaultdict(set)
    for name in project.recordings.restricted():
        for one in project.exchanges.of(name):
            if one.stamp and one.stamp.written and (one.path.parent, one.path.suffix) == (folder, suffix):
                written[one.path].add(one.stamp.content)
    notes = []
    for path in filter(Path.is_file, sorted(written)):
        if content_digest(path.read_bytes()) in written[path]:
            path.unlink()
        else:
            notes.append(
                f"{path.name} is of a restricted recording, but has been edited, so it is still there."
            )
    return notes


def original_of(project: Project, subject: Subject, kind: str) -> tuple[Original | None, list[TierChoice]]:
    """The newest imported file of this kind, and its transcription tiers."""
    for original in project.originals.of(subject.recording.id, kind)[-1:]:
        if not original.copy.is_file():
            raise EarmarkError(
                f"{original.copy} is missing; import {original.source.name} again to restore it."
            )
        return original, [TierChoice(*pair) for pair in original.details["tiers"]]
    return None, []


def plain_rendering(subject: Subject, content: bytes) -> Rendering:
    """For a format that has one line of text for each utterance."""
    state = {
        line.item.id: {TRANSCRIPT: legible(line.text), DRAFT: legible(line.draft.value if line.draft else "")}
        for line in subject.lines
    }
    return Rendering(content, state, Stamp(content_digest(content)))


def with_text(options: ExportOptions) -> Callable[[Line], object]:
    return lambda line: line.text or (options.drafts and line.draft and line.draft.value)


def _names(recordings: Iterable[Recording]) -> dict[str, str]:
    """All that share a name get a part of their id, so that none is taken for another on import."""
    stems = {one.id: re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", one.path.stem)[:200] for one in recordings}
    folded = {name: normalize("NFC", stem).casefold() for name, stem in stems.items()}
    uses = Counter(folded.values())
    return {name: stem if uses[folded[name]] == 1 else f"{stem}-{name[:8]}" for name, stem in stems.items()}


def _replaceable(project: Project, recording: str, kind: str, path: Path) -> bool:
    """Earmark wrote it there, and any edits since are in the copy that this export starts from."""
    if not path.exists():
        return True
    here = [one.stamp for one in project.exchanges.of(recording) if one.path == path and one.stamp]
    if not path.is_file() or not any(stamp.written for stamp in here):
        return False
    content = content_digest(path.read_bytes())
    patterns = [original.details.get("content") for original in project.originals.of(recording, kind)[-1:]]
    return content in patterns or any(s.content == content and (s.written or not patterns) for s in here)
