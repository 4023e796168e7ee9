"""The real script, venv and pip, on a tiny project that installs with no network."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import os, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    if os.environ.get("BUILD") == "fails":
        raise OSError("no network")
    if os.environ.get("BUILD") == "is killed":
        os.kill(os.getppid(), 9)
        os._exit(1)
    name, info = "earmark-1-py3-none-any.whl", "earmark-1.dist-info/"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("app.py", "import sys\\ndef main():\\n print(sys.argv[1:])\\n return 3")
        wheel.writestr(info + "METADATA", "Metadata-Version: 2.1\\nName: earmark\\nVersion: 1\\n")
        wheel.writestr(info + "WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr(info + "entry_points.txt", "[console_scripts]\\nearmark = app:main\\n")
        wheel.writestr(info + "RECORD", "")
    return name
"""


@pytest.fixture
def root(tmp_path, scripts):
    root = tmp_path / "field work é"
    shutil.copytree(scripts, root / "packaging")
    (root / "packaging/requirements.txt").write_text("")
    (root / "pyproject.toml").write_text(PYPROJECT)
    (root / "backend.py").write_text(BACKEND)
    # The machine's own libraries are not this test's to install.
    (root / "packaging/system_libraries.py").write_text("find_missing = list\nprovide = len\n")
    return root


def bootstrap(root, *arguments, build="works"):
    command = [sys.executable, root / "packaging/bootstrap.py", *arguments]
    env = os.environ | {"BUILD": build, "PIP_NO_INDEX": "1"}
    return subprocess.run(command, capture_output=True, text=True, errors="replace", env=env)


@pytest.mark.skipif(sys.platform == "win32", reason="kills pip with a signal")
def test_recovers_from_a_killed_install_then_starts_at_once_and_survives_a_failed_update(root):
    killed = bootstrap(root, "setup", build="is killed")
    assert killed.returncode == 1
    assert "pip was killed" in killed.stderr
    trace = root / ".venv/trace"
    trace.touch()

    first = bootstrap(root, "demo", "--headless")
    assert (first.returncode, first.stdout) == (3, "['demo', '--headless']\n")
    assert not trace.exists()

    second = bootstrap(root, "run", "import", "two words", build="fails")
    assert (second.stdout, second.stderr) == ("['import', 'two words']\n", "")

    trace.touch()
    (root / "packaging/requirements.txt").write_text("numpy==2.4.6\n")
    failed = bootstrap(root, "run", build="fails")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "Check the internet connection" in failed.stderr.splitlines()[-1]
    assert bootstrap(root, "setup").returncode == 0
    assert trace.exists()


def test_an_unknown_command_shows_the_usage_and_installs_nothing(root):
    result = bootstrap(root, "dmeo")
    assert result.returncode == 2
    assert "bootstrap.py demo" in result.stderr
    assert not (root / ".venv").exists()


def test_an_old_python_is_told_what_to_install(root, monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 10, 13))
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 or newer"):
        exec((root / "packaging/bootstrap.py").read_text(), {})


def test_an_intel_mac_is_told_why_not(root, load, monkeypatch):
    environment = load("environment")
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    with pytest.raises(environment.SetupError, match=r"Intel Mac.*PyTorch"):
        environment.prepare(root)


def test_linux_stops_rather_than_take_the_cuda_build_of_torch(root, load, monkeypatch):
    environment, calls = load("environment"), []
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(environment, "_pip", lambda _, *words, silent=False: calls.append(words))
    Path(root, environment.PINS).write_text("torch==2.13.0\n")
    with pytest.raises(environment.SetupError, match="could not be installed"):
        environment._install(root)
    assert [call for call in calls if "--no-index" not in call] == [
        ("install", "--no-deps", "torch==2.13.0+cpu"),
        ("install", "--no-deps", "--index-url", "https://download.pytorch.org/whl/cpu", "torch==2.13.0+cpu"),
    ]
