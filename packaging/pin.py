"""Rewrite requirements.txt with the installed version of all that pyproject.toml needs.

After installing and testing a new or newer dependency, run: .venv/bin/python packaging/pin.py
"""

import sys
import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

HERE = Path(__file__).resolve().parent
HEADER = "# Tested versions, which bootstrap.py uses as constraints. Written by pin.py.\n"
SYSTEMS = [
    {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"},
    {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"},
    {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"},
]


def declared() -> list[Requirement]:
    """The runtime and development requirements in pyproject.toml."""
    project = tomllib.loads((HERE.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [Requirement(line) for line in project["dependencies"] + project["optional-dependencies"]["dev"]]


def pins(requirements: list[Requirement]) -> dict[str, str]:
    """The installed version of each requirement and of everything it needs, on any system."""
    versions = {}
    waiting = [(requirement, "") for requirement in requirements]
    seen = set()
    while waiting:
        requirement, extra = entry = waiting.pop()
        marker = requirement.marker
        if entry in seen or (marker and not any(marker.evaluate(s | {"extra": extra}) for s in SYSTEMS)):
            continue
        seen.add(entry)
        try:
            installed = metadata.distribution(requirement.name)
        except metadata.PackageNotFoundError:
            if marker and not marker.evaluate({"extra": extra}):
                continue  # only another system needs it
            sys.exit(f"{requirement} is not installed, so there is no version to pin.")
        if not requirement.specifier.contains(installed.version, prereleases=True):
            sys.exit(f"{requirement} is needed, but {installed.version} is installed.")
        # A local label such as torch's +cpu exists on some systems only.
        versions[str(canonicalize_name(requirement.name))] = Version(installed.version).public
        for line in installed.requires or []:
            waiting += [(Requirement(line), extra) for extra in ("", *requirement.extras)]
    return dict(sorted(versions.items()))


if __name__ == "__main__":
    lines = "".join(f"{name}=={version}\n" for name, version in pins(declared()).items())
    (HERE / "requirements.txt").write_text(HEADER + lines, encoding="utf-8", newline="\n")
