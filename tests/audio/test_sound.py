import tracemalloc

import numpy as np
import pytest
import soundfile

from earmark.audio.overview import extend_overview
from earmark.audio.picture import TOP_HERTZ, envelope, picture_of
from earmark.audio.pitch import pitch_track
from earmark.audio.reading import Clip, read
from earmark.audio.sound import open_sound
from earmark.audio.stretching import stretched


def voice(hertz, seconds, rate):
    """Its fundamental is weaker than its second harmonic, which misleads simple trackers."""
    phase = 2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate
    return sum(gain * np.sin(n * phase) for n, gain in ((1, 0.1), (2, 0.3), (3, 0.2))).astype(np.float32)


def test_a_long_utterance_is_not_held_whole_and_plays_without_a_seam(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, np.random.default_rng(0).uniform(-1, 1, 8000 * 600), 8000)
    tracemalloc.start()
    sound = open_sound(Clip(path, 10.0, 590.0), 8000, 600.0)
    played = sum(len(block) for block in sound.blocks(0, 580))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert played == 580 * 8000
    assert peak < played  # a quarter of its bytes
    for start, end in ((-20, 1), (30, 45), (500, 501), (585, 700)):
        np.testing.assert_array_equal(sound.samples(start, end), read(Clip(path, start + 10, end + 10), 8000))


@pytest.mark.parametrize("speed", [0.5, 0.7, 1.25, 1.5])
def test_stretching_keeps_the_pitch_the_time_and_the_level(speed):
    rate = 16000
    samples = voice(137, 8.3, rate)
    samples[7 * rate :] = 0
    result = np.concatenate(list(stretched(iter(np.array_split(samples, 11)), rate, speed)))
    assert len(result) == round(len(samples) / speed)
    assert np.flatnonzero(np.abs(result) > 0.25)[-1] * speed / rate == pytest.approx(7, abs=0.03)
    steady = result[round(0.3 * rate / speed) : round(6.7 * rate / speed)]
    assert pitch_track(steady, rate, np.arange(800, len(steady) - 800, 160)) == pytest.approx(137, rel=0.02)
    levels = np.sqrt(np.convolve(steady**2, np.full(234, 1 / 234), "valid"))
    assert levels.min() > 0.8 * samples[:rate].std()  # the joins leave no holes


@pytest.mark.parametrize("hertz", [65, 110, 220, 333, 550])
def test_pitch_is_found_in_a_voice_and_not_in_noise_or_silence(hertz):
    noise = np.random.default_rng(0).normal(0, 0.05, 10000).astype(np.float32)
    samples = np.concatenate([voice(hertz, 1, 10000) + noise, noise, 0 * noise])
    found = pitch_track(samples, 10000, np.array([3000, 7000, 15000, 25000]))
    assert found[:2] == pytest.approx(hertz, rel=0.02)
    assert np.isnan(found[2:]).all()


def test_the_picture_puts_a_tone_at_its_time_and_frequency(tmp_path):
    samples = np.zeros(44100 * 5)
    samples[44100 * 3 : 44100 * 4] = 0.2 * np.sin(2 * np.pi * 1250 * np.arange(44100) / 44100)
    soundfile.write(tmp_path / "a.wav", samples, 44100)
    picture = picture_of(open_sound(Clip(tmp_path / "a.wav", 2.0, 4.5), 44100, 5.0), -1, 9)
    assert (picture.start, picture.end) == (-1, 3)
    rows, columns = picture.spectrogram.shape
    assert TOP_HERTZ * (1 - picture.spectrogram[:, columns * 5 // 8].argmax() / rows) == pytest.approx(
        1250, abs=120
    )
    for loud in (picture.envelope[1] > 0.5, picture.spectrogram.max(axis=0) > 200):
        assert np.flatnonzero(loud)[[0, -1]] / len(loud) == pytest.approx([0.5, 0.75], abs=0.002)


def test_the_envelope_keeps_a_single_click():
    samples = np.zeros(100_000, np.float32)
    samples[54_321] = -0.25
    assert np.argwhere(envelope(samples, 100)).tolist() == [[0, 54]]
    assert envelope(samples[:3], 100).shape == (2, 100)


def test_the_overview_goes_on_from_its_cache_and_replaces_a_damaged_one(tmp_path):
    samples = np.zeros(8000 * 50)
    samples[8000 * 40 : 8000 * 45] = 0.5
    soundfile.write(tmp_path / "a.wav", samples, 8000)
    whole, cache = Clip(tmp_path / "a.wav", 0, 50), tmp_path / "cache"
    cache.write_bytes(b"cut short")
    assert np.isnan(extend_overview(whole, cache, None)[-1])
    levels = extend_overview(whole, cache, None)
    np.testing.assert_allclose(levels, samples[::400], atol=1e-3)
    whole.path.unlink()
    np.testing.assert_array_equal(extend_overview(whole, cache, None), levels)
