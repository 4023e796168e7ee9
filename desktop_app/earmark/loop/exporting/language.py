"""The transcripts' words for other speech tools: an n-gram, and a lexicon."""

from pathlib import Path

from earmark.atomic import atomic_path
from earmark.corpus.project import Project
from earmark.errors import EarmarkError
from earmark.loop.exporting.contents import ExportReport, lines_of
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.settings import settings_of
from earmark.progress import Job, Progress
from earmark.wording import counted

_WORD_ORDER = 3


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


def _sentences(project: Project) -> list[list[str]]:
    orthography = settings_of(project).orthography
    sentences = [
        part.split() for line in lines_of(project) for part in orthography.stretches(line.text) if part
    ]
    if not sentences:
        raise EarmarkError(f"{project.folder} has no transcripts that may be exported.")
    return sentences
