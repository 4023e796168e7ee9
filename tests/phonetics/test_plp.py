import numpy as np
import pytest
from scipy.linalg import solve_toeplitz

from earmark.phonetics.plp import RATE, all_pole_cepstra, plp
from earmark.phonetics.segment_vectors import PLP_WIDTH, mean_frame, part_means, plp_vector

RAMP = np.arange(100, dtype=np.float32)[:, None]


def test_cepstra_are_those_of_the_all_pole_spectrum():
    autocorrelation = np.fft.irfft(np.random.default_rng(0).uniform(0.1, 5, (4, 21)))[:, :13]
    for row, cepstra in zip(autocorrelation, all_pole_cepstra(autocorrelation), strict=True):
        inverse = np.fft.rfft([1, *-solve_toeplitz(row[:-1], row[1:])], 4096)
        assert cepstra == pytest.approx(2 * np.fft.irfft(-np.log(np.abs(inverse)))[1:13], abs=1e-8)


@pytest.mark.parametrize("hertz", [400, 1000, 3000])
def test_the_model_peaks_at_a_tone_on_the_bark_scale(hertz):
    cepstra = plp(np.sin(2 * np.pi * hertz * np.arange(3200) / RATE))[10, :12]
    envelope = np.fft.rfft([0, *cepstra], 400).real
    barks = envelope.argmax() / 200 * 6 * np.arcsinh(RATE / 2 / 600)
    assert barks == pytest.approx(6 * np.arcsinh(hertz / 600), abs=0.8)


def test_gain_changes_nothing_and_energy_follows_the_level():
    wave = np.random.default_rng(0).normal(size=RATE) * np.repeat([0.3, 0.03], RATE // 2)
    frames = plp(wave)
    assert plp(wave / 10) == pytest.approx(frames, abs=1e-4)
    assert frames[5:45, 12].mean() - frames[55:95, 12].mean() == pytest.approx(np.log(100), abs=0.1)


@pytest.mark.parametrize(("samples", "count"), [(0, 1), (80, 1), (160, 1), (161, 2)])
def test_silence_of_any_length_has_finite_frames(samples, count):
    frames = plp(np.zeros(samples, np.float32))
    assert frames.shape == (count, 13)
    assert np.isfinite(frames).all()


def test_the_parts_are_three_to_four_to_three_with_30_ms_on_each_side():
    assert part_means(RAMP, 0.01, 0.2, 0.3)[:, 0] == pytest.approx([18, 21, 24.5, 28, 31])
    assert mean_frame(RAMP, 0.01, 0.2, 0.3) == pytest.approx([24.5])
    vector = plp_vector(np.tile(RAMP, 13), 0.2, 0.3)
    assert (len(vector), vector[-1]) == (PLP_WIDTH, pytest.approx(np.log(0.1)))


@pytest.mark.parametrize(
    ("start", "end", "means"),
    [
        (0.0, 0.005, [0, 0, 0, 0, 1.5]),
        (0.995, 1.0, [97.5, 99, 99, 99, 99]),
        (0.505, 0.505, [48.5, 50, 50, 50, 51.5]),
        (1.2, 1.3, [99] * 5),
    ],
)
def test_tiny_segments_and_those_at_an_edge_take_the_nearest_frames(start, end, means):
    assert part_means(RAMP, 0.01, start, end)[:, 0] == pytest.approx(means)
