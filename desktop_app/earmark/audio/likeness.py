"""Whether two files hold one recording, as a WAV and the video or MP3 made with it do."""

from pathlib import Path

import numpy as np

from earmark.audio.decoders import Samples
from earmark.audio.reading import Clip, read

_RATE, _FRAME = 8000, 160
_SECONDS_HEARD = 30.0
_MOST_LAG = 5  # frames; encoders add a lead-in
_ALIKE = 0.95  # correlation of the loudness


def same_sound(one: Path, other: Path, duration: float) -> bool:
    """Compares how the loudness rises and falls around the middle of `duration`."""
    start = max(0.0, (duration - _SECONDS_HEARD) / 2)
    first, second = (_loudness(Clip(path, start, start + _SECONDS_HEARD)) for path in (one, other))
    size = min(len(first), len(second)) - _MOST_LAG
    if size <= _MOST_LAG:
        return False
    return any(
        _alike(a[lag : lag + size], b[:size])
        for a, b in ((first, second), (second, first))
        for lag in range(_MOST_LAG + 1)
    )


def _loudness(clip: Clip) -> Samples:
    samples = read(clip, _RATE)
    return samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME).std(axis=1)


def _alike(one: Samples, other: Samples) -> bool:
    one, other = one - one.mean(), other - other.mean()
    return bool(one @ other > _ALIKE * np.linalg.norm(one) * np.linalg.norm(other))
