"""Whether a stored classifier's arrays fit each other, so that it can score any utterance."""

import numpy as np

from earmark.classifiers.model import Classifier
from earmark.classifiers.scorers import Linear, Scorer
from earmark.classifiers.terms import SOUND, WORDS, Vocabulary


def is_sound(classifier: Classifier, classes: int, sound_width: int) -> bool:
    """`sound_width` is its encoder's, or 0."""
    terms, taught = classifier.vocabulary.kinds.size, classifier.shift.size
    return (
        _is_whole(classifier.vocabulary, sound_width)
        and _has(classifier.shift, "f", taught)
        and _has(classifier.priors, "f", classes)
        and 0 < taught <= classes
        and 0 <= classifier.doubt <= 1
        and all(abs(factor) < 1e9 for factor in classifier.sharpness)
        and len(classifier.voters) > 0
        and len(classifier.committee) in (0, 2)
        and all(
            _can_score(member.scorer, len(range(terms)[member.view or slice(None)]), taught)
            for member in (*classifier.voters, *classifier.committee)
        )
    )


def _is_whole(vocabulary: Vocabulary, sound_width: int) -> bool:
    kinds, written, width = vocabulary.kinds, vocabulary.codes.size, vocabulary.sound_mean.size
    return bool(
        width in (0, sound_width)
        and _has(vocabulary.codes, "u", written)
        and _has(kinds, "u", written + 2 * width)
        and _has(vocabulary.rarity, "f", kinds.size)
        and _has(vocabulary.sound_mean, "f", width)
        and _has(vocabulary.sound_spread, "f", width)
        and (vocabulary.codes.dtype, kinds.dtype) == (np.uint64, np.uint8)
        and (kinds[:-1] <= kinds[1:]).all()
        and vocabulary.columns(SOUND, SOUND) == slice(written, kinds.size)
        and all(_differ(vocabulary.codes[vocabulary.columns(kind, kind)]) for kind in range(WORDS, SOUND))
        and (vocabulary.rarity > 1e-9).all()
        and (vocabulary.sound_spread > 1e-9).all()
    )


def _can_score(scorer: Scorer, terms: int, classes: int) -> bool:
    if isinstance(scorer, Linear):
        return (
            _has(scorer.weights, "i", terms, classes)
            and _has(scorer.step, "f")
            and _has(scorer.bias, "f", classes)
        )
    nodes = scorer.terms.size
    if not (
        nodes
        and _has(scorer.terms, "i", nodes)
        and _has(scorer.limits, "f", nodes)
        and _has(scorer.children, "i", nodes, 2)
        and _has(scorer.log_shares, "f", nodes, classes)
    ):
        return False
    forks = np.flatnonzero(scorer.children[:, 0] >= 0)
    asked, children = scorer.terms[forks], scorer.children[forks].T
    return bool(((asked >= 0) & (asked < terms) & (children > forks) & (children < nodes)).all())


def _has(array: np.ndarray, kind: str, *shape: int) -> bool:
    return (array.dtype.kind, array.shape) == (kind, shape)


def _differ(codes: np.ndarray) -> bool:
    return len(np.unique(codes)) == len(codes)
