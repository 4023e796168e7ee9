"""Earmark: transcribe a language that no recogniser knows."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.errors import EarmarkError

if TYPE_CHECKING:
    from earmark.recognizer.transcriber import Transcriber

__all__ = ["EarmarkError", "load_model"]
__version__ = "0.2.0"


def load_model(path: str | PathLike[str]) -> "Transcriber":
    """Open an exported model; its `transcribe(audio)` drafts an audio file."""
    from earmark.recognizer.transcriber import Transcriber  # imports torch

    return Transcriber(Path(path))
