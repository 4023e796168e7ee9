"""A classifier's probabilities as predictions, and back again for the screen."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from earmark.corpus.label_sets import LabelSet
from earmark.corpus.records import Item
from earmark.selection.pool import DIVERGENCE, ENTROPY, MARGIN, Prediction

_RENAMES = "renames"  # among the scores: how many the set had been through
_SHOWN = 8
_TINY = 1e-12


def predictions(
    items: Sequence[Item],
    classes: Sequence[str],
    probabilities: np.ndarray,
    priors: np.ndarray,
    more: Mapping[str, np.ndarray] | None = None,
    renames: int = 0,
) -> dict[str, Prediction]:
    """`probabilities` is (items, classes). `more` holds further scores, one for each item.

    A model from before a merge has a name twice, and one from before a drop has a blank.
    """
    if not (len(items) and any(classes)):
        return {}
    _, priors = _by_name(classes, np.asarray(priors, float))
    classes, probabilities = _by_name(classes, np.asarray(probabilities, float))
    order = np.argsort(-probabilities, axis=1, kind="stable")[:, :_SHOWN]
    best = np.take_along_axis(probabilities, order, axis=1)
    entropy = -(probabilities * np.log(np.maximum(probabilities, _TINY))).sum(axis=1)
    columns = {
        MARGIN: best[:, 0] - best[:, 1:2].sum(axis=1),
        DIVERGENCE: -entropy - probabilities @ np.log(np.maximum(priors, _TINY)),
        ENTROPY: entropy,
        **(more or {}),
        **({_RENAMES: np.full(len(items), renames)} if renames else {}),
    }
    scores = np.column_stack(list(columns.values())).round(6).tolist()
    return {
        item.id: Prediction(
            classes[places[0]],
            shares[:1],
            dict(zip(columns, own, strict=True)),
            json.dumps([(classes[at], share) for at, share in zip(places, shares, strict=True)]),
            rival=classes[places[1]] if len(places) > 1 else "",
        )
        for item, places, shares, own in zip(
            items, order.tolist(), best.round(6).tolist(), scores, strict=True
        )
    }


def ranked_guesses(prediction: Prediction) -> list[tuple[str, float]]:
    """The likeliest classes with their probabilities, best first."""
    return [(name, share) for name, share in json.loads(prediction.detail)]


def up_to_date(prediction: Prediction, label_set: LabelSet) -> Prediction | None:
    """A stored one, under the classes' present names. None if all that it guessed has been dropped."""
    since = int(prediction.scores.get(_RENAMES, 0))
    if since >= len(label_set.renames):
        return prediction
    shares: dict[str, float] = {}
    for old, share in ranked_guesses(prediction):
        if name := label_set.now_called(old, since):
            shares[name] = round(shares.get(name, 0.0) + share, 6)
    if not shares:
        return None
    ranked = sorted(shares.items(), key=lambda pair: -pair[1])
    (value, best), (rival, second), *_ = *ranked, ("", 0.0)
    scores = {**prediction.scores, MARGIN: round(best - second, 6), _RENAMES: len(label_set.renames)}
    return replace(
        prediction, value=value, confidences=[best], scores=scores, detail=json.dumps(ranked), rival=rival
    )


def _by_name(classes: Sequence[str], shares: np.ndarray) -> tuple[Sequence[str], np.ndarray]:
    """Along the last axis, the shares of one name are summed and those of a blank are left out."""
    names = list(dict.fromkeys(filter(None, classes)))
    if len(names) == len(classes):
        return classes, shares
    return names, shares @ np.array([[one == name for name in names] for one in classes], float)
