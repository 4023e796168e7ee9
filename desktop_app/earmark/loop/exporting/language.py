"""The transcripts' words for other speech tools: an n-gram, a lexicon, and a pronouncing dictionary."""

from collections.abc import Iterator
from pathlib import Path

from earmark.atomic import atomic_path
from earmark.corpus.project import Project
from earmark.errors import EarmarkError
from earmark.formats.table import write_table
from earmark.loop.exporting.contents import ExportReport, lines_of
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.exporting.targets import replacing
from earmark.loop.lexicon.words import pronouncer_of, weight_of
from earmark.loop.settings import settings_of
from earmark.phonetics.pronouncing import Pronunciation, lacking
from earmark.progress import Job, Progress
from earmark.wording import counted

_WORD_ORDER = 3
_LEAST_PROBABILITY = 0.01  # that the Montreal Forced Aligner takes
_ORIGINS = ("word", "phones", "origin", "swaps", "spelling", "probability")


def export_arpa(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    from earmark.formats.arpa import write_arpa  # imports numba
    from earmark.language.training import train_ngram

    yield Progress("Counting the words")
    model = train_ngram(_sentences(project), _WORD_ORDER)
    with atomic_path(target) as partial:
        partial.write_bytes(write_arpa(model).encode())
    return ExportReport(f"a trigram model of {counted(len(model.vocabulary), 'word')}", target)


def export_lexicon(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    """A word, a tab, and its letters between spaces, as Kaldi and the Montreal Forced Aligner read it."""
    yield Progress("Listing the words")
    spell = settings_of(project).orthography.units
    words = sorted({word for sentence in _sentences(project) for word in sentence})
    with atomic_path(target) as partial:
        partial.write_bytes("".join(f"{word}\t{' '.join(spell(word))}\n" for word in words).encode())
    return ExportReport(counted(len(words), "word"), target)


def export_mfa(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    """A word, a probability and its phones, between tabs. Only a dictionary form has probability 1.

    The format has no comments, so a table beside it says of each line whether it was generated.
    """
    pronouncer = pronouncer_of(settings_of(project))
    every = sorted({word for sentence in _sentences(project) for word in sentence})
    words = [word for word in every if not pronouncer.missing(word)]
    lack = lacking(letter for word in every for letter in pronouncer.missing(word))
    if not words:
        raise lack
    rows: list[tuple[str, ...]] = []
    for at, word in enumerate(words):
        yield Progress("Generating the variants", at, len(words))
        rows += _entries(word, pronouncer.pronunciations(word))
    table = target.with_name(f"{target.name}.tsv")
    with replacing(project, table), atomic_path(target) as partial:
        partial.write_bytes("".join(f"{row[0]}\t{row[-1]}\t{row[1]}\n" for row in rows).encode())
        write_table(table, _ORIGINS, rows)
    generated = sum(row[2] == "generated" for row in rows)
    notes = [f"Every line with a probability below 1 is generated, not attested; {table.name} marks them."]
    if left_out := len(every) - len(words):
        notes.append(f"Left out {counted(left_out, 'word')}. {lack}")
    what = f"{counted(len(rows) - generated, 'word')} and {counted(generated, 'generated variant')}"
    return ExportReport(what, target, notes)


def _entries(word: str, pronunciations: list[Pronunciation]) -> Iterator[tuple[str, ...]]:
    for each in pronunciations:
        origin = "generated" if each.generated else "dictionary form"
        probability = f"{max(_LEAST_PROBABILITY, weight_of(each.cost)):.2f}"
        yield word, " ".join(each.phones), origin, f"{each.cost:g}", each.spelling or "", probability


def _sentences(project: Project) -> list[list[str]]:
    orthography = settings_of(project).orthography
    sentences = [
        part.split() for line in lines_of(project) for part in orthography.stretches(line.text) if part
    ]
    if not sentences:
        raise EarmarkError(f"{project.folder} has no transcripts that may be exported.")
    return sentences
