"""Make the demo corpus in resources/demo from sentences.txt and three Piper voices.

Piper is GPL, so it is run as a separate program, from an environment of its own:

    pip install piper-tts==1.8.0 huggingface_hub soundfile soxr
    python packaging/demo/make_demo.py

The seed fixes the sentences, speakers, order and noise. Piper draws its own intonation, so each
run gives slightly different audio and times.
"""

import csv
import itertools
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download

HERE = Path(__file__).resolve().parent
OUTPUT = HERE.parents[1] / "resources" / "demo"
SEED = 7
RATE = 16_000
MOST_CALLS_PER_TYPE = 50
CALLS_PER_RECORDING = 25
MARGIN = 0.1  # seconds of pause kept at each end of an utterance
OPUS_LEVEL = 0.93  # libsndfile's scale: about 23 kbit/s

LJSPEECH = "en/en_US/ljspeech/medium/en_US-ljspeech-medium"
JOHN = "en/en_US/john/medium/en_US-john-medium"
CORI = "en/en_GB/cori/high/en_GB-cori-high"


@dataclass(frozen=True)
class Speaker:
    name: str
    voice: str
    pitch: float  # factor on every frequency, so the formants move too
    length: float  # factor on duration
    share: float  # of the calls


@dataclass(frozen=True)
class Call:
    text: str
    label: str
    speaker: Speaker


SPEAKERS = [
    Speaker("caller1", LJSPEECH, 1.00, 1.00, 0.18),
    Speaker("caller2", LJSPEECH, 0.92, 1.08, 0.14),
    Speaker("caller3", LJSPEECH, 1.06, 0.95, 0.12),
    Speaker("caller4", JOHN, 1.00, 1.00, 0.18),
    Speaker("caller5", JOHN, 0.94, 1.08, 0.12),
    Speaker("caller6", JOHN, 1.08, 0.97, 0.12),
    Speaker("caller7", CORI, 1.00, 1.05, 0.14),
]


def expand(template: str) -> list[str]:
    """Every sentence that a template's {a|b} choices allow."""
    parts = [part.split("|") for part in re.split(r"[{}]", template)]
    return ["".join(choice) for choice in itertools.product(*parts)]


def draw_calls(rng: np.random.Generator) -> list[Call]:
    """Distinct sentences, spread evenly over call types and templates, in random order."""
    calls = []
    shares = [speaker.share for speaker in SPEAKERS]
    for section in (HERE / "sentences.txt").read_text(encoding="utf-8").split("\n[")[1:]:
        heading, *templates = section.strip().splitlines()
        wordings = [rng.permutation(expand(template)).tolist() for template in templates]
        in_turn = [text for turn in itertools.zip_longest(*wordings) for text in turn if text]
        for text in in_turn[:MOST_CALLS_PER_TYPE]:
            calls.append(Call(text, heading.rstrip("]"), SPEAKERS[rng.choice(len(SPEAKERS), p=shares)]))
    return [calls[index] for index in rng.permutation(len(calls))]


def speak(speaker: Speaker, texts: list[str]) -> list[np.ndarray]:
    """Each text as samples at RATE, without Piper's leading and trailing silence."""
    hf_hub_download("rhasspy/piper-voices", f"{speaker.voice}.onnx.json")
    model = hf_hub_download("rhasspy/piper-voices", f"{speaker.voice}.onnx")
    # Raising the pitch by resampling shortens the speech, so Piper speaks that much more slowly.
    length = speaker.length * speaker.pitch
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, "-m", "piper", "-m", model, "-d", folder, "--length-scale", str(length)],
            input="".join(f"{text}.\n" for text in texts),
            text=True,
            check=True,
        )
        # Piper names each file by the time at which it was made.
        clips = [soundfile.read(path) for path in sorted(Path(folder).iterdir(), key=lambda p: int(p.stem))]
    return [trim(soxr.resample(samples, rate * speaker.pitch, RATE)) for samples, rate in clips]


def trim(samples: np.ndarray) -> np.ndarray:
    loud = np.flatnonzero(np.abs(samples) > 0.02 * np.abs(samples).max())
    return samples[loud[0] : loud[-1] + 1]


def room_noise(count: int, rng: np.random.Generator) -> np.ndarray:
    """Pink to brownish noise with a little mains hum, at unit power."""
    hertz = np.maximum(np.fft.rfftfreq(count, 1 / RATE), 100)
    noise = np.fft.irfft(np.fft.rfft(rng.normal(size=count)) / hertz ** rng.uniform(0.5, 0.9), count)
    noise = noise / noise.std() + 0.3 * np.sin(2 * np.pi * 120 * np.arange(count) / RATE)
    return noise / noise.std()


def record(clips: list[np.ndarray], rng: np.random.Generator) -> tuple[np.ndarray, list[tuple[float, float]]]:
    """One noisy recording of the clips, and where each lies in it, in seconds."""
    level = 0.06
    pieces, spans = [np.zeros(RATE // 2)], []
    for clip in clips:
        start = sum(map(len, pieces)) / RATE
        spans.append((start - MARGIN, start + len(clip) / RATE + MARGIN))
        pieces.append(clip / clip.std() * level * rng.uniform(0.8, 1.2))
        pieces.append(np.zeros(int(rng.uniform(0.55, 0.9) * RATE)))
    speech = np.concatenate(pieces)
    decibels_below_speech = rng.uniform(22, 30)
    noise = room_noise(len(speech), rng) * level * 10 ** (-decibels_below_speech / 20)
    return np.clip(speech + noise, -1, 1), spans


def main() -> None:
    rng = np.random.default_rng(SEED)
    calls = draw_calls(rng)
    clips: dict[Call, np.ndarray] = {}
    for speaker in SPEAKERS:
        own = [call for call in calls if call.speaker == speaker]
        clips.update(zip(own, speak(speaker, [call.text for call in own]), strict=True))
    with (OUTPUT / "calls.tsv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(["audio", "start", "end", "text", "speaker", "label"])
        for number, first in enumerate(range(0, len(calls), CALLS_PER_RECORDING), 1):
            name = f"calls{number:02}.ogg"
            batch = calls[first : first + CALLS_PER_RECORDING]
            samples, spans = record([clips[call] for call in batch], rng)
            soundfile.write(OUTPUT / name, samples, RATE, subtype="OPUS", compression_level=OPUS_LEVEL)
            for call, (start, end) in zip(batch, spans, strict=True):
                table.writerow([name, f"{start:.2f}", f"{end:.2f}", call.text, call.speaker.name, call.label])


if __name__ == "__main__":
    main()
