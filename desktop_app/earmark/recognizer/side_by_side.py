"""Two small networks train faster on a core each than one after the other on both."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import TypeVar

import torch

from earmark.progress import Job, Progress

T = TypeVar("T")

_STEPS_PER_TURN = 8


def side_by_side(jobs: Sequence[Job[T]]) -> Job[list[T]]:
    results: dict[int, T] = {}

    def advance(at: int) -> Progress | None:
        try:
            return [next(jobs[at]) for _ in range(_STEPS_PER_TURN)][-1]
        except StopIteration as end:
            results[at] = end.value
            return None

    threads = torch.get_num_threads()
    with ExitStack() as stack:
        for job in jobs:
            stack.enter_context(closing(job))
        stack.callback(torch.set_num_threads, threads)
        torch.set_num_threads(max(1, threads // len(jobs)))
        pool = stack.enter_context(ThreadPoolExecutor(min(threads, len(jobs))))
        while running := [at for at in range(len(jobs)) if at not in results]:
            yield from [progress for progress in pool.map(advance, running) if progress][:1]
    return [results[at] for at in range(len(jobs))]
