"""Set Earmark up in .venv if need be, then start it.

python packaging/bootstrap.py demo [ARGS]   open the demo (--headless stays in the terminal)
python packaging/bootstrap.py run [ARGS]    run earmark
python packaging/bootstrap.py test [ARGS]   run pytest
python packaging/bootstrap.py build [ARGS]  build the portable program in dist/
python packaging/bootstrap.py setup         only set up
"""

# This file keeps to syntax that any Python reads, so that an old one reaches the message below.
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        "Earmark needs Python 3.11 or newer, and this is Python "
        + sys.version.split()[0]
        + ". Install a newer one from https://www.python.org/downloads/ and run this command with it."
    )

import os
import signal
import subprocess
from pathlib import Path

import environment
import system_libraries

ROOT = Path(__file__).resolve().parents[1]
COMMANDS = {
    "demo": [environment.program(ROOT, "earmark"), "demo"],
    "run": [environment.program(ROOT, "earmark")],
    "test": [environment.program(ROOT, "python"), "-m", "pytest"],
    "build": [environment.program(ROOT, "python"), str(ROOT / "packaging/portable/freeze.py")],
    "setup": [],
}

name = sys.argv[1] if sys.argv[1:] else None
if name not in COMMANDS:
    sys.stderr.write(__doc__)
    sys.exit(0 if name in ("-h", "--help") else 2)

try:
    # The question comes first, so that the long download can be left alone.
    if sys.platform == "linux":
        system_libraries.provide(system_libraries.find_missing())
    environment.prepare(ROOT)
except environment.SetupError as error:
    sys.exit(str(error))
except KeyboardInterrupt:
    sys.exit("\nSet-up was stopped. Run the same command again to finish it.")

if name == "setup":
    sys.exit(0)
if name == "test":
    os.chdir(ROOT)
command = COMMANDS[name] + sys.argv[2:]
if sys.platform == "win32":
    # Windows has no true exec. Ctrl+C reaches the child too, which must be left to finish saving.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(subprocess.call(command))
os.execv(command[0], command)
