"""Sounds with no words in them. Transcribed utterances all hold speech, so a head taught on those alone
spells something for silence too."""

import numpy as np

_RATE = 16000
_SECONDS = 1.5


def nonspeech_waves() -> dict[str, np.ndarray]:
    """Digital silence, hiss and rumble at 16 kHz, the same every time, by name."""
    rng = np.random.default_rng(0)
    count = round(_RATE * _SECONDS)
    waves = {"silence": np.zeros(count)}
    for name, slope, level in (("hiss", 0.0, 0.003), ("wind", 0.5, 0.03), ("rumble", 1.0, 0.01)):
        spectrum = np.fft.rfft(rng.standard_normal(count))
        wave = np.fft.irfft(spectrum / np.arange(30, len(spectrum) + 30) ** slope, count)
        waves[name] = wave * level / wave.std()
    return {name: wave.astype(np.float32) for name, wave in waves.items()}
