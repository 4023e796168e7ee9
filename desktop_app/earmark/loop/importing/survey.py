"""Finding the files in a folder."""

import os
from pathlib import Path

from earmark.corpus.project import is_project
from earmark.errors import explain


def files_under(folder: Path, problems: list[str]) -> list[Path]:
    """In order of name, without projects and dot files, such as the "._" ones that macOS leaves on sticks."""
    files = []
    for parent, folders, names in os.walk(folder, onerror=lambda error: problems.append(explain(error))):
        folders[:] = sorted(n for n in folders if not n.startswith(".") and not is_project(Path(parent, n)))
        files += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
    return files
