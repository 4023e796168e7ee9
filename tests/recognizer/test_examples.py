import itertools

import numpy as np
import pytest
import torch

from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.examples import Example, cut, fits
from earmark.recognizer.feature_cache import FeatureCache, Features, Shelved
from tests.recognizer.toy_speech import UNITS, spoken


def test_labels_fit_exactly_when_ctc_has_a_path():
    for count, frames in itertools.product(range(4), range(1, 7)):
        for labels in itertools.product((1, 2), repeat=count):
            loss = torch.nn.functional.ctc_loss(
                torch.zeros(frames, 3), torch.tensor(labels), (frames,), (count,)
            )
            assert fits(frames, np.int32(labels)) == bool(loss.isfinite())
    assert not fits(0, np.int32([]))


def test_cuts_follow_the_speech_across_a_long_pause():
    speech, sounding = spoken(200, seed=1)
    pause = 1000 + np.flatnonzero(sounding[1000:] == 1)[0]
    sounding = np.insert(sounding, pause, np.zeros(1500, int))
    heard = np.eye(len(UNITS))[sounding]
    pieces = cut(Example(Features.of(heard), speech.labels, weight=0.5), heard)
    assert sum(piece.features.frames for piece in pieces) == len(heard)
    for piece in pieces:
        assert piece.features.frames < 900
        assert piece.weight == 0.5
        assert "".join(UNITS[label] for label in piece.labels) == Alphabet(UNITS).greedy(
            piece.features.dense()
        )


@pytest.mark.parametrize("spaces", [True, False])
def test_without_a_model_no_letter_is_lost(spaces):
    speech, _ = spoken(200, seed=2)
    letters = speech.labels[speech.labels != 1]
    example = Example(speech.features, speech.labels if spaces else letters)
    pieces = cut(example, np.zeros((speech.features.frames, len(UNITS))))
    kept = np.concatenate([piece.labels for piece in pieces])
    np.testing.assert_array_equal(kept[kept != 1], letters)
    assert all(fits(piece.features.frames, piece.labels) for piece in pieces)


def test_the_pieces_of_shelved_features_share_one_reading(tmp_path):
    speech, _ = spoken(200, seed=2)
    cache = FeatureCache(tmp_path)
    cache.put({"long": speech.features.dense()})
    example = Example(Shelved(cache.get("long"), cache, "long"), speech.labels)
    pieces = cut(example, np.zeros((speech.features.frames, len(UNITS))))
    assert len(pieces) > 1
    assert len({id(piece.features.values.base) for piece in pieces}) == 1
