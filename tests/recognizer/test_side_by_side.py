import pytest
import torch

from earmark.recognizer.side_by_side import in_parallel


@pytest.fixture(autouse=True)
def _two_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_results_keep_their_order_and_each_thread_has_one_core():
    results = list(in_parallel(lambda n: (n, torch.get_num_threads()), range(20)))
    assert results == [(n, 1) for n in range(20)]
    assert torch.get_num_threads() == 2


def test_a_fault_stops_the_rest():
    inputs = iter(range(100))
    with pytest.raises(ZeroDivisionError):
        list(in_parallel(lambda n: 1 / (n - 3), inputs))
    assert next(inputs) < 8
