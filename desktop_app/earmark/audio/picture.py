"""What a span of sound looks like: its waveform, its spectrogram and its pitch."""

from dataclasses import dataclass

import numpy as np
import soxr
from numpy.typing import NDArray

from earmark.audio.decoders import Samples
from earmark.audio.pitch import frames_at, pitch_track
from earmark.audio.sound import Sound

TOP_HERTZ = 5000  # as in Praat: the formants that tell vowels apart lie below
_RATE = 2 * TOP_HERTZ
_ENVELOPE_COLUMNS, _SPECTRUM_COLUMNS, _PITCH_POINTS = 6000, 1600, 1000
_WINDOW, _TRANSFORM = 80, 256  # samples: a broad band, which shows formants rather than harmonics
_RANGE_DECIBELS = 50
_PITCH_STEP_SECONDS = 0.01
_QUIETEST = 0.003  # fainter sound is not magnified to full height, or silence would look like speech


@dataclass(frozen=True, eq=False)
class Picture:
    """Each array divides the span evenly along its last axis."""

    start: float
    end: float
    envelope: Samples  # (2, columns): the lowest and highest sample, where 1 is the utterance's peak
    spectrogram: NDArray[np.uint8]  # (frequencies from the top down, columns)
    pitch: Samples  # hertz, or NaN


def picture_of(sound: Sound, start: float, end: float) -> Picture:
    start, end = sound.inside(start), sound.inside(end)
    samples = sound.samples(start, end)
    samples = np.pad(samples, (0, max(0, round((end - start) * sound.rate) - len(samples), 1 - len(samples))))
    own = sound.held[round(sound.clip.start * sound.rate) - sound.first :][
        : round(sound.seconds * sound.rate)
    ]
    peak = max(float(np.abs(own).max(initial=0)), _QUIETEST)
    narrow = soxr.resample(samples, sound.rate, _RATE) / np.float32(peak)
    points = min(_PITCH_POINTS, 1 + int((end - start) / _PITCH_STEP_SECONDS))
    pitch = pitch_track(narrow, _RATE, _centres(len(narrow), points))
    return Picture(start, end, envelope(samples, _ENVELOPE_COLUMNS) / peak, _spectrogram(narrow), pitch)


def envelope(samples: Samples, columns: int) -> Samples:
    """Shape (2, columns). Each column reaches to the next one's first sample, so that the line is whole."""
    edges = np.arange(columns + 1) * len(samples) // columns
    following = samples[np.minimum(edges[1:], len(samples) - 1)]
    return np.stack(
        [pick(pick.reduceat(samples, edges[:-1]), following) for pick in (np.minimum, np.maximum)]
    )


def _centres(length: int, count: int) -> np.ndarray:
    return ((np.arange(count) + 0.5) * length / count).astype(int)


def _spectrogram(samples: Samples) -> NDArray[np.uint8]:
    frames = frames_at(samples, _centres(len(samples), _SPECTRUM_COLUMNS), _WINDOW + 1)
    emphasised = (frames[:, 1:] - 0.97 * frames[:, :-1]) * np.hanning(_WINDOW).astype(np.float32)
    decibels = 20 * np.log10(np.abs(np.fft.rfft(emphasised, _TRANSFORM)) + 1e-9)
    top = max(np.percentile(decibels.max(axis=1), 98), 0)
    levels = np.clip((decibels - top) / _RANGE_DECIBELS + 1, 0, 1)
    return np.ascontiguousarray(255 * levels.T[::-1], np.uint8)
