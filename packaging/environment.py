"""Make a project's .venv from the pinned versions, and keep it in step with them."""

import hashlib
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

PINS = Path("packaging", "requirements.txt")
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"


class SetupError(Exception):
    """Why set-up cannot go on, in words for the user."""


def program(root: Path, name: str) -> str:
    """The path of one of the environment's programs."""
    return str(root / ".venv" / (f"Scripts/{name}.exe" if sys.platform == "win32" else f"bin/{name}"))


def prepare(root: Path) -> None:
    """Install whatever is out of date. With nothing to do, this needs no network and starts no process."""
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        raise SetupError(
            "Earmark cannot run on an Intel Mac, because PyTorch is no longer made for them. "
            "If this Mac has an Apple chip, install Python from https://www.python.org/downloads/ "
            "and use that: this Python was made for Intel."
        )
    try:
        _update(root)
    except OSError as error:
        raise SetupError(f"Earmark could not be set up in {root}: {error}") from error


def _update(root: Path) -> None:
    folder = root / ".venv"
    stamp, unfinished = folder / "earmark-installed", folder / "earmark-unfinished"
    wanted = _fingerprint(root)
    has_python = Path(program(root, "python")).exists()
    if has_python and stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Setting up Earmark in {folder}. This needs the internet and a few minutes.", file=sys.stderr)
    stamp.unlink(missing_ok=True)
    # pip takes a half-written package for a whole one, so after an interruption nothing is trusted.
    if unfinished.exists() or not has_python or not _pip(root, "--version", silent=True):
        _create(folder)
    unfinished.touch()
    try:
        _install(root)
    except SetupError:
        # pip gave up in good order, perhaps for want of a network: keep what is there.
        unfinished.unlink()
        raise
    stamp.write_bytes(wanted)
    unfinished.unlink()


def _fingerprint(root: Path) -> bytes:
    # An editable install holds the project's path, so a moved folder is out of date too.
    digest = hashlib.sha256(bytes(root) + repr(sys.version_info[:2]).encode())
    digest.update((root / "pyproject.toml").read_bytes() + (root / PINS).read_bytes())
    return digest.hexdigest().encode()


def _create(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    if subprocess.run([sys.executable, "-m", "venv", folder], stdout=sys.stderr).returncode:
        raise SetupError(
            f"Python could not make {folder}. On Debian or Ubuntu, run "
            f"'sudo apt-get install python3.{sys.version_info.minor}-venv' and try again."
        )


def _install(root: Path) -> None:
    # As constraints, the pins leave each system free to take only the packages that it needs.
    if not (_ensure_cpu_torch(root) and _pip(root, "install", "-c", str(PINS), "-e", ".[dev]")):
        raise SetupError(
            "Earmark's libraries could not be installed; the lines above say why. "
            "Check the internet connection and the free disk space, then run the same command again. "
            "They need 64-bit Windows, macOS 14 or later, or Linux with glibc 2.34 or later."
        )


def _ensure_cpu_torch(root: Path) -> bool:
    """On Linux, PyPI's torch brings gigabytes of CUDA, so the CPU build has to go in first."""
    pin = re.search(r"^torch==\S+", (root / PINS).read_text(encoding="utf-8"), re.MULTILINE)
    if sys.platform != "linux" or not pin:
        return True
    install = ("install", "--no-deps")
    return (
        # Any build of this version that is already installed stays, a user's CUDA build included.
        _pip(root, "--isolated", *install, "--no-index", pin[0], silent=True)
        or _pip(root, *install, f"{pin[0]}+cpu", silent=True)
        or _pip(root, *install, "--index-url", TORCH_CPU_INDEX, f"{pin[0]}+cpu")
    )


def _pip(root: Path, *arguments: str, silent: bool = False) -> bool:
    # Standard output is kept for the command that follows set-up.
    output = subprocess.DEVNULL if silent else sys.stderr
    command = [program(root, "python"), "-m", "pip", "--disable-pip-version-check", *arguments]
    status = subprocess.run(command, cwd=root, stdout=output, stderr=output).returncode
    if status < 0:
        raise InterruptedError("pip was killed. Run the same command again.")
    return status == 0
