"""Perceptual linear prediction (Hermansky 1990): an all-pole model of the spectrum as the ear weighs it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

RATE = 16000
FRAME_SECONDS = 0.01
ORDER = 12
_HOP = 160
_WINDOW = 400
_FFT = 512
_BANDS = 21  # about one for each Bark up to 8 kHz
_FLOOR = 1e-10  # of power: under the noise of 16-bit samples, and keeps digital silence finite
_ENERGY_RANGE = np.log(1e6)  # anything 60 dB under the loudest frame is silence


def plp(wave: np.ndarray) -> np.ndarray:
    """Mono 16 kHz -> (frames, 13): 12 cepstra, and log energy relative to the loudest frame.

    There is a frame for each 10 ms begun, centred on it, and at least one.
    """
    count = max(1, -(-len(wave) // _HOP))
    before = (_WINDOW - _HOP) // 2
    padded = np.pad(wave, (before, count * _HOP + before - len(wave)))
    frames = sliding_window_view(padded, _WINDOW)[::_HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    power = np.abs(np.fft.rfft(frames * np.hamming(_WINDOW).astype(np.float32), _FFT)) ** 2 + _FLOOR
    loudness = np.cbrt(power @ _auditory_filters())
    loudness[:, [0, -1]] = loudness[:, [1, -2]]  # the outermost bands reach past the spectrum
    energy = np.log(power.sum(axis=1))
    energy = np.maximum(energy - energy.max(), -_ENERGY_RANGE)
    return np.column_stack([all_pole_cepstra(np.fft.irfft(loudness)[:, : ORDER + 1]), energy])


def all_pole_cepstra(autocorrelation: np.ndarray) -> np.ndarray:
    """(frames, order + 1) -> cepstra 1 to order, by the Levinson-Durbin recursion."""
    order = autocorrelation.shape[1] - 1
    predictor = np.zeros((len(autocorrelation), order))
    error = autocorrelation[:, 0]
    for n in range(order):
        known = predictor[:, :n]
        reflection = (autocorrelation[:, n + 1] - (known * autocorrelation[:, n:0:-1]).sum(axis=1)) / error
        known -= reflection[:, None] * known[:, ::-1]
        predictor[:, n] = reflection
        error = error * (1 - reflection**2)
    cepstra = predictor.copy()
    for n in range(1, order):
        cepstra[:, n] += (cepstra[:, :n] * predictor[:, n - 1 :: -1]) @ np.arange(1, n + 1) / (n + 1)
    return cepstra


def _auditory_filters() -> np.ndarray:
    """(bins, bands): critical-band masking curves, each weighted by the equal-loudness curve."""
    barks = 6 * np.arcsinh(np.fft.rfftfreq(_FFT, 1 / RATE) / 600)
    centres = np.linspace(0, barks[-1], _BANDS)
    offset = barks[:, None] - centres
    masking = 10 ** np.minimum(0, np.minimum(offset + 0.5, -2.5 * (offset - 0.5)))
    masking[(offset < -2.5) | (offset > 1.3)] = 0
    squared = (2 * np.pi * 600 * np.sinh(centres / 6)) ** 2
    return masking * (squared + 56.8e6) * squared**2 / ((squared + 6.3e6) ** 2 * (squared + 0.38e9))
