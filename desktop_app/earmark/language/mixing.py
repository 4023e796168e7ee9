"""Linear interpolation of n-gram models, merged into one back-off model that a decoder can step through.

Every n-gram that any of them lists gets the exact mixture. The rest back off, which is an approximation.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark.language.ngram import BEGIN, END, MARKS, NEVER, ROOT, UNKNOWN, NGram, Trie, levels, step

_TINY = 1e-12
_EM_STEPS = 30


def mix(models: Sequence[NGram], weights: Sequence[float]) -> NGram:
    if len(models) == 1:
        return models[0]
    vocabulary = tuple(sorted(set().union(*(model.vocabulary for model in models))))
    parent, token, suffix = _union(models, vocabulary)
    probability = np.zeros(len(parent))
    for model, weight in zip(models, np.divide(weights, sum(weights)), strict=True):
        theirs = np.concatenate([np.arange(MARKS), model.encode(vocabulary)])[token]
        # A model's chance of an unknown token is shared among all the tokens that it lacks.
        share = np.where(theirs == UNKNOWN, 1 / (1 + len(vocabulary) - len(model.vocabulary)), 1.0)
        probability += weight * share * np.exp(_entry_scores(model.trie, parent, theirs))
    left = 1 - np.bincount(parent[1:], probability[1:], len(parent))
    left_below = 1 - np.bincount(parent[1:], probability[suffix[1:]], len(parent))
    backoff = np.log(np.maximum(left, _TINY) / np.maximum(left_below, _TINY))
    backoff[ROOT] = 0
    log_prob = np.log(np.maximum(probability, np.exp(NEVER)))
    log_prob[1 + BEGIN] = NEVER
    return NGram.from_entries(vocabulary, parent, token, log_prob, backoff)


def fit_weights(models: Sequence[NGram], held_out: Sequence[Sequence[str]]) -> list[float]:
    """The weights under which sentences that none of the models has seen are most likely, by EM."""
    size = len(set().union(*(model.vocabulary for model in models)))
    columns = []
    for model in models:
        text = np.array(
            [token for sentence in held_out for token in (*model.encode(sentence), END)], np.int64
        )
        share = np.where(text == UNKNOWN, 1 / (1 + size - len(model.vocabulary)), 1.0)
        columns.append(share * np.exp(_text_scores(model.trie, model.start, text)))
    return likeliest_weights(np.column_stack(columns)).tolist()


def likeliest_weights(chances: NDArray[np.float64]) -> NDArray[np.float64]:
    """From each model's probability of each event, as (events, models). Equal if there are no events."""
    weights = np.full(chances.shape[1], 1 / chances.shape[1])
    for _ in range(_EM_STEPS if len(chances) else 0):
        parts = (chances + _TINY) * weights
        weights = (parts / parts.sum(axis=1, keepdims=True)).mean(axis=0)
    return weights


def _union(models: Sequence[NGram], vocabulary: tuple[str, ...]) -> tuple[NDArray[np.int64], ...]:
    """Parent, token and suffix of every n-gram listed by any model, or ending one that is, in trie order."""
    size = MARKS + len(vocabulary)
    numbers = {token: number for number, token in enumerate(vocabulary, MARKS)}
    by_order: dict[int, list[NDArray[np.int32]]] = {}
    for model in models:
        ours = np.array([*range(MARKS), *map(numbers.__getitem__, model.vocabulary)], np.int32)
        parents, rows, first = model.parent, np.empty((1, 0), np.int32), ROOT
        for order, level in enumerate(levels(parents), 1):
            rows, first = (
                np.column_stack([rows[parents[level] - first], ours[model.trie.token[level]]]),
                level.start,
            )
            by_order.setdefault(order, []).append(rows)
    # A pruned file may list an n-gram without its ending, whose probability the back-off weights need.
    grams: list[NDArray[np.int32]] = []
    for order in range(max(by_order), 1, -1):
        endings = [grams[0][:, 1:], grams[0][:, :-1]] if grams else []
        grams.insert(0, _distinct(np.concatenate(by_order[order] + endings)))
    keys = [np.array([-size]), np.arange(size)]
    suffix = [np.zeros(1 + size, np.int64)]
    for rows in grams:
        known = np.concatenate(keys)
        keys.append(_find(known, size, rows[:, :-1]) * size + rows[:, -1])
        suffix.append(_find(known, size, rows[:, 1:]))
    every = np.concatenate(keys)
    return every // size, every % size, np.concatenate(suffix)


def _distinct(rows: NDArray[np.int32]) -> NDArray[np.int32]:
    rows = rows[np.lexsort(rows.T[::-1])]
    return rows[np.append(True, np.diff(rows, axis=0).any(axis=1))]


def _find(keys: NDArray[np.int64], size: int, rows: NDArray[np.int32]) -> NDArray[np.int64]:
    entry = np.full(len(rows), ROOT)
    for column in rows.T:
        entry = np.searchsorted(keys, entry * size + column)
    return entry


@njit(nogil=True, cache=True)
def _entry_scores(trie: Trie, parent: NDArray[np.int64], token: NDArray[np.int64]) -> NDArray[np.float64]:
    scores, states = np.zeros(len(parent)), np.zeros(len(parent), np.int64)
    for entry in range(1, len(parent)):
        scores[entry], states[entry] = step(trie, states[parent[entry]], token[entry])
    return scores


@njit(nogil=True, cache=True)
def _text_scores(trie: Trie, start: int, text: NDArray[np.int64]) -> NDArray[np.float64]:
    scores, state = np.zeros(len(text)), start
    for at in range(len(text)):
        scores[at], state = step(trie, state, text[at])
        if text[at] == END:
            state = start
    return scores
