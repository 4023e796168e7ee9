import shutil

import pytest

from earmark.corpus.project import Project
from earmark.formats.table import write_table
from earmark.loop.rounds import retrain
from earmark.loop.settings import change_settings
from earmark.progress import finish
from tests.cli.conftest import refusal, run  # noqa: F401
from tests.factories import QUICK, bring, demo_rows
from tests.faults.disks import disk  # noqa: F401
from tests.ui.user import make_table


@pytest.fixture(scope="session")
def _field(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults") / "field"
    folder.mkdir()
    make_table(folder, 12)
    rows = [(r.audio.name, r.start, r.end, r.text * (at < 6)) for at, r in enumerate(demo_rows()[:12])]
    write_table(folder / "half.tsv", ["audio", "start", "end", "text"], rows)
    bring(folder / "project", folder / "half.tsv")
    with Project(folder / "project") as project:
        change_settings(project, **QUICK | {"effort": 0.01})
    finish(retrain(folder / "project"))
    return folder


@pytest.fixture
def trained(_field, tmp_path):
    """A project of six transcripts and six drafts, with its audio beside it."""
    return shutil.copytree(_field, tmp_path / "field") / "project"
