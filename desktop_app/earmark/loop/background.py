"""What a project knows of its language besides its transcripts: imported texts, and a model to start from."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.formats.prose import sentences_in
from earmark.formats.text_file import read_text
from earmark.loop.settings import settings_of

if TYPE_CHECKING:
    from earmark.language.ngram import NGram

# Kinds of original
TEXT = "txt"
ARPA = "arpa"
SEED = "earmark"

_RUN = 4  # so many words in a row, or a whole shorter transcript of two or more, are no coincidence


@dataclass(frozen=True)
class Background:
    sentences: list[str]  # as written
    word_models: list["NGram"]


def background_of(project: Project, withheld: Iterable[str] = ()) -> Background:
    """The wording of the `withheld` transcripts is cut out: people import texts that hold their own."""
    from earmark.formats.arpa import read_arpa  # imports numba

    lines = [line for one in project.originals.of(None, TEXT) for line in sentences_in(read_text(one.copy))]
    return Background(
        _without(lines, withheld, settings_of(project).orthography) if lines else [],
        [read_arpa(read_text(one.copy), str(one.source)) for one in project.originals.of(None, ARPA)],
    )


def _without(lines: list[str], withheld: Iterable[str], orthography: Orthography) -> list[str]:
    """By runs of words, since an utterance may be part of a sentence, or straddle two."""
    texts = [tuple(orthography.clean(text).casefold().split()) for text in withheld]
    runs = {text[at : at + _RUN] for text in texts for at in range(max(1, len(text) - _RUN + 1))}
    lengths = {len(run) for run in runs if len(run) > 1}
    kept = []
    for line in lines:
        words = orthography.clean(line).split()
        folded = tuple(word.casefold() for word in words)
        cut = {
            place
            for length in lengths
            for at in range(len(words) - length + 1)
            if folded[at : at + length] in runs
            for place in range(at, at + length)
        }
        parts = groupby(range(len(words)), key=cut.__contains__)
        kept += [" ".join(words[at] for at in part) for gone, part in parts if not gone] if cut else [line]
    return kept


def background_names(project: Project) -> list[str]:
    """They change whenever the background does."""
    return [one.copy.name for kind in (TEXT, ARPA, SEED) for one in project.originals.of(None, kind)]


def seed_of(project: Project) -> Path | None:
    return next((one.copy for one in reversed(project.originals.of(None, SEED))), None)
