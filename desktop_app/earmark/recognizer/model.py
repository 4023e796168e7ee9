"""Everything that turns an encoder's features into words.

A model has two heads, and every item belongs to the half of one of them. A head never learns from the
untranscribed items of its own half, so it can draft them without the false confidence that comes of having
learned its own drafts. For audio that neither has heard, the two work together. Neither learns from a fold
of the transcripts, on which the model is tuned.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from earmark.corpus.orthography import Orthography
from earmark.corpus.records import draw
from earmark.language.lexicon import Lexicon
from earmark.language.ngram import NGram
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.calibration import Calibration
from earmark.recognizer.decoder import DecoderSettings

HALVES = (0, 1)
MINUTES = "transcribed minutes"  # in `Model.facts`


def half_of(item: str) -> int:
    return int(draw("half", item) >= 0.5)


@dataclass(frozen=True)
class Wording:
    letters: NGram
    lexicon: Lexicon


@dataclass(frozen=True)
class Model:
    encoder: str
    orthography: Orthography
    alphabet: Alphabet
    heads: tuple[dict[str, np.ndarray], ...]
    wording: Wording  # from all that there is
    half_wordings: tuple[Wording, ...] = ()  # each from what its head may learn; only a project needs them
    settings: DecoderSettings = field(default_factory=DecoderSettings)
    calibration: Calibration = field(default_factory=Calibration)
    taught: frozenset[str] = frozenset()  # ids of the transcripts that it, or a model it grew from, learned
    drafted: frozenset[str] = frozenset()  # and of the items whose drafts they learned
    facts: Mapping[str, Any] = field(default_factory=dict)  # what it learned from, for the model card

    @property
    def minutes(self) -> float:
        """Of transcribed audio that it has learned."""
        return float(self.facts.get(MINUTES, 0))

    def for_export(self) -> "Model":
        """Without what serves only its own project, and with a wider search.

        A project decodes its whole pool every round. Elsewhere the encoder takes nearly all the time.
        """
        wording = Wording(self.wording.letters, Lexicon(self.wording.lexicon.counts))
        settings = replace(self.settings, beam=96, beam_margin=13.0, units_per_frame=12, unit_margin=11.0)
        return replace(self, wording=wording, half_wordings=(), settings=settings)
