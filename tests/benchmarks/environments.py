"""Peers whose requirements clash with Earmark's get an environment of their own in the work folder."""

import json
import os
import subprocess
import venv
from pathlib import Path


def environment(work, name, *requirements):
    """The folder of its programs."""
    folder = work / name
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    if not (folder / "ready").exists():
        venv.create(folder, with_pip=True)
        subprocess.run([programs / "python", "-m", "pip", "install", "-q", *requirements], check=True)
        (folder / "ready").touch()
    return programs


def run_peer(programs, script, *arguments):
    """The JSON that a script in peers/ prints."""
    command = [programs / "python", Path(__file__).with_name("peers") / script, *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
