import itertools
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from earmark.audio import speech
from earmark.audio.reading import Clip, read
from earmark.audio.speech import find_utterances
from earmark.errors import EarmarkError
from earmark.formats.table import read_table
from earmark.progress import finish
from tests.benchmarks.long_recording import build_recording, score

# Where the spectrogram shows harmonics (model-labelled). The rest of that recording is clicks and breath.
ABUI_SPEECH = [(1.15, 1.9), (2.95, 3.7), (10.85, 11.5), (12.25, 14.4)]


def cut(path, start=0, end=1e6, channel=None, taken=()):
    return finish(find_utterances(Clip(path, start, end, channel), taken))


def cut_scores(monkeypatch, scores, taken=(), levels=None):
    """Cuts as if the detector had given these scores, one per 32 ms."""
    levels = np.ones(len(scores)) if levels is None else levels
    monkeypatch.setattr(speech, "_listen", lambda clip: [(scores, levels, 512 * len(scores))])
    return cut(None, taken=taken)


@pytest.fixture
def abui(shared):
    return shared / "corpora" / "abui" / "untranscribed.wav"


@pytest.mark.parametrize("decibels", [0, -50])
def test_a_field_recording_is_cut_alike_at_any_level(abui, tmp_path, decibels):
    soundfile.write(tmp_path / "a.wav", read(Clip(abui, 0, 20)) * 10 ** (decibels / 20), 16000, "FLOAT")
    inside, outside, in_word = score(cut(tmp_path / "a.wav"), ABUI_SPEECH, 18.8)
    assert (inside, in_word) == (100, 0)
    assert outside > 70


def test_times_are_the_files_and_taken_spans_are_left_alone(abui):
    ((start, end),) = cut(abui, 5, 15.5, taken=[(12.3, 14.4)])
    assert start == pytest.approx(10.6, abs=0.2)
    assert end == pytest.approx(11.75, abs=0.25)


def test_each_channel_has_its_own_speech(abui, tmp_path):
    samples = read(Clip(abui, 0, 5))
    soundfile.write(tmp_path / "a.wav", np.stack([0 * samples, samples], axis=1), 16000)
    assert [len(cut(tmp_path / "a.wav", channel=channel)) for channel in (0, 1)] == [0, 1]


def test_faint_speech_in_noise_is_found(shared, tmp_path):
    files = [row.audio for row in read_table(shared / "corpora" / "mboshi" / "pool.tsv")]
    placed = build_recording(tmp_path / "a.wav", files, 120, level=(-45, -20), snr=(0, 10))
    spoken = [stretch for _, _, stretches in placed for stretch in stretches]
    inside, outside, _ = score(cut(tmp_path / "a.wav"), spoken, spoken[-1][1])
    assert inside > 97
    assert outside > 70


@pytest.mark.parametrize("length", [1, 511, 16000 * 40])
@pytest.mark.parametrize("loudness", [0, 0.001, 0.2])
def test_silence_and_hiss_hold_no_utterances(tmp_path, length, loudness):
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, loudness, length), 16000)
    assert cut(tmp_path / "a.wav") == []


@pytest.mark.parametrize("seed", range(20))
def test_all_free_speech_is_inside_ordered_short_utterances(monkeypatch, seed):
    random = np.random.default_rng(seed)
    lengths = np.stack([random.geometric(0.1, 40), 15 + random.geometric(0.01 * random.random() + 0.001, 40)])
    scores = np.repeat(np.tile([0.0, 1.0], 40), lengths.T.ravel())
    duration = len(scores) * 0.032
    taken = [(at, at + random.uniform(0, 20)) for at in random.uniform(-5, duration, seed % 8)]
    found = cut_scores(monkeypatch, scores, taken)
    assert all(0 <= start < end <= duration and end - start <= 25 for start, end in found)
    assert all(one[1] <= other[0] for one, other in itertools.pairwise(found))
    assert not any(start < high and low < end for start, end in found for low, high in taken)
    times = (np.flatnonzero(scores) + 0.5) * 0.032
    covered = [(low - 0.35, high + 0.35) for low, high in taken] + found
    assert np.any([(start <= times) & (times <= end) for start, end in covered], axis=0).all()


def test_a_long_stretch_is_cut_at_its_longest_pause(monkeypatch):
    scores = np.ones(600)
    scores[150:158] = scores[300:314] = scores[450:458] = 0
    assert cut_scores(monkeypatch, scores) == [(0, 9.75), (9.848, 19.2)]


def test_speech_with_no_pause_is_cut_where_it_is_quietest(monkeypatch):
    levels = np.ones(1000)
    levels[398:403] = 0.1
    assert cut_scores(monkeypatch, np.ones(1000), levels=levels) == [(0, 12.8), (12.8, 32)]


def test_progress_is_in_seconds_and_torch_stays_out(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(16000 * 40), 16000)
    code = (
        "import sys, pathlib; from earmark.audio.speech import *;"
        "steps = list(find_utterances(Clip(pathlib.Path(sys.argv[1]), 2, 40)));"
        "print(len(steps), steps[-1].done, steps[-1].total, 'torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.wav"], text=True)
    assert printed.split() == ["3", "38.0", "38", "False"]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(EarmarkError, match=r"gone\.wav is missing"):
        cut(tmp_path / "gone.wav")
