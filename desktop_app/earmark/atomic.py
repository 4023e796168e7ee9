"""Writing a file so that a crash or a full disk leaves the old one whole."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from earmark.errors import EarmarkError


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a path to write to; it takes `target`'s place only if the block ends normally."""
    partial = target.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with partial.open("r+b") as written:
                os.fsync(written.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise EarmarkError(f"{target} could not be written: {error.strerror or error}.") from error
