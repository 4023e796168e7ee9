"""Plain text: a transcript beside its audio, or prose, word lists and ARPA files to learn spelling from."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from earmark.audio.spans import LONGEST_SECONDS
from earmark.corpus.records import TRANSCRIPT, Item, Kind, span_id
from earmark.errors import EarmarkError
from earmark.formats.prose import sentences_in
from earmark.formats.text_file import read_text
from earmark.loop.background import ARPA, TEXT
from earmark.loop.importing.intake import FILES_PER_COMMIT, Intake
from earmark.loop.importing.merging import Arrival, merge
from earmark.loop.importing.survey import ARPA_SUFFIXES
from earmark.progress import Job, Progress
from earmark.wording import counted

_MOST_CHARACTERS = 50_000_000  # ten Bibles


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
    text = " ".join(read_text(path).split())
    recording = intake.recording(audio)
    if not recording or not text:
        return []
    if recording.duration > LONGEST_SECONDS:
        raise EarmarkError(
            f"{path} gives no times, and {audio.name} is too long to be one utterance;"
            " to learn spelling from the text, give it another name and import it by itself."
        )
    channels, end = intake.channels(recording), round(recording.duration, 3)
    channel = channels[0] if len(channels) == 1 else None
    name = span_id(Kind.UTTERANCE, recording.id, channel, 0, end)
    item = Item(name, recording.id, 0.0, end, channel, source={"file": path.name})
    return [Arrival(item, recording, {TRANSCRIPT: text})]
