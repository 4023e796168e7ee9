"""Heads trained on synthetic speech in made-up words, for a new project to start from.

From random weights, a head learns a minute or two of speech by heart before it has found where the letters
lie in it, and then recognises nothing else. A starter already marks sounds where they are.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from earmark.bundled import RESOURCES


def starter(encoder: str) -> tuple[dict[str, np.ndarray], list[str]] | None:
    """Its weights and units, if there is one for this encoder."""
    if not _path(encoder).is_file():
        return None
    with safe_open(_path(encoder), "numpy") as stored:
        names = stored.keys()
        weights = {name: stored.get_tensor(name).astype(np.float32) for name in names}
        return weights, json.loads(stored.metadata()["units"])


def write_starter(encoder: str, weights: dict[str, np.ndarray], units: Sequence[str]) -> None:
    halved = {name: array.astype(np.float16) for name, array in weights.items()}
    save_file(halved, _path(encoder), {"units": json.dumps(units)})


def _path(encoder: str) -> Path:
    return RESOURCES / "starters" / f"{encoder}.safetensors"
