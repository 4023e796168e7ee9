import numpy as np
import pytest
import torch
from safetensors.numpy import load, save

from earmark.errors import EarmarkError
from earmark.recognizer import head
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.head import load_head, weight_shapes

RANDOM = np.random.default_rng(0)
WEIGHTS = {
    name: RANDOM.normal(name == "deviation", 0.2, shape).astype(np.float32)
    for name, shape in weight_shapes(features=8, units=5, blocks=2, width=16, hidden=32, taps=5).items()
}
FEATURES = [Features.of(RANDOM.normal(size=(frames, 8))) for frames in (1, 2, 37, 256, 301)]


@pytest.fixture
def exact(monkeypatch):
    monkeypatch.setattr(head, "fast_dtype", lambda device: torch.float32)


def test_stored_weights_give_a_distribution_for_each_frame():
    results = load_head(load(save(WEIGHTS))).log_probs(FEATURES)
    for features, log_probs in zip(FEATURES, results, strict=True):
        assert (log_probs.shape, log_probs.dtype) == ((features.frames, 5), np.float32)
        np.testing.assert_allclose(np.exp(log_probs).sum(axis=1), 1, rtol=1e-5)
    assert load_head(WEIGHTS).log_probs([]) == []


@pytest.mark.usefixtures("exact")
def test_neither_batch_mates_nor_windows_change_the_result(monkeypatch):
    alone = np.concatenate([load_head(WEIGHTS).log_probs([features])[0] for features in FEATURES])
    np.testing.assert_allclose(np.concatenate(load_head(WEIGHTS).log_probs(FEATURES)), alone, atol=1e-5)
    monkeypatch.setattr(head, "_BATCH_FRAMES", 40)
    np.testing.assert_allclose(np.concatenate(load_head(WEIGHTS).log_probs(FEATURES)), alone, atol=1e-5)


@pytest.mark.parametrize("name", WEIGHTS)
def test_malformed_weights_are_refused(name):
    array = WEIGHTS[name]
    others = {other: WEIGHTS[other] for other in WEIGHTS if other != name}
    spoiled = (array[1:], array[None], array.sum(), array * np.nan, array.astype(np.int32))
    for weights in (others, *(others | {name: each} for each in spoiled)):
        with pytest.raises(EarmarkError, match="damaged"):
            load_head(weights)


def test_another_encoders_features_are_refused():
    with pytest.raises(EarmarkError, match="another encoder"):
        load_head(WEIGHTS).log_probs([Features.of(np.ones((3, 9)))])
