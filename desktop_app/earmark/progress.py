"""Long work is a generator: each yield reports progress, and closing the generator stops it."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    stage: str  # in the user's words, such as "Listening to the recordings"
    done: float = 0
    total: float = 0  # 0 when unknown


Job = Generator[Progress, None, T]


def finish(job: Job[T], report: Callable[[Progress], object] | None = None) -> T:
    """Run a job to its end and return its result. If `report` raises, the job is closed."""
    try:
        while True:
            progress = next(job)
            if report:
                report(progress)
    except StopIteration as end:
        return end.value
    finally:
        job.close()


def restated(job: Job[T], progress: Progress) -> Job[T]:
    """Run a job as one step of a larger one, reporting the larger one's progress."""
    with closing(job):
        yield progress
        try:
            while True:
                next(job)
                yield progress
        except StopIteration as end:
            return end.value
