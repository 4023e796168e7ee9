"""The words in the transcripts, and which of them are variants of one another."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from rapidfuzz.distance.Levenshtein import distance
from rapidfuzz.process import extract

from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.loop.settings import Settings, settings_of
from earmark.phonetics.pronouncing import Pronouncer

MOST_VARIANTS = 1000  # for N_Q
NATS_PER_SWAP = 4.0  # the least that came within 0.2 points of the best accuracy on Mboshi's tuning words
_FURTHEST = 3  # characters in which a word may differ from a variant that is to find it
_CANDIDATES = 20  # words of like spelling to sift, for each one whose variants may be generated


@dataclass(frozen=True)
class Word:
    text: str
    count: int


@dataclass(frozen=True)
class Relative:
    cost: float
    text: str
    generated: bool  # it is a variant of the word that was asked about; otherwise that is a variant of it


def read_words(folder: Path) -> list[Word]:
    """The commonest first. Any thread may call it."""
    with Project(folder) as project:
        clean = settings_of(project).orthography.clean
        texts = [answer.value for answer in project.answers.current(TRANSCRIPT).values() if answer.given]
    counts = Counter(word for text in texts for word in clean(text).split())
    return [Word(text, counts[text]) for text in sorted(counts, key=lambda text: (-counts[text], text))]


def pronouncer_of(settings: Settings, most: int = MOST_VARIANTS) -> Pronouncer:
    """The same one for the same settings, since it remembers its words."""
    return _pronouncer(settings.orthography, settings.orthography.ipa, min(settings.variants, most))


@lru_cache(maxsize=4)
def _pronouncer(orthography: Orthography, ipa: object, most: int) -> Pronouncer:
    """`ipa` is part of the key, since orthographies compare equal whatever their values."""
    return Pronouncer(orthography, most)


def weight_of(cost: float) -> float:
    """A variant's prior probability, as a share of the dictionary form's."""
    return math.exp(-NATS_PER_SWAP * cost)


def possible_relatives(pronouncer: Pronouncer, word: str, known: Collection[str]) -> set[str]:
    """The few of `known` that `relatives` has any use for."""
    alike = extract(word, known, scorer=distance, score_cutoff=_FURTHEST, limit=None)
    variants = pronouncer.spellings(word) if pronouncer.makings(word) is not None else {}
    return {text for text, _, _ in alike} | (variants.keys() & known)


def relatives(pronouncer: Pronouncer, word: str, known: Collection[str], tries: int) -> list[Relative]:
    """The known words that are its variants, or that it is a variant of; the nearest first.

    The second kind takes generating each candidate's variants, so only the `tries` most alike are tried.
    """
    own = pronouncer.makings(word)
    if own is None:
        return []
    found = [Relative(cost, text, True) for text, cost in pronouncer.spellings(word).items() if text in known]
    alike = extract(word, list(known), scorer=distance, score_cutoff=_FURTHEST, limit=_CANDIDATES * tries)
    possible = [text for text, _, _ in alike if text != word and own <= (pronouncer.makings(text) or set())]
    for text in possible[:tries]:
        if cost := pronouncer.spellings(text).get(word):
            found.append(Relative(cost, text, False))
    nearest: dict[str, Relative] = {}
    for each in sorted(found, key=lambda each: (each.cost, each.generated, each.text)):
        nearest.setdefault(each.text, each)
    return list(nearest.values())
