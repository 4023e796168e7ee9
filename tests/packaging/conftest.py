import importlib
from pathlib import Path

import pytest


@pytest.fixture
def scripts():
    return Path(__file__).parents[2] / "packaging"


@pytest.fixture
def load(scripts, monkeypatch):
    """Import one of the scripts, which are not a package."""
    monkeypatch.syspath_prepend(scripts)
    return importlib.import_module
