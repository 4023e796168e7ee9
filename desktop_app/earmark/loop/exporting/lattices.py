"""The machine's drafts for speech researchers: timed words, lattices and confusion networks."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from earmark.atomic import atomic_path
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, Kind
from earmark.errors import EarmarkError
from earmark.lattice.network import ConfusionNetwork, Word
from earmark.loop.exporting.contents import ExportReport, Line, lines_of, networks_of
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.exporting.toolkit_folders import (
    distinct,
    file_stem,
    recording_names,
    replaced_folder,
    utterance_names,
)
from earmark.loop.rounds import open_round
from earmark.progress import Job, Progress, restated
from earmark.wording import counted

_CHUNK = 64  # lattices in memory at once


def export_ctm(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    from earmark.formats.ctm import ctm_line  # imports numba

    lines, networks = yield from _drafts(project)
    names = recording_names(lines)
    rows = [
        (names[item.id], str((item.channel or 0) + 1), word)
        for item in (line.item for line in lines if line.item.id in networks)
        for word in _timed_words(item, networks[item.id])
    ]
    rows.sort(key=lambda row: (row[0], row[1], row[2].start))
    with atomic_path(target) as partial:
        partial.write_bytes("".join(ctm_line(*row) for row in rows).encode())
    return ExportReport(f"the drafts of {counted(len(networks), 'utterance')}", target)


def export_mesh(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    from earmark.formats.mesh import write_mesh  # imports numba

    lines, networks = yield from _drafts(project)
    names = utterance_names(lines)
    stems = distinct({item: file_stem(name) for item, name in names.items()})
    with replaced_folder(target) as folder:
        for at, (item, network) in enumerate(networks.items()):
            yield Progress("Writing the networks", at, len(networks))
            (folder / f"{stems[item]}.mesh").write_bytes(write_mesh(names[item], network).encode())
        _write_segments(folder, lines, list(networks))
    return ExportReport(counted(len(networks), "confusion network"), target)


def export_slf(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    from earmark.formats.slf import write_slf  # imports numba

    lines, networks = yield from _drafts(project)
    items = [line.item for line in lines if line.item.id in networks]
    names = utterance_names(lines)
    stems = distinct({item: file_stem(name) for item, name in names.items()})
    written = []
    with open_round(project.folder, TRANSCRIPT) as work, replaced_folder(target) as folder:
        learner: Any = work.learner  # both learners of transcripts have `lattices`
        model = work.drafting_model()
        if not model:
            raise EarmarkError(f"{project.folder} has no model to make lattices with: train again.")
        items = yield from learner.prepare(items)
        for at in range(0, len(items), _CHUNK):
            job = learner.lattices(model, items[at : at + _CHUNK])
            lattices = yield from restated(job, Progress("Writing the lattices", at, len(items)))
            for item, (lattice, scales) in lattices.items():
                (folder / f"{stems[item]}.slf").write_bytes(write_slf(names[item], lattice, scales).encode())
                written.append(item)
        _write_segments(folder, lines, written)
        return ExportReport(counted(len(written), "lattice"), target, list(dict.fromkeys(learner.problems)))


def _drafts(project: Project) -> Job[tuple[list[Line], dict[str, ConfusionNetwork]]]:
    """Every utterance, so that names do not depend on which are drafted; and the drafts' networks."""
    yield Progress("Reading the drafts")
    lines = [line for line in lines_of(project) if line.item.kind == Kind.UTTERANCE]
    networks = networks_of(project, lines)
    if not networks:
        raise EarmarkError(
            f"{project.folder} has no drafts: they are made for untranscribed utterances by training."
        )
    return lines, networks


def _timed_words(item: Item, network: ConfusionNetwork) -> list[Word]:
    """Timed from the recording's start. Words without times share the utterance evenly."""
    words = network.words()
    step = item.seconds / max(len(words), 1)
    timed = []
    for at, word in enumerate(words):
        start, end = (
            (at * step, (at + 1) * step) if word.start is None or word.end is None else (word.start, word.end)
        )
        timed.append(
            replace(word, word="_".join(word.word.split()), start=item.start + start, end=item.start + end)
        )
    return timed


def _write_segments(folder: Path, lines: Sequence[Line], written: Sequence[str]) -> None:
    """Says where in its recording each utterance lies, unless all are recordings of their own."""
    names, recordings, items = (
        utterance_names(lines),
        recording_names(lines),
        {n.item.id: n.item for n in lines},
    )
    rows = [
        f"{names[item]} {recordings[item]} {items[item].start:.3f} {items[item].end:.3f}\n"
        for item in written
        if names[item] != recordings[item]
    ]
    if rows:
        (folder / "segments").write_bytes("".join(sorted(rows)).encode())
