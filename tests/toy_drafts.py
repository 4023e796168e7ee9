"""A model with no heads, and frames written by hand, for decoding again without training."""

import numpy as np

from earmark.corpus.orthography import Orthography
from earmark.language.lexicon import Lexicon
from earmark.language.training import train_ngram
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.decoder import DecoderSettings
from earmark.recognizer.model import Model, Wording

SENTENCES = ["wa obia itsó", "wa obya atsó", "ma obia itsó"] * 3
ALPHABET = Alphabet.of(SENTENCES)
MODEL = Model(
    "log-mel",
    Orthography(),
    ALPHABET,
    (),
    Wording(train_ngram(SENTENCES, 5), Lexicon()),
    settings=DecoderSettings(letter_bonus=0.3, new_word_penalty=0),
)


def heard(*sounds):
    """Each sound is certain letters, or a tuple of equally likely ones. Each frame's best scores 0."""
    rows = [row for sound in sounds for row in ([sound] if isinstance(sound, tuple) else sound)]
    table = [
        [0 if unit in tuple(each) else -16 for unit in ALPHABET.units] for row in rows for each in (row, [""])
    ]
    return np.array(table, np.float32)


# The sound leaves two letters open, and the wording ties the second to the first.
FRAMES = heard("wa ob", ("i", "y"), "a ", ("i", "a"), "tsó")
