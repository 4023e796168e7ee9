"""Features in which each unit is a noisy vector of its own, held for a few frames."""

import numpy as np

from earmark.recognizer.examples import Example
from earmark.recognizer.feature_cache import Features

UNITS = ("", " ", "a", "á", "b", "ng")
SOUNDS = np.random.default_rng(0).normal(size=(len(UNITS), 24))


def spoken(words, seed, letters=(2, 3, 4, 5)):
    """An example, and the unit that sounds in each of its frames."""
    random = np.random.default_rng(seed)
    labels = np.concatenate(
        [[1, *random.permutation(letters)[: random.integers(2, 5)]] for _ in range(words)]
    )[1:]
    frames = np.repeat([0, *labels, 0], random.integers(3, 7, len(labels) + 2))
    features = Features.of(5 + SOUNDS[frames] + random.normal(0, 0.3, (len(frames), SOUNDS.shape[1])))
    return Example(features, labels.astype(np.int32)), frames
