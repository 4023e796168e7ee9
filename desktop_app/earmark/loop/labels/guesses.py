"""A classifier's probabilities as predictions, and back again for the screen."""

import json
from collections.abc import Mapping, Sequence

import numpy as np

from earmark.corpus.records import Item
from earmark.selection.pool import DIVERGENCE, ENTROPY, MARGIN, Prediction

_SHOWN = 8
_TINY = 1e-12


def predictions(
    items: Sequence[Item],
    classes: Sequence[str],
    probabilities: np.ndarray,
    priors: np.ndarray,
    more: Mapping[str, np.ndarray] | None = None,
) -> dict[str, Prediction]:
    """`probabilities` is (items, classes). `more` holds further scores, one for each item."""
    if not len(items):
        return {}
    probabilities = np.asarray(probabilities, float)
    order = np.argsort(-probabilities, axis=1, kind="stable")[:, :_SHOWN]
    best = np.take_along_axis(probabilities, order, axis=1)
    entropy = -(probabilities * np.log(np.maximum(probabilities, _TINY))).sum(axis=1)
    columns = {
        MARGIN: best[:, 0] - best[:, 1:2].sum(axis=1),
        DIVERGENCE: -entropy - probabilities @ np.log(np.maximum(priors, _TINY)),
        ENTROPY: entropy,
        **(more or {}),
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
