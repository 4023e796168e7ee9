import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.factories import add_items, answer
from tests.faults import aftermath

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork")
ROOT = Path(__file__).parents[2]


def test_a_kill_in_each_kind_of_work_loses_nothing(tmp_path):
    command = [sys.executable, "-m", "tests.benchmarks.kills", tmp_path, "--kills", "4"]
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    _, _, _, kills, edits, *_ = ran.stdout.splitlines()[-1].split("|")
    assert int(kills) == 4
    assert int(edits) > 0


def test_a_lost_edit_and_a_held_lock_would_be_noticed(project):
    add_items(project, 1)
    answer(project, "item0", "earlier")
    said = {"answered": [("item0", "later")], "typing": [("item0", "later")], "imported": [], "importing": []}
    assert len(list(aftermath.lost_work(project.folder, said))) == 2
    assert list(aftermath.stale_locks(project.folder))


_PARENT = """
from earmark.loop.worker import Worker
from tests.loop import jobs
job = Worker().run(jobs.silent)
while next(job).stage != "Silent":
    pass
print("silent", flush=True)
input()
"""


def test_a_worker_that_is_deep_in_one_step_ends_with_its_window():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", _PARENT], cwd=ROOT, **pipes) as parent:
        assert parent.stdout.readline() == b"silent\n"
        parent.kill()
        assert parent.stdout.read() == b""  # the worker shares it, and would write to it in the end
