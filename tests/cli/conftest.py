import json

import pytest

from earmark.cli.main import main


@pytest.fixture
def run(capsys):
    def command(*words):
        capsys.readouterr()
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return command


@pytest.fixture
def refusal(capsys):
    """The last thing that a failing command says."""

    def command(*words):
        capsys.readouterr()
        assert main(list(map(str, words))) == 1
        return capsys.readouterr().err.splitlines()[-1]

    return command
