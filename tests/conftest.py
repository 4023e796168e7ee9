import os
from pathlib import Path

import pytest

from earmark.corpus.project import Project

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def shared():
    """The public corpora and format samples, where EARMARK_TEST_DATA names them."""
    folder = os.environ.get("EARMARK_TEST_DATA")
    if not folder:
        pytest.skip("EARMARK_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """No test sees or changes the real user's encoders and preferences."""
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "project", create=True) as opened:
        yield opened
