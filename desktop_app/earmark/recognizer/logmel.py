"""Whisper's log-mel spectrogram (Radford et al. 2022), from matrix products that any runtime can export."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from earmark.recognizer.encoder_spec import MEL_BANDS

RATE = 16000
FRAME_SAMPLES = 320  # an encoder frame: two columns of the spectrogram
_HOP = FRAME_SAMPLES // 2
_WINDOW = 400
_DECADES = 8  # anything 80 dB under the loudest point is silence


class LogMel(nn.Module):
    transform: Tensor
    filters: Tensor

    def __init__(self) -> None:
        super().__init__()
        turns = 2 * np.pi * np.arange(_WINDOW)[:, None] / _WINDOW
        angles = turns * np.arange(_WINDOW // 2 + 1)
        transform = (0.5 - 0.5 * np.cos(turns)) * np.hstack([np.cos(angles), np.sin(angles)])
        self.register_buffer("transform", torch.tensor(transform, dtype=torch.float32))
        self.register_buffer("filters", torch.tensor(np.tile(_mel_filters(), (2, 1)), dtype=torch.float32))

    def forward(self, wave: Tensor) -> Tensor:
        """(frames * FRAME_SAMPLES,) -> (2 * frames, MEL_BANDS)"""
        half = _WINDOW // 2
        padded = functional.pad(functional.pad(wave[None], (half, 0), "reflect")[0], (0, half - _HOP))
        power = (padded.unfold(0, _WINDOW, _HOP) @ self.transform).square() @ self.filters
        decades = power.clamp(min=1e-10).log10()
        return (torch.maximum(decades, decades.max() - _DECADES) + 4) / 4


def _mel_filters() -> np.ndarray:
    """Triangles of equal area on Slaney's scale, linear to 1 kHz and logarithmic above: (bins, bands)."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, MEL_BANDS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))
    hertz = np.fft.rfftfreq(_WINDOW, 1 / RATE)[:, None]
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre))
    return triangles.clip(min=0) * 2 / (high - low)
