"""What a model learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark.language.ngram import NGram
from earmark.lattice.network import Word
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.model import Model


@dataclass(frozen=True)
class Transcribed:
    id: str
    text: str  # as typed
    features: Features | None  # None where there is no audio: then only the language model learns from it
    topic: str = ""
    copies: tuple[Features, ...] = ()  # of the audio at other speeds


@dataclass(frozen=True)
class Drafted:
    id: str
    words: Sequence[Word]
    features: Features
    readings: Sequence[str] = ()  # paths drawn from its lattice, for the weighting of that name


@dataclass(frozen=True)
class Material:
    transcribed: Sequence[Transcribed]  # oldest first
    drafted: Sequence[Drafted] = ()
    nonspeech: Sequence[Features] = ()
    texts: Sequence[str] = ()  # prose and word lists, as written
    word_models: Sequence[NGram] = ()
    seed: Model | None = None  # a colleague's model to start from
