"""Finding audio by name, for files that mention it under a stale path or only by an id."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

from earmark.audio.reading import AUDIO_SUFFIXES
from earmark.corpus.project import Project

_LOSSLESS = (".wav", ".flac", ".aif", ".aiff")


class AudioIndex:
    def __init__(self, project: Project | None, files: Iterable[Path]) -> None:
        """Searches the files being imported and the project's recordings."""
        self._project = project
        self._files = list(files)
        self._folders: dict[Path, dict[str, list[Path]]] = {}

    def named(self, name: str, near: Path) -> Path | None:
        """The audio file of this name, whatever its case."""
        found = self._with_stem(Path(name).stem, near)
        return _nearest([path for path in found if _folded(path.name) == _folded(name)], near)

    def with_stem(self, stem: str, near: Path) -> Path | None:
        """The audio file of this name under any extension."""
        return _nearest(self._with_stem(stem, near), near)

    def _with_stem(self, stem: str, near: Path) -> list[Path]:
        if near not in self._folders:
            self._folders[near] = {}
            with suppress(OSError):
                self._folders[near] = _by_stem(near.iterdir())
        return sorted({*self._folders[near].get(_folded(stem), ()), *self._everywhere.get(_folded(stem), ())})

    @cached_property
    def _everywhere(self) -> dict[str, list[Path]]:
        known = self._project.recordings.all().values() if self._project else ()
        return _by_stem([*self._files, *(recording.path for recording in known)])


def _nearest(paths: list[Path], folder: Path) -> Path | None:
    """None also where two folders are equally near: a guess could pair a transcript with the wrong speech."""

    def distance(path: Path) -> tuple[int, bool]:
        return -sum(map(path.is_relative_to, (folder, *folder.parents))), path.parent != folder

    paths = [path for path in paths if path.is_file()]
    nearest = [path for path in paths if distance(path) == min(map(distance, paths))]
    if len({path.parent for path in nearest}) != 1:
        return None
    return min(nearest, key=lambda path: path.suffix.lower() not in _LOSSLESS)


def _by_stem(paths: Iterable[Path]) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in paths:
        if path.suffix.lower() in AUDIO_SUFFIXES:
            found[_folded(path.stem)].append(path)
    return found


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()  # macOS stores names decomposed
