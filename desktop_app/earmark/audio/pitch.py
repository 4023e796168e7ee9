"""The voice's pitch, by YIN (de Cheveigné and Kawahara 2002)."""

import numpy as np

from earmark.audio.decoders import Samples

LOWEST, HIGHEST = 60, 600  # hertz: from a deep man's voice to a child's
_VOICED = 0.25  # the largest share of a frame's power that may be aperiodic
_RIVAL = 0.08  # a shorter period wins if it is this close to the best, which may be a multiple of it
_SILENCE = 0.03  # of the loudest frame's amplitude


def frames_at(samples: Samples, centres: np.ndarray, size: int) -> Samples:
    """Shape (centres, size), with silence beyond the ends. Centres are sample numbers."""
    return np.lib.stride_tricks.sliding_window_view(np.pad(samples, size), size)[centres + size - size // 2]


def pitch_track(samples: Samples, rate: int, centres: np.ndarray) -> Samples:
    """Hertz around each of these sample numbers; NaN where there is no voice."""
    shortest, longest = rate // HIGHEST, rate // LOWEST + 2
    width = 2 * longest
    # A period is compared with the one after it, so the frame reaches further forwards than back.
    frames = frames_at(samples, np.minimum(centres + longest // 3, len(samples)), width + longest)
    size = 1 << (width + longest).bit_length()
    spectrum = np.fft.rfft(frames, size) * np.fft.rfft(frames[:, :width], size).conj()
    running = np.pad(np.cumsum(frames**2, axis=1), ((0, 0), (1, 0)))
    power = running[:, width : width + longest] - running[:, :longest]
    difference = np.maximum(power[:, :1] + power - 2 * np.fft.irfft(spectrum)[:, :longest], 1e-12)
    aperiodic = difference * np.arange(longest) / np.cumsum(difference, axis=1)
    before, here, after = (aperiodic[:, shortest + step : longest - 1 + step] for step in (-1, 0, 1))
    dips = np.where((here <= before) & (here < after), here, np.inf)
    best = dips.min(axis=1)
    rows, lag = np.arange(len(frames)), (dips <= best[:, None] + _RIVAL).argmax(axis=1) + shortest
    left, middle, right = (difference[rows, lag + step] for step in (-1, 0, 1))
    period = lag + np.clip((left - right) / np.maximum(2 * (left - 2 * middle + right), 1e-12), -1, 1)
    voiced = (best < _VOICED) & (power[:, 0] > _SILENCE**2 * power[:, 0].max())
    return np.where(voiced, rate / period, np.nan).astype(np.float32)
