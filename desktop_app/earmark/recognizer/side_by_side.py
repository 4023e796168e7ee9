"""Small networks run faster on a core each than one after the other on all."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from functools import cache
from threading import Thread
from typing import TypeVar

import torch

from earmark.progress import Job, Progress

S = TypeVar("S")
T = TypeVar("T")

_STEPS_PER_TURN = 8
_MOST_THREADS = 6  # each holds a batch in memory


def in_parallel(work: Callable[[S], T], inputs: Iterable[S]) -> Generator[T, None, None]:
    """The results in order. `inputs` is read in the caller's thread, and only a little ahead."""
    cores = torch.get_num_threads()
    threads = min(cores, _MOST_THREADS)
    running: deque[Future[T]] = deque()
    try:
        for one in inputs:
            running.append(_pool(threads, cores).submit(work, one))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        wait([future for future in running if not future.cancel()])


def side_by_side(jobs: Sequence[Job[T]]) -> Job[list[T]]:
    results: dict[int, T] = {}

    def advance(at: int) -> Progress | None:
        try:
            return [next(jobs[at]) for _ in range(_STEPS_PER_TURN)][-1]
        except StopIteration as end:
            results[at] = end.value
            return None

    cores = torch.get_num_threads()
    pool = _pool(min(cores, len(jobs)), cores)
    turns: list[Future[Progress | None]] = []
    with ExitStack() as stack:
        for job in jobs:
            stack.enter_context(closing(job))
        stack.callback(lambda: wait(turns))  # Ctrl+C comes in mid-step, when a job cannot be closed
        while running := [at for at in range(len(jobs)) if at not in results]:
            turns = [pool.submit(advance, at) for at in running]
            wait(turns)
            yield from [progress for turn in turns if (progress := turn.result())][:1]
    return [results[at] for at in range(len(jobs))]


@cache
def _pool(threads: int, cores: int) -> ThreadPoolExecutor:
    """Kept, because each thread keeps the kernels that torch has compiled for it."""

    def begin() -> None:
        torch.get_num_threads()  # or its first use would put the process's number back
        torch.set_num_threads(cores // threads)
        # That also set the number which every later thread starts with. Only another thread can undo it.
        other = Thread(target=torch.set_num_threads, args=(cores,))
        other.start()
        other.join()

    return ThreadPoolExecutor(threads, "earmark-core", begin)
