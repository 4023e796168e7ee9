"""Writing a file so that a crash or a full disk leaves the old one whole."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from earmark.errors import UnwritableError

_PARTIAL = f".{'[0-9a-f]' * 12}.partial"
_ABANDONED_SECONDS = 3600  # no writer pauses this long, on this computer or another


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a path to write to; it takes `target`'s place only if the block ends normally."""
    try:
        with scratch_path(target.parent) as partial:
            yield partial
            with partial.open("r+b") as written:
                os.fsync(written.fileno())
            partial.replace(target)
    except OSError as error:
        raise UnwritableError(f"{target} could not be written: {error.strerror or error}.") from error


def copy_whole(source: Path, target: Path) -> None:
    with atomic_path(target) as partial:
        shutil.copyfile(source, partial)


@contextmanager
def scratch_path(folder: Path) -> Iterator[Path]:
    """Yield a free name for a file or folder, which goes at the end or, after a crash, in a later sweep."""
    folder.mkdir(parents=True, exist_ok=True)
    _sweep_once(folder, int(time.time() // _ABANDONED_SECONDS))
    path = folder / f".{secrets.token_hex(6)}.partial"
    try:
        yield path
    finally:
        _remove(path)


def sweep(folder: Path) -> None:
    """Remove what killed writers left."""
    with suppress(OSError):
        for path in folder.glob(_PARTIAL):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                _remove(path)


@lru_cache(64)
def _sweep_once(folder: Path, _hour: int) -> None:
    """An export may write a great many files to one folder."""
    sweep(folder)


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
