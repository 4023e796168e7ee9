"""Where the portable program keeps what numba compiles.

numba's own choice depends on the program's path and on which executable runs, so the window and the commands
would undo each other's work, and a stick would compile afresh under each drive letter.
"""

from collections.abc import Callable
from pathlib import Path

from numba.core.caching import UserWideCacheLocator

from earmark.recognizer.encoder_catalog import home

BUILD_STAMP = "build-stamp"


class Locator(UserWideCacheLocator):
    def __init__(self, function: Callable[..., object], file: str) -> None:
        super().__init__(function, file)
        self._package = function.__module__.rpartition(".")[0]

    def get_cache_path(self) -> str:
        return str(home() / "compiled" / self._package)

    def get_source_stamp(self) -> bytes:
        return Path(__file__).with_name(BUILD_STAMP).read_bytes()
