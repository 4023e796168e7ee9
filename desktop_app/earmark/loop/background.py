"""What a project knows of its language besides its transcripts: imported texts, and a model to start from."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.corpus.project import Project
from earmark.formats.prose import sentences_in
from earmark.formats.text_file import read_text

if TYPE_CHECKING:
    from earmark.language.ngram import NGram

# Kinds of original
TEXT = "txt"
ARPA = "arpa"
SEED = "earmark"


@dataclass(frozen=True)
class Background:
    sentences: list[str]  # as written
    word_models: list["NGram"]


def background_of(project: Project) -> Background:
    from earmark.formats.arpa import read_arpa  # imports numba

    return Background(
        [line for one in project.originals.of(None, TEXT) for line in sentences_in(read_text(one.copy))],
        [read_arpa(read_text(one.copy), str(one.source)) for one in project.originals.of(None, ARPA)],
    )


def background_names(project: Project) -> list[str]:
    """They change whenever the background does."""
    return [one.copy.name for kind in (TEXT, ARPA, SEED) for one in project.originals.of(None, kind)]


def seed_of(project: Project) -> Path | None:
    return next((one.copy for one in reversed(project.originals.of(None, SEED))), None)
