import numpy as np
import pytest
import torch

from earmark.recognizer.ctc import occupancy


@pytest.mark.parametrize("seed", range(30))
def test_occupancy_gives_the_gradient_of_torchs_loss(seed):
    random = np.random.default_rng(seed)
    labels = random.integers(1, 4, seed).astype(np.int32)
    frames = 2 * len(labels) + random.integers(1, 40)
    scores = torch.tensor(random.normal(0, 3, (frames, 5)), requires_grad=True)
    log_probs = scores.log_softmax(1)
    torch.nn.functional.ctc_loss(
        log_probs, torch.tensor(labels), (frames,), (seed,), reduction="sum"
    ).backward()
    probabilities = log_probs.detach().exp().float().numpy()
    np.testing.assert_allclose(probabilities - occupancy(probabilities, labels), scores.grad, atol=1e-5)


@pytest.mark.parametrize("frames", [3, 1500])
def test_a_hopeless_transcript_still_gives_whole_shares(frames):
    probabilities = np.tile(np.float32([1, 0, 0]), (frames, 1))
    np.testing.assert_allclose(occupancy(probabilities, np.int32([1, 2] * 200)).sum(axis=1), 1, rtol=1e-4)
