"""The loudness of a whole recording. It is measured a little at a time and kept, so it can be left off."""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from earmark.atomic import atomic_path
from earmark.audio.decoders import Samples
from earmark.audio.reading import Clip, read
from earmark.errors import EarmarkError
from earmark.seal import sealed, unsealed

_COLUMNS = 1000
_STEP_SECONDS = 30.0
_RATE = 8000


def extend_overview(whole: Clip, cache: Path, known: Samples | None) -> Samples:
    """The root mean square in each column, NaN where it is still to be measured. Call until none is."""
    levels = _cached(cache) if known is None else known.copy()
    if not np.isnan(levels).any():
        return levels
    width = whole.end / _COLUMNS
    first = int(np.isnan(levels).argmax())
    last = min(_COLUMNS, first + math.ceil(_STEP_SECONDS / width))
    samples = read(replace(whole, start=first * width, end=last * width), _RATE)
    parts = np.array_split(samples, last - first)
    levels[first:last] = [math.sqrt(part @ part / max(1, len(part))) for part in parts]
    with suppress(EarmarkError), atomic_path(cache) as partial:  # a full disk only costs measuring again
        partial.write_bytes(sealed(levels.tobytes()))
    return levels


def _cached(cache: Path) -> Samples:
    with suppress(OSError, ValueError):
        return np.frombuffer(unsealed(cache.read_bytes()), np.float32).reshape(_COLUMNS).copy()
    return np.full(_COLUMNS, np.nan, np.float32)
