"""How far a committee disagrees about a draft. Its members are one head, each deaf to other features."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.stats import entropy

from earmark.lattice.posteriors import best_path
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.recognition import Recognizer

_MEMBERS = 4
_DEAFNESS = 0.2  # the share of the channels that a member hears only at their mean


def disagreements(recognizer: Recognizer, features: Sequence[Features], drafts: Sequence[str]) -> list[float]:
    """For each draft, the mean vote entropy of its words, from 0 to 1."""
    votes: list[list[list[str]]] = [[] for _ in drafts]
    for member in range(_MEMBERS):
        for own, draft, frames in zip(
            votes, drafts, recognizer.log_probs([_muffled(f, member) for f in features]), strict=True
        ):
            lattice = recognizer.lattice(frames)
            own.append(_aligned(draft.split(), lattice.text(best_path(lattice, recognizer.scales)).split()))
    return [float(np.mean([vote_entropy(word) for word in zip(*own, strict=True)] or [0.0])) for own in votes]


def vote_entropy(votes: Sequence[str]) -> float:
    """With more possible words than members, the most there can be is the log of their number."""
    return float(entropy(np.unique(votes, return_counts=True)[1], base=len(votes)))


def _muffled(features: Features, member: int) -> Features:
    deaf = np.random.default_rng(member).random(features.values.shape[1]) < _DEAFNESS
    return Features(
        np.where(deaf, features.values.mean(axis=0).astype(np.int8), features.values), features.scales
    )


def _aligned(draft: list[str], other: list[str]) -> list[str]:
    """What `other` has in the place of each of the draft's words."""
    votes = list(draft)
    for edit in Levenshtein.editops(draft, other):
        if edit.tag != "insert":
            votes[edit.src_pos] = other[edit.dest_pos] if edit.tag == "replace" else ""
    return votes
