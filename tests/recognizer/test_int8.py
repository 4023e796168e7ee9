import pytest
import torch

from earmark.recognizer import int8
from earmark.recognizer.precision import fast_int8

pytestmark = pytest.mark.skipif(not fast_int8(torch.device("cpu")), reason="needs an x86 processor")


@pytest.mark.parametrize("largest", [63, int8.largest_int8_weight()])
@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_floats_whatever_a_rows_sign_and_size(monkeypatch, seed, largest):
    monkeypatch.setattr(int8, "largest_int8_weight", lambda: largest)
    random = torch.Generator().manual_seed(seed)
    weight, bias, rows = (torch.randn(shape, generator=random) for shape in [(40, 96), (40,), (64, 96)])
    rows[:, 5] *= 50  # one input that strays
    layer = int8.Int8Linear(weight, bias)
    layer(rows)
    rows[0], rows[1], rows[2], rows[3] = rows[0].abs(), -rows[1].abs(), rows[2] * 1e4, rows[3] * 1e-2
    expected = rows @ weight.T
    errors = (layer(rows) - bias - expected).norm(dim=1) / expected.norm(dim=1)
    assert errors.max() < 0.1
    assert errors.median() < 0.02
    assert torch.allclose(layer(rows[7:9]), layer(rows)[7:9], atol=1e-3)
    assert torch.allclose(layer(torch.zeros(1, 96))[0], bias)
