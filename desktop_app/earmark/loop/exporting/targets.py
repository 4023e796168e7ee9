"""An export to one file destroys what was there only if Earmark wrote that and nobody changed it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from earmark.atomic import copy_whole
from earmark.audio.reading import AUDIO_SUFFIXES, fingerprint
from earmark.corpus.project import Project
from earmark.errors import EarmarkError
from earmark.formats.annotation_files import ANNOTATION_SUFFIXES
from earmark.formats.table import REPORTED_COLUMNS, SOUND_SET, TABLE_SUFFIXES, read_table


@contextmanager
def replacing(project: Project, target: Path) -> Iterator[Path | None]:
    """Yields the copy that was kept of an earlier file, if one had to be."""
    record = f"written:{target}"
    kept = None
    if target.is_file() and target.stat().st_size and fingerprint(target) != project.settings().get(record):
        if _is_source(target):
            raise EarmarkError(f"{target} holds work that Earmark did not write; choose another name.")
        names = (target.with_stem(f"{target.stem} (replaced {number})") for number in count(1))
        kept = next(name for name in names if not name.exists())
        copy_whole(target, kept)
    try:
        yield kept
    except BaseException:
        if kept and fingerprint(kept) == fingerprint(target):  # it may have been replaced already
            kept.unlink()
        raise
    project.set(**{record: fingerprint(target)})


def _is_source(path: Path) -> bool:
    if path.suffix.lower() in TABLE_SUFFIXES:
        with suppress(EarmarkError):
            return any(
                row.extra.keys().isdisjoint([REPORTED_COLUMNS[0], SOUND_SET]) for row in read_table(path)
            )
    return path.suffix.lower() in {*AUDIO_SUFFIXES, *ANNOTATION_SUFFIXES}
