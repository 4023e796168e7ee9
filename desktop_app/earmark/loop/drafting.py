"""Drafting and scoring files with an exported model."""

from collections.abc import Sequence
from pathlib import Path

from earmark.audio.reading import AUDIO_SUFFIXES, Clip, probe
from earmark.audio.spans import checked_span
from earmark.corpus.scoring import error_rates
from earmark.errors import EarmarkError
from earmark.formats.table import TABLE_SUFFIXES, Row, read_table
from earmark.loop.importing.survey import files_under
from earmark.loop.importing.tables import channel_of
from earmark.progress import Job
from earmark.recognizer.transcriber import Transcriber, utterances_of


def clips_in(paths: Sequence[Path]) -> Job[tuple[list[Clip], list[str]]]:
    """A clip for each table row, short file, or utterance of a long file; and what a folder had to leave out.

    A fault in a table stops everything, because callers pair the results with its rows.
    """
    clips: list[Clip] = []
    problems: list[str] = []
    for path in map(Path.resolve, paths):
        if path.is_dir():
            for audio in files_under(path, problems):
                try:
                    if audio.suffix.lower() in AUDIO_SUFFIXES:
                        clips += yield from _utterances(audio)
                except EarmarkError as error:
                    problems.append(str(error))
        elif path.suffix.lower() in TABLE_SUFFIXES:
            clips += [_clip(path, row) for row in read_table(path)]
        else:
            clips += yield from _utterances(path)
    if not clips and any(path.is_dir() for path in paths):
        raise EarmarkError(problems[0] if problems else f"{paths[0]} holds no speech.")
    return clips, problems


def evaluate(transcriber: Transcriber, table: Path) -> Job[tuple[float, float]]:
    """CER and WER over the rows that have text."""
    rows = [row for row in read_table(table.resolve()) if row.text]
    if not rows:
        raise EarmarkError(f"{table} has no text to score against.")
    drafts = yield from transcriber.transcribe_clips([_clip(table, row) for row in rows])
    pairs = [(row.text or "", draft.text) for row, draft in zip(rows, drafts, strict=True)]
    return error_rates(pairs, transcriber.model.orthography)


def _utterances(audio: Path) -> Job[list[Clip]]:
    return utterances_of(Clip(audio, *checked_span(audio, probe(audio).duration, None, None)))


def _clip(table: Path, row: Row) -> Clip:
    try:
        if not row.audio:
            raise EarmarkError("it names no audio.")
        info = probe(row.audio)
        span = checked_span(row.audio, info.duration, row.start, row.end)
    except EarmarkError as error:
        raise EarmarkError(f"{table}, line {row.line}: {error}") from error
    return Clip(row.audio, *span, channel_of(row, info.channels))
