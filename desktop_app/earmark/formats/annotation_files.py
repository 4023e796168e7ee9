"""Reading an annotation file of any kind."""

from pathlib import Path

from earmark.errors import EarmarkError
from earmark.formats.annotations import MAX_TIERS, Document
from earmark.formats.eaf import read_eaf
from earmark.formats.subtitles import read_subtitles
from earmark.formats.textgrid import read_textgrid

_READERS = {".eaf": read_eaf, ".textgrid": read_textgrid, ".srt": read_subtitles, ".vtt": read_subtitles}
ANNOTATION_SUFFIXES = frozenset(_READERS)


def is_annotation_file(path: Path) -> bool:
    """Archives often store ELAN files as .xml."""
    if path.suffix.lower() != ".xml":
        return path.suffix.lower() in ANNOTATION_SUFFIXES
    try:
        with path.open("rb") as file:
            return b"<ANNOTATION_DOCUMENT" in file.read(8192).replace(b"\0", b"")
    except OSError:
        return False


def read_document(path: Path) -> Document:
    document = _READERS.get(path.suffix.lower(), read_eaf)(path)
    if len(document.tiers) > MAX_TIERS:
        raise EarmarkError(f"{path} has {len(document.tiers):,} tiers; the limit is {MAX_TIERS:,}.")
    return document
