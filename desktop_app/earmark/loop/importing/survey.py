"""Sorting the files of an import by kind."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from earmark.audio.reading import AUDIO_SUFFIXES, probe
from earmark.audio.spans import LONGEST_SECONDS
from earmark.corpus.backup_file import SHELF
from earmark.corpus.project import DATABASE_NAME, is_project
from earmark.errors import EarmarkError, explain
from earmark.formats.annotation_files import is_annotation_file
from earmark.formats.lattices import is_kaldi_companion, is_lattice_file
from earmark.formats.table import TABLE_SUFFIXES, is_table
from earmark.loop.importing.audio_index import AudioIndex
from earmark.loop.importing.kaldi_data import is_kaldi_folder
from earmark.wording import counted

MODEL_SUFFIX = ".earmark"
ARPA_SUFFIXES = (".arpa", ".lm")
_TEXT_SUFFIXES = (".txt", ".lab", ".text")
_KALDI_FILES = ("text", "wav.scp", "segments", "utt2spk", "spk2utt", "spk2gender", "utt2dur", "reco2dur")


@dataclass
class Survey:
    audio: list[Path] = field(default_factory=list)
    tables: list[Path] = field(default_factory=list)
    annotations: list[Path] = field(default_factory=list)
    sidecars: dict[Path, Path] = field(default_factory=dict)  # a transcript, and the audio beside it
    kaldi_folders: list[Path] = field(default_factory=list)
    lattices: list[Path] = field(default_factory=list)
    texts: list[Path] = field(default_factory=list)  # for the language model
    models: list[Path] = field(default_factory=list)
    projects: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def size(self) -> int:
        kinds = (self.audio, self.tables, self.annotations, self.sidecars, self.kaldi_folders, self.lattices)
        return sum(map(len, (*kinds, self.texts, self.models, self.projects)))


def survey(paths: Sequence[Path]) -> Survey:
    """Files of unknown kinds are passed over inside a folder, and reported when named outright."""
    found = Survey()
    beside = AudioIndex(None, [])
    seen: set[Path] = set()
    for path in dict.fromkeys(_whole(path.resolve()) for path in paths):
        if not path.exists():
            found.problems.append(f"{path} does not exist.")
        elif is_project(path) or path.name == DATABASE_NAME:
            found.projects.append(path)
        elif path.is_dir():
            _sort_folder(found, path, beside, seen)
        elif path not in seen and (_is_story(path, beside) or not _sort_file(found, path, beside)):
            if path.suffix.lower() in _TEXT_SUFFIXES:
                found.texts.append(path)
            else:
                found.problems.append(f"{path} is not a kind of file that Earmark reads.")
        seen.add(path)
    return found


def files_under(folder: Path, problems: list[str]) -> list[Path]:
    """In order of name, without projects and dot files, such as the "._" ones that macOS leaves on sticks."""
    files = []
    for parent, folders, names in os.walk(folder, onerror=lambda error: problems.append(explain(error))):
        # The tables among the backups would bring old transcripts back.
        wanted = (n for n in folders if not n.startswith(".") and n != SHELF)
        folders[:] = sorted(n for n in wanted if not is_project(Path(parent, n)))
        files += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
    return files


def _whole(path: Path) -> Path:
    """A file of a Kaldi data folder means nothing by itself, so it stands for the folder."""
    return path.parent if path.name in _KALDI_FILES and is_kaldi_folder(path.parent) else path


def _sort_folder(found: Survey, folder: Path, beside: AudioIndex, seen: set[Path]) -> None:
    before = found.size()
    files = [file for file in files_under(folder, found.problems) if file not in seen and file.is_file()]
    seen.update(files)
    found.kaldi_folders += filter(is_kaldi_folder, dict.fromkeys(file.parent for file in files))
    # A model changes how the project learns, so it is taken only when named.
    rest = [f for f in files if f.suffix.lower() != MODEL_SUFFIX and not _sort_file(found, f, beside)]
    texts = [file for file in rest if file.suffix.lower() in _TEXT_SUFFIXES and not is_kaldi_companion(file)]
    if found.size() == before:
        found.texts += texts
        if not texts:
            found.problems.append(f"{folder} holds no file that Earmark reads.")
    elif texts:
        # Among recordings, a loose text is as often a consent form or field notes as a story.
        names = ", ".join(file.name for file in texts[:3]) + (" and others" if texts[3:] else "")
        found.notes.append(
            f"Passed over {counted(len(texts), 'text file')} with no audio of the same name ({names});"
            " to learn spelling from one, import it by itself."
        )


def _sort_file(found: Survey, path: Path, beside: AudioIndex) -> bool:
    suffix = path.suffix.lower()
    if suffix in AUDIO_SUFFIXES:
        found.audio.append(path)
    elif suffix in TABLE_SUFFIXES:
        found.tables.append(path)
    elif suffix == MODEL_SUFFIX:
        found.models.append(path)
    elif suffix in ARPA_SUFFIXES:
        found.texts.append(path)
    elif is_annotation_file(path):
        found.annotations.append(path)
    elif is_lattice_file(path):
        found.lattices.append(path)
    elif suffix in _TEXT_SUFFIXES and is_table(path):
        found.tables.append(path)
    elif audio := _audio_of(path, beside):
        found.sidecars[path] = audio
    else:
        return False
    return True


def _audio_of(text: Path, beside: AudioIndex) -> Path | None:
    if text.suffix.lower() not in _TEXT_SUFFIXES:
        return None
    return beside.with_stem(text.stem, text.parent) or beside.named(text.stem, text.parent)


def _is_story(path: Path, beside: AudioIndex) -> bool:
    """A text whose audio is too long to be one utterance can only teach spelling."""
    audio = _audio_of(path, beside)
    if audio and not (is_annotation_file(path) or is_lattice_file(path) or is_table(path)):
        with suppress(EarmarkError):  # the import will name it
            return probe(audio).duration > LONGEST_SECONDS
    return False
