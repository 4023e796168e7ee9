import os
from contextlib import closing

import pytest

from earmark.errors import EarmarkError
from earmark.loop.worker import Worker, WorkerCrashError
from earmark.progress import Progress, finish
from tests.loop import jobs


@pytest.fixture(scope="module")
def worker():
    with closing(Worker()) as one:
        yield one


def test_a_job_runs_elsewhere_and_reports(worker):
    seen = []
    assert finish(worker.run(jobs.process_id), seen.append) != os.getpid()
    assert Progress("Counting", 1, 2) in seen


@pytest.mark.parametrize(
    ("job", "error", "words"),
    [
        (jobs.refuse, EarmarkError, "plain"),
        (jobs.blunder, WorkerCrashError, "ZeroDivisionError"),
        (jobs.die, EarmarkError, "ended unexpectedly"),
    ],
)
def test_faults_come_back_and_the_worker_goes_on(worker, job, error, words):
    with pytest.raises(error, match=words):
        finish(worker.run(job))
    assert finish(worker.run(jobs.process_id))


def test_stopping_keeps_the_process(worker):
    before = finish(worker.run(jobs.process_id))
    with closing(worker.run(jobs.endless)) as job:
        while next(job).stage != "Endless":
            pass
    assert finish(worker.run(jobs.process_id)) == before
