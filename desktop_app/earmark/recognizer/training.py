"""From transcripts and features to a model."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark.corpus.orthography import Orthography
from earmark.errors import EarmarkError
from earmark.language.training import train_ngram
from earmark.progress import Job, Progress
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.decoder import DecoderSettings
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.head_training import Example, fits, train_head
from earmark.recognizer.model import Model

LETTER_ORDER = 8


@dataclass(frozen=True)
class Transcribed:
    name: str  # how a message refers to it
    text: str  # as typed
    features: Features | None  # None where there is no audio: then only the language model learns from it


def train_model(
    data: Sequence[Transcribed],
    encoder: str,
    orthography: Orthography,
    seed: int,
    effort: float,
    previous: Model | None,
) -> Job[tuple[Model, list[str]]]:
    """The model, and a sentence for each transcript that it could not learn from."""
    spelled = [[orthography.units(part) for part in orthography.stretches(one.text)] for one in data]
    sentences = [part for parts in spelled for part in parts if part]
    alphabet = Alphabet.of(sentences)
    examples, problems = [], []
    for one, (first, *after_gaps) in zip(data, spelled, strict=True):
        # With a gap, some of the speech is not in the transcript, and would be learned as silence.
        if one.features is None or after_gaps:
            continue
        labels = alphabet.encode(first)
        if fits(one.features.frames, labels):
            examples.append(Example(one.features, labels))
        else:
            problems.append(f"{one.name} is too short for its transcript, so the model leaves it out.")
    if not any(len(example.labels) for example in examples):
        cause = problems[0] if problems else "The transcripts hold only bracketed notes and punctuation."
        raise EarmarkError(f"There is nothing to learn from yet. {cause}")
    start = (previous.head, previous.alphabet.units) if previous and previous.encoder == encoder else None
    head = yield from train_head(examples, alphabet.units, seed, start, effort)
    yield Progress("Learning the spelling")
    letters = train_ngram(sentences, LETTER_ORDER, vocabulary=alphabet.units[1:])
    spoken = [example for example in examples if len(example.labels)]
    seconds = sum(example.features.frames for example in spoken) * encoder_spec(encoder).frame_seconds
    facts = {"utterances": len(spoken), "minutes": round(seconds / 60, 1)}
    return Model(encoder, orthography, alphabet, head, letters, DecoderSettings(), facts=facts), problems
