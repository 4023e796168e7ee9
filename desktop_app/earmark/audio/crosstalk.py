"""With a microphone for each speaker, each also picks up the others, more faintly."""

from dataclasses import replace

import numpy as np

from earmark.audio.reading import Clip, read

_RATE = 8000
_FRAME = 0.05  # seconds
# Power ratio. A channel this far below another is overhearing; people who talk at once are closer than that.
_FAINTER = 0.25
_AUDIBLE = 1e-3  # of the clip's loudest frame; in a pause, every channel is as loud as any other
_SHORTEST, _GAP, _PADDING = 0.2, 1.0, 0.2  # seconds


def leading_spans(clip: Clip, channels: int) -> list[tuple[float, float]]:
    """The parts of a clip in which its channel's own speaker talks, in seconds from the file's start."""
    power = np.array([_power(replace(clip, channel=channel)) for channel in range(channels)])
    own, loudest = power[clip.channel or 0], power.max(axis=0, initial=0)
    leading = np.flatnonzero((own >= _FAINTER * loudest) & (own > _AUDIBLE * loudest.max(initial=0)))
    return [
        (
            max(clip.start, clip.start + float(run[0]) * _FRAME - _PADDING),
            min(clip.end, clip.start + float(run[-1] + 1) * _FRAME + _PADDING),
        )
        for run in np.split(leading, np.flatnonzero(np.diff(leading) * _FRAME > _GAP) + 1)
        if len(run) * _FRAME >= _SHORTEST and _above_noise(own, run)
    ]


def _power(clip: Clip) -> np.ndarray:
    samples, size = read(clip, _RATE), round(_RATE * _FRAME)
    return samples[: len(samples) - len(samples) % size].reshape(-1, size).var(axis=1)


def _above_noise(own: np.ndarray, run: np.ndarray) -> bool:
    return bool(own[run].max() > np.percentile(own, 10) / _FAINTER)
