import hashlib
import re
import subprocess
import sys
import tracemalloc

import av
import numpy as np
import pytest
import soundfile

from earmark.audio.reading import AudioInfo, Clip, fingerprint, probe, read, stream
from earmark.errors import EarmarkError


def sweep(seconds, rate, delay=0.0):
    """A sound that never repeats, so that a span read from the wrong place shows."""
    t = np.arange(round(seconds * rate)) / rate + delay
    return (0.4 * np.sin(2 * np.pi * (200 * t + 40 * t**2))).astype(np.float32)


def encode(path, codec, rate=48000, seconds=12, picture=False, sound_from=0, **options):
    with av.open(str(path), "w", options=options) as container:
        video = container.add_stream("mpeg4", rate=25, width=32, height=32) if picture else None
        if codec:
            track = container.add_stream(codec, rate=rate, layout="stereo")
            frame = av.AudioFrame.from_ndarray(np.tile(sweep(seconds, rate), (2, 1)), "fltp", "stereo")
            frame.sample_rate, frame.pts = rate, sound_from * rate
            container.mux([*track.encode(frame), *track.encode()])
        if video:
            for _ in range(25 * seconds):
                container.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
            container.mux(video.encode())
    return path


def whole(path, rate=16000):
    return read(Clip(path, 0, probe(path).duration), rate)


@pytest.mark.parametrize(
    ("name", "subtype", "rate"),
    [
        ("a.wav", "PCM_U8", 8000),
        ("a.wav", "PCM_16", 16000),
        ("a.wav", "PCM_24", 44100),
        ("a.wav", "PCM_32", 96000),
        ("a.wav", "FLOAT", 192000),
        ("a.wav", "DOUBLE", 22050),
        ("a.aiff", "PCM_16", 48000),
        ("a.flac", "PCM_24", 44100),
        ("запись 録音 50%#?.flac", "PCM_16", 11025),
        ("запись 録音.wav", "PCM_16", 32000),
    ],
)
def test_lossless_files_give_the_signal_at_the_rate_asked_for(tmp_path, name, subtype, rate):
    path = tmp_path / (name.replace("?", "") if sys.platform == "win32" else name)
    soundfile.write(path, sweep(4, rate), rate, subtype)
    assert probe(path) == AudioInfo(4, rate, 1)
    samples = read(Clip(path, 2.345, 3.5))
    assert samples.dtype == np.float32
    np.testing.assert_allclose(samples, sweep(1.155, 16000, 2.345), atol=0.015 if rate == 8000 else 1e-3)
    assert len(whole(path)) == 64000


@pytest.mark.parametrize(
    ("name", "codec", "rate", "picture"),
    [
        ("a.mp3", "libmp3lame", 44100, False),
        ("a.opus", "libopus", 48000, False),
        ("a.ogg", None, 44100, False),
        ("a.m4a", "aac", 44100, False),
        ("a.mp4", "aac", 48000, True),
        ("a.mov", "pcm_s16le", 48000, True),
        ("a.avi", "pcm_u8", 48000, True),
        ("a.mkv", "aac", 48000, True),
        ("a.webm", "libopus", 48000, False),
    ],
)
def test_every_span_of_a_compressed_file_is_in_its_place(tmp_path, name, codec, rate, picture):
    path = tmp_path / name
    if codec:
        encode(path, codec, rate, picture=picture)
    else:
        clicks = 0.3 * (np.arange(12 * rate) % 30011 == 0)  # these make Vorbis change its block size
        soundfile.write(path, sweep(12, rate) + clicks, rate)
    assert probe(path).duration == pytest.approx(12, abs=0.03)
    everything = whole(path)
    assert np.std(everything[:190000] - sweep(12, 16000)[:190000]) < 0.02
    for first in np.random.default_rng(0).integers(0, 180000, 12):
        span = read(Clip(path, first / 16000, first / 16000 + 0.5))
        assert np.std(span - everything[first : first + 8000]) < 0.004  # one sample's shift gives 0.008


def test_an_mpeg_stream_is_sought_between_its_frames(tmp_path):
    path = encode(tmp_path / "a.mpg", "mp2")
    assert probe(path).duration == pytest.approx(12, abs=0.03)
    everything = whole(path)
    for second in range(1, 11):
        span = read(Clip(path, second, second + 1))
        assert np.std(span - everything[second * 16000 :][:16000]) < 0.004


def test_sound_that_starts_late_in_a_video_keeps_the_videos_time(tmp_path):
    path = encode(tmp_path / "a.mkv", "pcm_s16le", seconds=3, picture=True, sound_from=2)
    assert probe(path).duration == pytest.approx(5, abs=0.002)
    samples = whole(path, 48000)
    assert not samples[:96000].any()
    np.testing.assert_allclose(samples[96000:144000], sweep(1, 48000), atol=1e-3)


def test_channels_are_mixed_or_chosen(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, np.tile([0.5, -0.25], (1600, 1)), 16000)
    assert [read(Clip(path, 0, 1, channel))[0] for channel in (None, 0, 1)] == [0.125, 0.5, -0.25]
    with pytest.raises(EarmarkError, match="no channel 3"):
        read(Clip(path, 0, 1, 2))


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_spans_beyond_the_file_give_what_exists(tmp_path, name):
    soundfile.write(tmp_path / name, sweep(2, 44100), 44100)
    spans = [(-1, 0.5), (1.5, 99), (50, 60), (1, 1), (1, 0.5)]
    assert [len(read(Clip(tmp_path / name, *span))) for span in spans] == [8000, 8000, 0, 0, 0]


def test_damaged_float_samples_become_silence(tmp_path):
    samples = sweep(1, 48000)
    samples[[100, 200, 300]] = np.nan, np.inf, -1e30
    soundfile.write(tmp_path / "a.wav", samples, 48000, "FLOAT")
    np.testing.assert_allclose(whole(tmp_path / "a.wav")[500:-500], sweep(1, 16000)[500:-500], atol=1e-3)


@pytest.mark.parametrize("name", ["a.wav", "a.aiff", "a.flac", "a.mp3", "a.ogg"])
def test_a_truncated_file_is_as_long_as_what_is_left(tmp_path, name):
    path = tmp_path / name
    soundfile.write(path, np.random.default_rng(0).uniform(-0.3, 0.3, 320000), 16000)
    before = whole(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    duration = probe(path).duration
    assert 8 < duration < 10.5
    after = read(Clip(path, 0, 20))
    assert len(after) == round(duration * 16000)
    np.testing.assert_allclose(after[:-2000], before[: len(after) - 2000], atol=1e-4)


@pytest.mark.parametrize("size", [0, 30000, 0xFFFFFFFF])
def test_a_wav_header_that_was_never_finished(tmp_path, size):
    path = tmp_path / "a.wav"
    soundfile.write(path, sweep(5, 16000), 16000, "PCM_24")
    data = bytearray(path.read_bytes())
    at = data.index(b"data") + 4
    data[4:8] = data[at : at + 4] = size.to_bytes(4, "little")
    path.write_bytes(data)
    assert probe(path).duration == 5
    np.testing.assert_allclose(read(Clip(path, 3, 5)), sweep(2, 16000, 3), atol=1e-4)


def test_metadata_after_the_sound_is_not_sound(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, sweep(1, 16000), 16000)
    path.write_bytes(path.read_bytes() + b"iXML" + (9000).to_bytes(4, "little") + b"x" * 9000)
    assert probe(path).duration == 1


def test_a_variable_rate_mp3_with_no_length_header(tmp_path):
    path = tmp_path / "a.mp3"
    noise = np.random.default_rng(0).uniform(-0.3, 0.3, 441000)
    soundfile.write(
        path, np.concatenate([noise, 0 * noise]), 44100, bitrate_mode="VARIABLE", compression_level=0
    )
    path.write_bytes(path.read_bytes().replace(b"Xing", bytes(4), 1))
    assert probe(path).duration == pytest.approx(20, abs=0.1)


def test_hours_are_streamed_and_sought_in_little_memory(tmp_path):
    path = tmp_path / "a.flac"
    with soundfile.SoundFile(path, "w", 8000, 1) as file:
        for _ in range(120):
            file.write(np.zeros(60 * 8000, np.int16))
        file.write(sweep(2, 8000))
    tracemalloc.start()
    try:
        assert sum(map(len, stream(Clip(path, 0, 900)))) == 900 * 16000
        assert tracemalloc.get_traced_memory()[1] < 10e6
    finally:
        tracemalloc.stop()
    np.testing.assert_allclose(read(Clip(path, 7201, 7202), 8000), sweep(1, 8000, 1), atol=1e-4)


def test_bad_files_are_named_with_their_cause(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.mp3").write_text("These are field notes.\n" * 50)
    (tmp_path / "stub.wav").write_bytes(b"RIFF\0\0\0\0WAVEfmt ")
    (tmp_path / "folder.wav").mkdir()
    soundfile.write(tmp_path / "header.wav", np.zeros(0), 16000)
    encode(tmp_path / "mute.mp4", None, seconds=1, picture=True)
    causes = {
        "gone.wav": "is missing",
        "empty.wav": "is empty",
        "text.mp3": "is damaged",
        "stub.wav": "is damaged",
        "folder.wav": "could not be read",
        "header.wav": "holds no sound",
        "mute.mp4": "has no sound track",
    }
    for name, cause in causes.items():
        with pytest.raises(EarmarkError, match=f"{name} {cause}"):
            probe(tmp_path / name)


def test_a_playlist_does_not_open_other_files(tmp_path):
    soundfile.write(tmp_path / "private.wav", sweep(1, 16000), 16000)
    path = tmp_path / "list.mp4"
    path.write_text("ffconcat version 1.0\nfile private.wav\n")
    with av.open(str(path)) as unguarded:
        assert unguarded.streams.audio
    with pytest.raises(EarmarkError, match="not a kind of recording"):
        probe(path)


def test_fingerprint(tmp_path):
    (tmp_path / "a.wav").write_bytes(b"sound" * 100000)
    assert fingerprint(tmp_path / "a.wav") == hashlib.sha256(b"sound" * 100000).hexdigest()[:32]
    with pytest.raises(EarmarkError, match=r"b\.wav is missing"):
        fingerprint(tmp_path / "b.wav")


def test_importing_the_audio_package_loads_nothing_heavy():
    code = (
        "import sys, earmark.audio.playback, earmark.audio.speech;"
        "print(sorted({'av', 'onnxruntime', 'sounddevice', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("packet", [0, 1, 50, -2, -1])
def test_a_damaged_timestamp_moves_no_sound(tmp_path, packet):
    path = encode(tmp_path / "a.mpg", "mp2", seconds=5)
    before, data = (probe(path), read(Clip(path, 3, 4))), bytearray(path.read_bytes())
    stamps = [found.end() for found in re.finditer(rb"(?s)\x00\x00\x01\xc0..", data)]
    data[stamps[packet]] |= 2  # three hours later
    path.write_bytes(data)
    assert probe(path).duration == pytest.approx(before[0].duration, abs=0.03)
    np.testing.assert_allclose(read(Clip(path, 3, 4)), before[1], atol=1e-3)
