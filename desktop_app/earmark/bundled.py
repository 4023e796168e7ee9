"""Where the icons and the demo are: inside the installed package, or beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parents[1] / "resources"
CARRIED_ENCODERS = _PACKAGE.parent / "encoders"  # only the portable program has any
