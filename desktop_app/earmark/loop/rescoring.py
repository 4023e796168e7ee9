"""Rescoring a lattice with a word n-gram.

The new model shares the language weight with the lattice's own scores, which are never counted twice:
an arc scores `(1 - share) * old + share * new`. Only whole paths' sums matter under that rule, so it is
also right where a toolkit has pushed its weights along the arcs.
"""

from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from earmark.language.ngram import END, NGram, Trie, step
from earmark.lattice.graph import EMPTY, Indices, Lattice, Reals


@dataclass(frozen=True, eq=False)
class Rescored:
    lattice: Lattice  # the same paths and scores, with states split so that each has one history
    new: Reals  # (arcs,), the n-gram's log probabilities

    def with_share(self, share: float) -> Lattice:
        return replace(self.lattice, language=(1 - share) * self.lattice.language + share * self.new)


def rescore(lattice: Lattice, ngram: NGram, tokens: Indices) -> Rescored:
    """`tokens` gives the n-gram's number for each of the lattice's words."""
    if not lattice.arcs:
        return Rescored(lattice, lattice.language)
    source, target, arc, new, origin = _expand(
        lattice.source, lattice.target, lattice.word, lattice.states, tokens, ngram.trie, ngram.start
    )
    columns = lattice.word[arc], lattice.acoustic[arc], lattice.language[arc]
    times = None if lattice.times is None else lattice.times[origin]
    return Rescored(Lattice(lattice.words, source, target, *columns, times), new)


@njit(nogil=True, cache=True)
def _expand(
    source: Indices, target: Indices, word: Indices, states: int, tokens: Indices, trie: Trie, start: int
) -> tuple[Indices, Indices, Indices, Reals, Indices]:
    """The new arcs' ends, old arcs and scores, and each new state's old one. States keep their order."""
    made = {(np.int64(0), np.int64(start)): 0}
    history, sibling = [np.int64(start)], [-1]
    newest = np.full(states, -1, np.int64)
    newest[0] = 0
    order, origin = [0][:0], [0][:0]
    tails, heads, arcs, scores = [0][:0], [0][:0], [0][:0], [0.0][:0]
    first = 0
    for state in range(states):
        stop = first
        while stop < len(source) and source[stop] == state:
            stop += 1
        copy = newest[state]
        while copy >= 0:
            for arc in range(first, stop):
                score, after = 0.0, history[copy]
                if word[arc] != EMPTY:
                    score, after = step(trie, after, tokens[word[arc]])
                if target[arc] == states - 1:
                    score, after = score + step(trie, after, END)[0], 0
                key = (np.int64(target[arc]), np.int64(after))
                if key not in made:
                    made[key] = len(history)
                    sibling.append(newest[target[arc]])
                    newest[target[arc]] = len(history)
                    history.append(after)
                tails.append(len(order))
                heads.append(made[key])
                arcs.append(arc)
                scores.append(score)
            order.append(copy)
            origin.append(state)
            copy = sibling[copy]
        first = stop
    number = np.empty(len(order), np.int32)
    number[np.array(order)] = np.arange(len(order))
    columns = np.array(tails, np.int32), number[np.array(heads)], np.array(arcs, np.int32)
    return columns[0], columns[1], columns[2], np.array(scores), np.array(origin, np.int32)
