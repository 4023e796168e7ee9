"""Plain text: a transcript beside its audio, or prose, word lists and ARPA files to learn spelling from."""

import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from earmark.audio.spans import LONGEST_SECONDS
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, Kind, Recording, span_id
from earmark.errors import EarmarkError
from earmark.formats.prose import sentences_in
from earmark.formats.text_file import read_text
from earmark.loop.background import ARPA, TEXT
from earmark.loop.importing.intake import FILES_PER_COMMIT, Intake
from earmark.loop.importing.merging import Arrival, merge
from earmark.loop.importing.merging_spans import same_span
from earmark.loop.importing.survey import ARPA_SUFFIXES
from earmark.progress import Job, Progress
from earmark.wording import counted

_MOST_CHARACTERS = 50_000_000  # ten Bibles
# A start and an end on one line, as in Audacity's labels, HTK's and ELAN's tab-delimited text.
_TIMES = re.compile(r"(?:^|\t) *\d[\d:.,]*\s+(?:\d+[:.,][\d:.,]+|\d{5,})\s")


def import_sidecars(intake: Intake, sidecars: Mapping[Path, Path]) -> Job[None]:
    pairs = iter(sidecars.items())
    for at in range(0, len(sidecars), FILES_PER_COMMIT):
        yield Progress("Reading the transcripts", at, len(sidecars))
        arrivals = {}
        for path, audio in islice(pairs, FILES_PER_COMMIT):
            with intake.one_file():
                arrivals[path] = _sidecar(intake, path, audio)
        with intake.project.transaction():
            for path, arrival in arrivals.items():
                merge(intake, path, arrival)


def import_text(intake: Intake, path: Path) -> Job[None]:
    yield Progress(f"Reading {path.name}")
    text = read_text(path)
    if len(text) > _MOST_CHARACTERS:
        raise EarmarkError(f"{path} has over {_MOST_CHARACTERS:,} characters, the limit for a text.")
    if path.suffix.lower() in ARPA_SUFFIXES or text.lstrip().startswith("\\data\\"):
        from earmark.formats.arpa import read_arpa  # imports numba

        kind, size = ARPA, len(read_arpa(text, str(path)).vocabulary)
    else:
        kind, size = TEXT, sum(len(sentence.split()) for sentence in sentences_in(text))
    if not size:
        raise EarmarkError(f"{path} holds no words.")
    originals = intake.project.originals
    if originals.keep(path, text.encode(), kind, None, {}):
        intake.report.notes.append(
            f"The model will learn spelling from {counted(size, 'word')} in {path.name}."
        )
    for earlier in [one for one in originals.of(None, kind) if one.source == path][:-1]:
        originals.forget(earlier)


def _sidecar(intake: Intake, path: Path, audio: Path) -> list[Arrival]:
    lines = [line for line in read_text(path).splitlines() if line.strip()]
    if 2 * sum(bool(_TIMES.search(line)) for line in lines) > len(lines):
        raise EarmarkError(
            f"{path} holds times, so it is not a plain transcript; "
            "save it as a TextGrid, or as a table with the columns audio, start, end and text."
        )
    text = " ".join(" ".join(lines).split())
    recording = intake.recording(audio)
    if not recording or not text:
        return []
    if recording.duration > LONGEST_SECONDS:
        raise EarmarkError(
            f"{path} gives no times, and {audio.name} is too long to be one utterance;"
            " to learn spelling from the text, import it by itself."
        )
    channels, end = intake.channels(recording), round(recording.duration, 3)
    channel = channels[0] if len(channels) == 1 else None
    name = span_id(Kind.UTTERANCE, recording.id, channel, 0, end)
    item = Item(name, recording.id, 0.0, end, channel, source={"file": path.name})
    if _has_parts(intake.project, recording, item):
        raise EarmarkError(
            f"{path} was left out: it gives no times, and {audio.name} has utterances already."
        )
    return [Arrival(item, recording, {TRANSCRIPT: text})]


def _has_parts(project: Project, recording: Recording, whole: Item) -> bool:
    """Whether people have marked or transcribed stretches that one transcript of it all would repeat."""
    live = project.items.of_recording(recording.id)
    if any(
        same_span(whole, item) for item in (*live, *project.items.retired_of(recording.id)) if item.source
    ):
        return False
    parts = [item for item in live if item.kind == Kind.UTTERANCE and not same_span(whole, item)]
    return any(item.source or item.parents or project.answers.any_work(item.id) for item in parts)
