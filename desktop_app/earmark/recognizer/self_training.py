"""A head's examples from drafts: their confident stretches (Riccardi, Hakkani-Tür and Tur, 2003)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from earmark.lattice.network import Word
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.examples import Example
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.lessons import Drafted

_SHORTEST_FRAMES = 25
_USUAL_LETTERS, _LONGEST_WORD = 6, 25
_LEAST_OWN_SHARE = 0.3  # of the frames that a head sees; with less, it drifts after its own mistakes


def draft_examples(
    drafted: Sequence[Drafted],
    own_frames: float,
    alphabet: Alphabet,
    least_confidence: float,
    frame_seconds: float,
) -> list[Example]:
    """Weighted so that the transcribed frames keep their share."""
    examples = [
        example for one in drafted for example in _stretches(one, alphabet, least_confidence, frame_seconds)
    ]
    room = own_frames * (1 / _LEAST_OWN_SHARE - 1)
    weight = min(1.0, room / max(1, sum(example.features.frames for example in examples)))
    return [replace(example, weight=weight) for example in examples]


def _stretches(one: Drafted, alphabet: Alphabet, least: float, frame_seconds: float) -> Iterator[Example]:
    words, features = one.words, one.features
    values = features.values  # shelved ones are read anew at each use
    between = [((a.end or 0) + (b.start or 0)) / 2 for a, b in pairwise(words)]
    edges = [0, *(round(time / frame_seconds) for time in between), features.frames]
    for sure, run in groupby(range(len(words)), key=lambda at: _sureness(words[at]) >= least):
        places = list(run)
        start, end = edges[places[0]], edges[places[-1] + 1]
        if sure and end - start >= _SHORTEST_FRAMES:
            labels = alphabet.encode(alphabet.spell(" ".join(words[at].word for at in places)))
            yield Example(Features(values[start:end], features.scales), labels, drafted=True)


def _sureness(word: Word) -> float:
    """In a script without spaces a "word" is a whole phrase, which is seldom right to the letter."""
    return word.confidence ** (_USUAL_LETTERS / len(word.word) if len(word.word) > _LONGEST_WORD else 1)
