"""Everything that turns an encoder's features into words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from earmark.corpus.orthography import Orthography
from earmark.language.ngram import NGram
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.decoder import DecoderSettings


@dataclass(frozen=True)
class Model:
    encoder: str
    orthography: Orthography
    alphabet: Alphabet
    head: dict[str, np.ndarray]
    letters: NGram
    settings: DecoderSettings
    taught: frozenset[str] = frozenset()  # ids of the transcripts that it, or a model it grew from, learned
    facts: Mapping[str, Any] = field(default_factory=dict)  # what it learned from, for the model card
