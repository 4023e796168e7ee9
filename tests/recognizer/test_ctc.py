import numpy as np
import pytest
import torch

from earmark.recognizer.ctc import occupancy


@pytest.mark.parametrize("count", [*range(12), 50, 100, 150, 200, 400])
@pytest.mark.parametrize("liking_for_blank", [0, 10])
def test_occupancy_gives_the_gradient_of_torchs_loss(count, liking_for_blank):
    random = np.random.default_rng(count)
    labels = random.integers(1, 4, count).astype(np.int32)
    frames = 2 * count + random.integers(1, 40)
    scores = torch.tensor(random.normal([liking_for_blank, 0, 0, 0, 0], 2, (frames, 5)), requires_grad=True)
    log_probs = scores.log_softmax(1)
    torch.nn.functional.ctc_loss(
        log_probs, torch.tensor(labels), (frames,), (count,), reduction="sum"
    ).backward()
    probabilities = log_probs.detach().exp().float().numpy()
    np.testing.assert_allclose(probabilities - occupancy(probabilities, labels), scores.grad, atol=1e-5)


def test_labels_that_do_not_fit_teach_nothing():
    probabilities = np.tile(np.float32([0.5, 0.3, 0.2]), (3, 1))
    np.testing.assert_array_equal(occupancy(probabilities, np.int32([1, 1, 2])), probabilities)
