from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

import pytest
import torch

from earmark.progress import Progress, finish
from earmark.recognizer.side_by_side import in_parallel, side_by_side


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


def test_a_thread_that_starts_later_still_has_every_core():
    torch.set_num_threads(3)  # so that the pool is a new one
    list(in_parallel(abs, range(20)))
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == 3


def test_ctrl_c_in_mid_step_closes_every_job(monkeypatch):
    stepping, interrupted, pressed, closed = Event(), Event(), [], []

    def job(name):
        try:
            while True:
                stepping.set()
                interrupted.wait()
                yield Progress(name)
        finally:
            closed.append(name)

    def interrupt_once(turns):
        if not pressed:
            pressed.append(stepping.wait())
            raise KeyboardInterrupt
        interrupted.set()
        wait(turns)

    monkeypatch.setattr("earmark.recognizer.side_by_side.wait", interrupt_once)
    try:
        with pytest.raises(KeyboardInterrupt):
            finish(side_by_side([job("one"), job("other")]))
    finally:
        interrupted.set()
    assert sorted(closed) == ["one", "other"]
