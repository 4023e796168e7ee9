"""The exports by name."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.corpus.backup_file import BACKUPS
from earmark.corpus.project import DATABASE_NAME, Project
from earmark.errors import EarmarkError, UnwritableError
from earmark.loop.exporting import (
    elan,
    flex,
    kaldi_data,
    language,
    lattices,
    models,
    praat,
    subtitles,
    tables,
)
from earmark.loop.exporting.contents import ExportReport
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.exporting.targets import replacing
from earmark.loop.rounds import draft_imported
from earmark.progress import Job
from earmark.wording import counted


@dataclass(frozen=True)
class Export:
    title: str
    suffix: str  # "" for a folder
    write: Callable[[Project, Path, ExportOptions], Job[ExportReport]]
    note: str = ""  # what to know before sharing it
    technical: bool = False  # for speech researchers rather than linguists


EXPORTS = {
    "eaf": Export("ELAN files", "", elan.export_eaf),
    "textgrid": Export("Praat TextGrids", "", praat.export_textgrid),
    "tsv": Export("Table of transcripts and drafts", ".tsv", tables.export_table),
    "sounds": Export("Table of sounds and their labels", ".tsv", tables.export_sounds),
    "flextext": Export("FLEx texts", "", flex.export_flextext),
    "srt": Export("Subtitles (SRT)", "", subtitles.export_srt),
    "vtt": Export("Subtitles (WebVTT)", "", subtitles.export_vtt),
    "model": Export("Model", ".earmark", models.export_model, models.WORDING_NOTE),
    "onnx": Export("Model as ONNX", ".onnx", models.export_onnx, technical=True),
    "arpa": Export("Word n-gram (ARPA)", ".arpa", language.export_arpa, models.WORDING_NOTE, technical=True),
    "lexicon": Export("Lexicon", ".txt", language.export_lexicon, technical=True),
    "mfa": Export("Generated variants (MFA)", ".generated.dict", language.export_mfa, technical=True),
    "kaldi": Export("Kaldi data folder", "", kaldi_data.export_kaldi, technical=True),
    "ctm": Export("Drafts as CTM", ".ctm", lattices.export_ctm, technical=True),
    "slf": Export("Lattices (HTK SLF)", "", lattices.export_slf, technical=True),
    "mesh": Export("Confusion networks (SRILM meshes)", "", lattices.export_mesh, technical=True),
}
TIERED = ("eaf", "textgrid")


def export(folder: Path, target: Path, name: str, options: ExportOptions | None = None) -> Job[ExportReport]:
    if name not in EXPORTS:
        raise EarmarkError(f"There is no format called {name}; choose from {', '.join(EXPORTS)}.")
    if options and options.aligned and name not in TIERED:
        raise EarmarkError(f"Only {' and '.join(TIERED)} have tiers for aligned words and letters.")
    target = target.resolve()
    with Project(folder) as project:
        inside = any(
            target.is_relative_to(project.folder / part) for part in ("models", "originals", "cache", BACKUPS)
        )
        if inside or target.name == DATABASE_NAME or project.recordings.at(target):
            raise EarmarkError(f"{target} is part of a project and will not be overwritten.")
        kind, options = EXPORTS[name], options or ExportOptions()
        try:
            project.database.check_writable()
        except UnwritableError:
            # The way out of a full or read-only disk. With no record of drafts, none could be merged back.
            project.database.detach()
            options = replace(options, drafts=bool(options.drafts))
        else:
            yield from draft_imported(project.folder)
        with replacing(project, target) if kind.suffix else nullcontext() as kept:
            report = yield from kind.write(project, target, options)
        if kept:
            report.notes.append(f"The file that was there is kept as {kept.name}.")
        if restricted := len(project.recordings.restricted()):
            report.notes.append(f"Left out {counted(restricted, 'restricted recording')}.")
        return report
