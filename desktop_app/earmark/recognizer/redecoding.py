"""Decoding an utterance again, given how its transcript begins.

The typed letters are aligned to the frames. For each likely frame at which the last of them starts, the
frames up to there are replaced by ones that spell the typed text for certain, and the ordinary decoder does
the rest.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from earmark.lattice.graph import Lattice
from earmark.lattice.posteriors import arc_posteriors, best_path
from earmark.recognizer.alphabet import BLANK, SPACE, Alphabet
from earmark.recognizer.model import Model
from earmark.recognizer.recognition import Recognizer

_ANY = -1  # a typed letter that the model does not have
_ANY_COST = 2.0
_NEVER = -100.0
_CUTS, _CUT_MARGIN = 4, 8.0  # how many of the last letter's starts are tried, and how far behind the best
_CONTEXT_WORDS = 3  # as far back as the letter n-gram can see
_HORIZON = 100  # frames that can bear on the word being typed
# What the user is still typing is what the draft got wrong, so the search is wider than the draft's.
_WIDE = {"beam": 48, "beam_margin": 11.0, "unit_margin": 9.0, "min_posterior": 1e-4}


@dataclass(frozen=True)
class _Cut:
    score: float
    frame: int  # the first that the typed text has not used
    labels: list[int]  # the text's last words
    added: str  # what the last label has beyond the typed text: a tone mark, or the rest of a multigraph


class Redecoder:
    """Typed text comes as clean stretches, parted by untranscribed speech. A final space ends a word."""

    def __init__(self, model: Model, log_probs: np.ndarray, alphabet: Alphabet, topic: str) -> None:
        """Each frame's best unit must score 0."""
        model = replace(model, alphabet=alphabet)
        self._narrow = Recognizer(model)
        self._wide = Recognizer(replace(model, settings=replace(model.settings, **_WIDE)))  # type: ignore[arg-type]
        self._frames, self._topic, self._units = log_probs, topic, alphabet.units
        self._numbers = {unit: number for number, unit in enumerate(alphabet.units)}
        self._orthography = model.orthography

    def endings(self, stretches: Sequence[str]) -> list[str]:
        """How the word being typed may go on, likeliest first. "" means it is whole, or none follows."""
        cuts, shares = self._cuts(stretches), Counter[str]()
        stop, scales = max((cut.frame for cut in cuts), default=0) + _HORIZON, self._wide.scales
        for cut in cuts:
            lattice = self._lattice(self._wide, cut, stop)
            weight = np.exp(
                cut.score * scales.acoustic + lattice.scores(scales)[best_path(lattice, scales)].sum()
            )
            *whole, begun = self._spelled(cut).split(" ")
            for word, posterior in _words_at(lattice, arc_posteriors(lattice, scales), len(whole)).items():
                if word.startswith(begun):
                    shares[cut.added + word[len(begun) :]] += weight * posterior
        return [ending for ending, _ in shares.most_common()]

    def rest(self, stretches: Sequence[str]) -> list[str]:
        """The words that follow text that ends in a space."""
        for cut in self._cuts(stretches)[:1]:
            lattice = self._lattice(self._narrow, cut, len(self._frames))
            words = lattice.text(best_path(lattice, self._narrow.scales)).split()
            return words[len(self._spelled(cut).split()) :]
        return []

    def _cuts(self, stretches: Sequence[str]) -> list[_Cut]:
        """Best first; none if the frames cannot hold the text."""
        start, cuts = 0, [_Cut(0.0, 0, [], "")]
        for at, stretch in enumerate(stretches):
            if units := self._orthography.units(stretch):
                cuts = self._align(units, start, after_gap=at > 0)
                if not cuts:
                    break
                start = cuts[0].frame
        return cuts

    def _align(self, units: list[str], start: int, after_gap: bool) -> list[_Cut]:
        *head, last = units
        labels = [self._numbers.get(unit, _ANY) for unit in head]
        known = [label for label in labels if label != _ANY]
        spaces = [at + 1 for at, label in enumerate(known) if label == SPACE]
        context = known[spaces[-_CONTEXT_WORDS] :] if len(spaces) >= _CONTEXT_WORDS else known
        lasts = {n: unit[len(last) :] for n, unit in enumerate(self._units) if unit.startswith(last)}
        cuts = []
        for label, added in (lasts or {_ANY: ""}).items():
            scores = last_starts(self._frames[start:], np.array([*labels, label], np.int32), after_gap)
            spelled = context if label == _ANY else [*context, label]
            best = np.argsort(-scores, kind="stable")[:_CUTS].tolist()
            cuts += [_Cut(scores[t], start + t + 1, spelled, added) for t in best if scores[t] > -np.inf]
        cuts.sort(key=lambda cut: -cut.score)
        return [
            replace(cut, score=cut.score - cuts[0].score)
            for cut in cuts[:_CUTS]
            if cut.score > cuts[0].score - _CUT_MARGIN
        ]

    def _spelled(self, cut: _Cut) -> str:
        words = "".join(self._units[label] for label in cut.labels).split(" ")
        return " ".join([*filter(None, words[:-1]), words[-1]])  # a word of unknown letters leaves nothing

    def _lattice(self, recognizer: Recognizer, cut: _Cut, stop: int) -> Lattice:
        spelling = np.full(2 * len(cut.labels), BLANK)
        spelling[1::2] = cut.labels
        forced = np.where(spelling[:, None] == np.arange(len(self._units)), 0.0, _NEVER).astype(np.float32)
        return recognizer.lattice(np.concatenate([forced, self._frames[cut.frame : stop]]), self._topic)


def _words_at(lattice: Lattice, posteriors: np.ndarray, place: int) -> Counter[str]:
    """The chance of each word at this place in the sentence, and of "" for the sentence ending before it."""
    depth, words = {0: 0}, Counter[str]()
    arcs = (column.tolist() for column in (lattice.source, lattice.target, lattice.word, posteriors))
    for source, target, word, posterior in zip(*arcs, strict=True):
        if source in depth:
            if word and depth[source] == place:
                words[lattice.words[word]] += posterior
            else:
                depth[target] = depth[source] + bool(word)
    if (left := 1 - words.total()) > 1e-3:
        words[""] = left
    return words


@njit(nogil=True, cache=True)
def last_starts(log_probs: np.ndarray, labels: np.ndarray, late: bool) -> np.ndarray:
    """For each frame, the score of the best alignment in which the last label starts there.

    With `late`, any number of frames may go by unexplained before the first label.
    """
    count = len(labels)
    on = np.full(count, -np.inf)  # by label: the path is in it
    before = np.full(count, -np.inf)  # the path is in the blank before it
    before[0] = 0.0
    starts = np.full(len(log_probs), -np.inf)
    for frame in range(len(log_probs)):
        row = log_probs[frame]
        silence, anything = max(row[BLANK], row[SPACE]), row[SPACE + 1 :].max() - _ANY_COST
        for at in range(count - 1, -1, -1):
            previous = on[at - 1] if at else -np.inf
            entering = max(before[at], previous) if labels[at] != labels[at - 1] else before[at]
            heard = anything if labels[at] == _ANY else row[labels[at]]
            if at == count - 1:
                starts[frame] = entering + heard
            on[at] = max(on[at], entering) + heard
            pause = silence if at == 0 or labels[at - 1] == SPACE else row[BLANK]
            before[at] = max(before[at], previous) + (0.0 if late and at == 0 else pause)
    return starts
