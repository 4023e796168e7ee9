"""Finding audio by name, for files that mention it under a stale path or only by an id."""

from collections import defaultdict
from collections.abc import Callable, Iterable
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
        return self._find(Path(name).stem, near, lambda path: _folded(path.name) == _folded(name))

    def with_stem(self, stem: str, near: Path) -> Path | None:
        """The audio file of this name under any extension."""
        return self._find(stem, near, lambda path: True)

    def other_formats(self, path: Path, anywhere: bool) -> list[Path]:
        """Files of this name under another extension, beside it or `anywhere`."""
        found = self._beside(path.stem, path.parent)
        if anywhere:
            found = found + self._everywhere.get(_folded(path.stem), [])
        suffix = path.suffix.lower()
        return sorted({other for other in found if other.suffix.lower() != suffix})

    def _find(self, stem: str, near: Path, fits: Callable[[Path], bool]) -> Path | None:
        beside = _nearest(filter(fits, self._beside(stem, near)), near)
        return beside or _nearest(filter(fits, self._everywhere.get(_folded(stem), ())), near)

    def _beside(self, stem: str, near: Path) -> list[Path]:
        if near not in self._folders:
            self._folders[near] = {}
            with suppress(OSError):
                self._folders[near] = _by_stem(near.iterdir())
        return self._folders[near].get(_folded(stem), [])

    @cached_property
    def _everywhere(self) -> dict[str, list[Path]]:
        known = self._project.recordings.all().values() if self._project else ()
        return _by_stem([*self._files, *(recording.path for recording in known)])


def is_lossy(path: Path) -> bool:
    return path.suffix.lower() not in _LOSSLESS


def _nearest(paths: Iterable[Path], folder: Path) -> Path | None:
    """None also where two folders are equally near: a guess could pair a transcript with the wrong speech."""

    def distance(path: Path) -> tuple[int, bool]:
        return -sum(map(path.is_relative_to, (folder, *folder.parents))), path.parent != folder

    distances = {path: distance(path) for path in paths if path.is_file()}
    least = min(distances.values(), default=None)
    nearest = sorted(path for path in distances if distances[path] == least)
    if len({path.parent for path in nearest}) != 1:
        return None
    return min(nearest, key=is_lossy)


def _by_stem(paths: Iterable[Path]) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in paths:
        if path.suffix.lower() in AUDIO_SUFFIXES:
            found[_folded(path.stem)].append(path)
    return found


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()  # macOS stores names decomposed
