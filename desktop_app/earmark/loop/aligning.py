"""Where each letter of a transcript is heard, according to the project's recogniser."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from earmark.audio.reading import read
from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item
from earmark.errors import EarmarkError, explain
from earmark.formats.annotations import Annotation
from earmark.loop.background import seed_of
from earmark.loop.clips import clip_of
from earmark.loop.item_features import ItemFeatures, chunks
from earmark.loop.settings import settings_of
from earmark.loop.tasks import uses_lattices
from earmark.progress import Job, Progress, restated
from earmark.recognizer.encoder_catalog import encoder_spec

if TYPE_CHECKING:
    from earmark.recognizer.model import Model

# Among a transcript's symbols, beside its letters
EDGE = " "  # before and after each word
GAP = ""  # speech that was left untranscribed


@dataclass(frozen=True)
class Alignment:
    symbols: Sequence[str]
    spans: Mapping[int, tuple[float, float]]  # by a letter's place among the symbols, in the audio file

    def stretch(self, places: Sequence[int]) -> Annotation:
        text = "".join(self.symbols[at] for at in places)
        return Annotation(text, self.spans[places[0]][0], self.spans[places[-1]][1])

    def letters(self) -> list[Annotation]:
        return [self.stretch([at]) for at in self.spans]

    def words(self) -> list[Annotation]:
        return [self.stretch(word) for word in words_in(self.symbols)]


def symbols_of(orthography: Orthography, text: str) -> list[str]:
    """Without notes and punctuation."""
    symbols: list[str] = []
    for at, stretch in enumerate(orthography.stretches(text)):
        symbols += [GAP] * bool(at) + ([EDGE, *orthography.units(stretch), EDGE] if stretch else [])
    return symbols


def words_in(symbols: Sequence[str]) -> Iterator[list[int]]:
    """The places of each word's letters."""
    runs = groupby(range(len(symbols)), key=lambda at: symbols[at] not in (EDGE, GAP))
    return (list(places) for letters, places in runs if letters)


def aligning_model(project: Project) -> "Model":
    from earmark.recognizer.model_file import read_model  # imports numba

    if uses_lattices(project):
        raise EarmarkError(f"{project.folder} runs on imported lattices, so it has no model to align with.")
    record = project.models.current(TRANSCRIPT)
    path = project.models.path(record.id) if record else seed_of(project)
    if not path:
        raise EarmarkError(f"{project.folder} has no model to align with yet: transcribe a batch, and train.")
    return read_model(path)


def align(
    project: Project, model: "Model", transcripts: Sequence[tuple[Item, str]], problems: list[str]
) -> Job[dict[str, Alignment]]:
    """By item. One that cannot be aligned is left out, with a sentence in `problems`."""
    from earmark.recognizer.alignment import letter_spans  # imports numba
    from earmark.recognizer.recognition import Recognizer

    orthography, spec = settings_of(project).orthography, encoder_spec(model.encoder)
    source, recognizer = ItemFeatures(project, spec, problems), Recognizer(model)
    spelled = {item.id: symbols_of(orthography, text) for item, text in transcripts}
    items = [item for item, _ in transcripts if any(words_in(spelled[item.id]))]
    found, done = {}, 0
    for chunk in chunks(items):
        features = yield from restated(source.load(chunk), Progress("Aligning", done, len(items)))
        done += len(chunk)
        usable = [item for item in chunk if item.id in features]
        heard = recognizer.log_probs([features[item.id] for item in usable]) if usable else []
        for item, log_probs in zip(usable, heard, strict=True):
            try:
                wave = read(clip_of(project, item))
            except (EarmarkError, OSError) as error:
                problems.append(explain(error))
                continue
            symbols = spelled[item.id]
            spans = letter_spans(model, symbols, log_probs, spec.frame_seconds, wave)
            if spans is None:
                problems.append(f"{source.describe(item)} is too short for its transcript to be aligned.")
                continue
            timed = {at: (round(item.start + a, 3), round(item.start + b, 3)) for at, (a, b) in spans.items()}
            found[item.id] = Alignment(symbols, timed)
    return found
