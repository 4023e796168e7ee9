"""How well an hour of Mboshi with noisy pauses is cut by `earmark import`, and in how much memory.

    EARMARK_TEST_DATA=... python -m tests.benchmarks.long_recording

The pool has no word times, so its speech is found in each clean utterance before noise is added: the 10 ms
frames within 30 dB of its loud ones and clear of its own room noise, with silences under 0.2 s bridged, and
without taps and rustles (stretches with less than 80 ms within 15 dB of the loud frames). A cut inside such a
stretch counts as inside a word, even if it falls between two. All other time is pause. A second recording
checks that against real word times: the test utterances, with the corpus's own automatic alignments.

Every start and end of an utterance is a cut. The detector was tuned on dev.tsv and AN4, with other noise.
"""

import itertools
import multiprocessing
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile
from scipy import ndimage, signal

from earmark.audio.reading import Clip, probe, read
from earmark.cli.main import main as earmark
from earmark.corpus.project import Project
from earmark.corpus.records import Kind
from earmark.formats.table import read_table

RATE = 48000
FRAME = 0.01


def build_recording(path, utterances, seconds=3600, seed=0, snr=(10, 25), level=(-12, 0), colour=1.0):
    """Writes audio files one after another as 48 kHz 24-bit stereo, until `seconds` are filled.

    Pauses last 0.3 to 3 s, and some hold a knock. Each utterance draws its level and its signal-to-noise
    ratio from the given ranges, in dB. The noise has a 1/f**colour spectrum and mains hum, and runs under
    the speech too. Returns (file, its start, its stretches of speech) per utterance, in seconds.
    """
    random = np.random.default_rng(seed)
    placed = []
    with soundfile.SoundFile(path, "w", RATE, 2, "PCM_24") as recording:
        for file in utterances:
            if recording.frames >= seconds * RATE:
                break
            clean = read(Clip(file, 0, probe(file).duration), RATE)
            stretches = _loud_stretches(clean)
            if not stretches:
                continue
            spoken = np.concatenate([clean[round(a * RATE) : round(b * RATE)] for a, b in stretches])
            loudness = 0.05 * 10 ** (random.uniform(*level) / 20)
            pause = np.zeros(round(random.uniform(0.3, 3) * RATE))
            if random.random() < 0.3:
                knock = random.standard_normal(RATE // 10) * np.exp(-np.arange(RATE // 10) / 600)
                at = random.integers(len(pause) - len(knock))
                pause[at : at + len(knock)] = 2 * loudness * knock
            sound = np.concatenate([pause, clean * loudness / spoken.std()])
            noise = _noise(random, len(sound), colour) * loudness / 10 ** (random.uniform(*snr) / 20)
            start = (recording.frames + len(pause)) / RATE
            placed.append((file, start, [(start + a, start + b) for a, b in stretches]))
            recording.write(np.clip(np.outer(sound, [1, 0.8]) + noise, -1, 1))
    return placed


def score(found, speech, duration):
    """Percentages: speech inside the found utterances, pauses outside them, and cuts inside a word."""
    inside, spoken = _mask(found, duration), _mask(speech, duration)
    cuts = np.ravel(found)[:, None]
    starts, ends = np.transpose(speech)
    in_word = ((starts < cuts) & (cuts < ends)).any(axis=1)
    return 100 * inside[spoken].mean(), 100 * (1 - inside[~spoken].mean()), 100 * in_word.mean()


def _mask(spans, duration):
    mask = np.zeros(round(duration / FRAME), bool)
    for start, end in spans:
        mask[round(start / FRAME) : round(end / FRAME)] = True
    return mask


def _loud_stretches(clean):
    voice = signal.sosfilt(signal.butter(2, (150, 4000), "bandpass", fs=RATE, output="sos"), clean)
    size = round(FRAME * RATE)
    power = np.square(voice[: len(voice) // size * size]).reshape(-1, size).mean(axis=1)
    room, peak = np.percentile(power, [10, 95])
    loud = np.pad(power > max(peak / 1000, min(10 * room, peak / 30)), 20)
    loud = ndimage.binary_closing(ndimage.binary_opening(loud, np.ones(5)), np.ones(20))
    runs = np.flatnonzero(np.diff(loud)).reshape(-1, 2) - 19
    return [(a * FRAME, b * FRAME) for a, b in runs.tolist() if np.sum(power[a:b] > peak / 30) >= 8]


def _noise(random, length, colour):
    size = 1 << length.bit_length()
    slope = np.maximum(np.fft.rfftfreq(size, 1 / RATE), 50) ** (-colour / 2)
    noise = np.fft.irfft(np.fft.rfft(random.standard_normal((2, size))) * slope)[:, :length]
    hum = sum(np.sin(2 * np.pi * 50 * k * np.arange(length) / RATE) / k for k in (1, 2, 3))
    noise = noise / noise.std() + 0.3 * hum
    return (noise / noise.std()).T


def _aligned_words(mboshi):
    """Each file's words, from the first to the last of their aligned sounds."""
    sounds = read_table(mboshi / "sounds_pool.tsv") + read_table(mboshi / "sounds_test.tsv")
    words = defaultdict(list)
    for (file, _), group in itertools.groupby(sounds, lambda row: (row.audio, row.extra["word"])):
        rows = list(group)
        words[file].append((rows[0].start, rows[-1].end))
    return words


def _import(path):
    """The whole command, in a fresh process. Its peak also holds this script's own libraries."""
    folder = path.with_name("project")
    if earmark(["import", str(folder), str(path)]):
        raise RuntimeError(f"{path} was not imported.")
    with Project(folder) as project:
        return [(item.start, item.end) for item in project.items.all(Kind.UTTERANCE)], _peak_megabytes()


def _peak_megabytes():
    if sys.platform != "linux":
        return float("nan")
    # Unlike getrusage's, this peak does not start from the parent process's.
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def main():
    mboshi = Path(os.environ["EARMARK_TEST_DATA"]) / "corpora" / "mboshi"
    pool = [row.audio for row in read_table(mboshi / "pool.tsv")]
    aligned = _aligned_words(mboshi)
    recordings = [
        ("pool", pool, None, {}),
        ("test, aligned words", list(aligned), aligned, {"seed": 1}),
        ("pool, faint", pool[::-1], None, {"seconds": 600, "seed": 2, "level": (-45, -20), "snr": (0, 10)}),
    ]
    for name, files, words, options in recordings:
        with tempfile.TemporaryDirectory() as folder, multiprocessing.get_context("spawn").Pool(1) as worker:
            path = Path(folder) / "long.wav"
            placed = build_recording(path, files, **options)
            duration = probe(path).duration
            found, megabytes = worker.apply(_import, (path,))
        speech = [stretch for _, _, stretches in placed for stretch in stretches]
        if words:
            speech = [(start + a, start + b) for file, start, _ in placed for a, b in words[file]]
        inside, outside, in_word = score(found, speech, duration)
        lengths = np.diff(found).ravel()
        print(
            f"{name}: {duration / 60:.0f} min, peak {megabytes:.0f} MB; speech inside {inside:.1f}%, "
            f"pauses outside {outside:.1f}%, cuts in a word {in_word:.1f}%; {len(found)} utterances, "
            f"{100 * np.mean((lengths >= 2) & (lengths <= 12)):.0f}% of 2-12 s, longest {lengths.max():.1f} s"
        )


if __name__ == "__main__":
    main()
