"""Utterances as rows of terms: words, pairs of words, runs of letters and, if wanted, the mean of the sound.

An entry is the chance that the utterance holds the term, so a transcript gives ones and a confusion network
gives posteriors. A term goes by a hash of its spelling. Runs of letters carry scripts that have no spaces.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TypeAlias
from zlib import crc32

import numpy as np
from scipy import sparse

Slots = Sequence[Sequence[tuple[str, float]]]  # competing words with their posteriors; "" is no word
Units = Callable[[str], list[str]]  # a word's letters
Matrix: TypeAlias = sparse.csr_array

WORDS, PAIRS, LETTERS, SOUND = range(4)
_SHARES = np.array([0.2, 0.15, 0.65, 0.5])  # of each kind in a row's squared length
_RARITY = 0.5  # the power of the inverse document frequency
_LONGEST_RUN = 5
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LEAST_CHANCE = 0.02
_FEW_UTTERANCES = 200  # among more, a pair or a run that occurs once is not worth a column
_LOUDEST = 2.0  # standard deviations from the mean at which a sound's term is certain


@dataclass(frozen=True, slots=True)
class Utterance:
    text: str | Slots = ""
    sound: np.ndarray | None = None  # (width,)


@dataclass(frozen=True)
class Vocabulary:
    codes: np.ndarray  # uint64 (text terms,), sorted within each kind
    kinds: np.ndarray  # uint8 (terms,), sorted
    rarity: np.ndarray  # float32 (terms,)
    sound_mean: np.ndarray  # float32 (width,); empty if sound is not used
    sound_spread: np.ndarray

    def presence(self, utterances: Sequence[Utterance], units: Units) -> Matrix:
        """(utterances, terms), from 0 to 1."""
        blocks = []
        for kind, (table, codes) in enumerate(_tables(utterances, units)):
            known = self.codes[self.columns(kind, kind)]
            _, here, there = np.intersect1d(codes, known, assume_unique=True, return_indices=True)
            part = table[:, here]
            blocks.append(
                Matrix((part.data, there[part.indices], part.indptr), (len(utterances), len(known)))
            )
        return _joined([*blocks, _sound_terms(utterances, self.sound_mean, self.sound_spread)])

    def weighted(self, presence: Matrix) -> Matrix:
        """Rare terms count more, and each kind of term has a fixed length in every row."""
        values = presence.data * self.rarity[presence.indices]
        rows = np.repeat(np.arange(presence.shape[0]) * len(_SHARES), np.diff(presence.indptr))
        kinds = self.kinds[presence.indices]
        groups = rows + kinds
        values *= np.sqrt(_SHARES[kinds] / np.bincount(groups, values**2)[groups])
        return Matrix((values, presence.indices, presence.indptr), presence.shape)

    def columns(self, first: int, last: int) -> slice:
        """Those of the kinds from `first` to `last`."""
        return slice(*np.searchsorted(self.kinds, (first, last + 1)).tolist())


def gather(utterances: Sequence[Utterance], units: Units, most: int) -> tuple[Vocabulary, Matrix]:
    """The `most` commonest terms of the text, and the utterances' presence matrix."""
    tables = list(_tables(utterances, units))
    counts = [table.sum(axis=0) for table, _ in tables]
    least = 1.0 if len(utterances) > _FEW_UTTERANCES else 0.0
    worth = np.concatenate([counts[WORDS] * (1 + least), counts[PAIRS], counts[LETTERS]])
    kept = np.zeros(len(worth), bool)
    kept[np.argsort(-worth, kind="stable")[:most]] = True
    wanted = np.split(kept & (worth > least), np.cumsum([len(count) for count in counts])[:-1])
    heard = [one.sound for one in utterances if one.sound is not None]
    sounds = np.array(heard or [np.zeros(0)], np.float32)
    mean, spread = sounds.mean(axis=0), sounds.std(axis=0) + 1e-6
    blocks = [table[:, own] for (table, _), own in zip(tables, wanted, strict=True)]
    blocks.append(_sound_terms(utterances, mean, spread))
    presence = _joined(blocks)
    rarity = (1 + np.log((1 + len(utterances)) / (1 + presence.sum(axis=0)))) ** _RARITY
    return Vocabulary(
        np.concatenate([codes[own] for (_, codes), own in zip(tables, wanted, strict=True)]),
        np.repeat(np.arange(len(blocks), dtype=np.uint8), [block.shape[1] for block in blocks]),
        rarity.astype(np.float32),
        mean,
        spread,
    ), presence


def _tables(utterances: Sequence[Utterance], units: Units) -> Iterator[tuple[Matrix, np.ndarray]]:
    """For words, pairs and runs in turn: (utterances, the terms met), and those terms' sorted codes."""
    said = [_said(one.text) for one in utterances]
    words, spellings = _counted([own for own, _ in said])
    for table, terms in (words, spellings), _counted([own for _, own in said]):
        yield _coded(table, np.arange(len(terms)), _codes(terms))
    yield _coded(words, *_runs(spellings, units))


def _said(text: str | Slots) -> tuple[dict[str, float], dict[str, float]]:
    """The expected counts of words and of pairs. The utterance's two ends pair with the empty word."""
    if isinstance(text, str):
        spoken = text.split()
        neighbours = pairwise(["", *spoken, ""]) if spoken else ()
        return dict.fromkeys(spoken, 1.0), dict.fromkeys(map(" ".join, neighbours), 1.0)
    words: dict[str, float] = {}
    pairs: dict[str, float] = {}
    last = {"": 1.0}  # the chance that each word is the latest one spoken

    def follow(word: str, chance: float) -> None:
        for before, lately in last.items():
            if (before or word) and lately * chance >= _LEAST_CHANCE:
                pairs[f"{before} {word}"] = pairs.get(f"{before} {word}", 0.0) + lately * chance

    for slot in text:
        silent = sum(chance for word, chance in slot if not word)
        now = {word: silent * chance for word, chance in last.items() if silent * chance >= _LEAST_CHANCE}
        for word, chance in slot:
            if word and chance >= _LEAST_CHANCE:
                follow(word, chance)
                words[word] = words.get(word, 0.0) + chance
                now[word] = now.get(word, 0.0) + chance
        last = now
    follow("", 1.0)
    return words, pairs


def _counted(rows: Sequence[dict[str, float]]) -> tuple[Matrix, list[str]]:
    place = {term: at for at, term in enumerate(dict.fromkeys(chain.from_iterable(rows)))}
    values = np.fromiter(chain.from_iterable(row.values() for row in rows), np.float32)
    columns = np.fromiter(map(place.__getitem__, chain.from_iterable(rows)), np.int32)
    return Matrix((values, columns, np.cumsum([0, *map(len, rows)])), (len(rows), len(place))), list(place)


def _codes(terms: Iterable[str]) -> np.ndarray:
    return np.fromiter((crc32(term.encode(errors="replace")) for term in terms), np.uint64)


def _runs(words: Sequence[str], units: Units) -> tuple[np.ndarray, np.ndarray]:
    """Each run's word and code. A word's two edges count as letters."""
    spelled = [[" ", *units(word), " "] for word in words]
    letters = _codes(chain.from_iterable(spelled))
    word = np.repeat(np.arange(len(words), dtype=np.int32), np.array([*map(len, spelled)], int))
    # Alone, an alphabet's letter says nothing, but a character of Chinese is a morpheme.
    alone = np.fromiter((unit >= "\u2e80" for unit in chain.from_iterable(spelled)), bool)
    owners, codes, runs = [word[alone]], [letters[alone]], letters
    for more in range(1, _LONGEST_RUN):
        runs = runs[:-1] * _MIXER + letters[more:]
        inside = word[: len(runs)] == word[more:]
        owners.append(word[more:][inside])
        codes.append(runs[inside])
    return np.concatenate(owners), np.concatenate(codes)


def _coded(table: Matrix, owners: np.ndarray, codes: np.ndarray) -> tuple[Matrix, np.ndarray]:
    """Give each code the values of the columns that own it."""
    distinct, places = np.unique(codes, return_inverse=True)
    holds = Matrix((np.ones(len(codes), np.float32), (owners, places)), (table.shape[1], len(distinct)))
    holds.data[:] = 1
    coded = table @ holds
    np.minimum(coded.data, 1, out=coded.data)
    return coded, distinct


def _sound_terms(utterances: Sequence[Utterance], mean: np.ndarray, spread: np.ndarray) -> Matrix:
    """Two terms for each channel, above its mean and below it, so that every learner can count them."""
    if not len(mean):
        return Matrix((len(utterances), 0), dtype=np.float32)
    heard = np.array([mean if one.sound is None else one.sound for one in utterances], np.float32)
    away = (heard.reshape(-1, len(mean)) - mean) / (_LOUDEST * spread)
    return Matrix(np.hstack([away, -away]).clip(0, 1))


def _joined(blocks: Sequence[Matrix]) -> Matrix:
    joined = sparse.hstack(blocks, format="csr", dtype=np.float32)
    # scikit-learn takes only 32-bit indices.
    return Matrix(
        (joined.data, joined.indices.astype(np.int32), joined.indptr.astype(np.int32)), joined.shape
    )
