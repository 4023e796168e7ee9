"""Train the heads that a new project starts from, on synthetic speech in made-up words.

Run it in Earmark's environment, with the default encoder installed and espeak-ng on the path. Piper is GPL,
so it is run as a separate program, from an environment of its own:

    python packaging/make_starters.py PYTHON_WITH_PIPER
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download

from earmark.progress import finish
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.encoder_catalog import BUILT_IN_ENCODER, DEFAULT_ENCODER, encoder_spec
from earmark.recognizer.encoders import load_encoder
from earmark.recognizer.examples import Example
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.head_training import train_head
from earmark.recognizer.starters import write_starter

RATE = 16_000
PIPER_VOICES = {
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium": 170,
    "en/en_US/john/medium/en_US-john-medium": 170,
    "en/en_GB/cori/high/en_GB-cori-high": 40,
}
# Languages whose spelling is close to the IPA for the letters that they are given.
ESPEAK_LANGUAGES = ("sw", "fi", "id", "eo", "tr", "hr", "et", "ro")
ESPEAK_VARIANTS = ("m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "f5")
ESPEAK_UTTERANCES = 320
VOWELS = {"a": 5, "e": 3, "i": 4, "o": 3, "u": 3}
CONSONANTS = dict.fromkeys("ptkmnsl", 3) | dict.fromkeys("bdrfhvz", 2)
IPA_VOWELS = VOWELS | {"ɛ": 1, "ɔ": 1, "ə": 1}
IPA_CONSONANTS = CONSONANTS | dict.fromkeys("gwy", 3) | dict.fromkeys("ŋʃʒ", 1)
AS_PIPER_WRITES = str.maketrans({"y": "j", "g": "ɡ", "r": "ɾ", "a": "ɑ"})


def syllables(
    rng: np.random.Generator, consonants: dict[str, int], vowels: dict[str, int]
) -> list[list[str]]:
    """A sentence, as words of syllables."""

    def pick(weights: dict[str, int], chance: float = 1.0) -> str:
        shares = np.array(list(weights.values())) / sum(weights.values())
        return str(rng.choice(list(weights), p=shares)) if rng.random() < chance else ""

    return [
        [
            pick(consonants, 0.95 if at else 0.8) + pick(vowels) + pick(consonants, 0.15)
            for at in range(rng.choice([1, 2, 2, 3, 3, 4]))
        ]
        for _ in range(rng.integers(3, 9))
    ]


def spelled(words: list[list[str]]) -> str:
    return " ".join(map("".join, words))


def piper(python: str, voice: str, count: int, rng: np.random.Generator) -> list[tuple[str, np.ndarray]]:
    hf_hub_download("rhasspy/piper-voices", f"{voice}.onnx.json")
    model = hf_hub_download("rhasspy/piper-voices", f"{voice}.onnx")
    sentences = [syllables(rng, IPA_CONSONANTS, IPA_VOWELS) for _ in range(count)]
    lines = []
    for words in sentences:
        stressed = [[f"{s[0]}ˈ{s[1:]}" if at == len(w) - 2 else s for at, s in enumerate(w)] for w in words]
        lines.append(f"[[ {spelled(stressed).translate(AS_PIPER_WRITES)}. ]]\n")
    with tempfile.TemporaryDirectory() as folder:
        command = [python, "-m", "piper", "-m", model, "-d", folder, "--length-scale", "0.9"]
        subprocess.run(command, input="".join(lines), text=True, check=True, capture_output=True)
        files = sorted(Path(folder).iterdir(), key=lambda path: int(path.stem))  # named by time
        return [(spelled(words), roughened(path, rng)) for words, path in zip(sentences, files, strict=True)]


def espeak(rng: np.random.Generator) -> tuple[str, np.ndarray]:
    text = spelled(syllables(rng, CONSONANTS, VOWELS))
    voice = f"{rng.choice(ESPEAK_LANGUAGES)}+{rng.choice(ESPEAK_VARIANTS)}"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "speech.wav")
        subprocess.run(
            ["espeak-ng", "-v", voice, "-s", str(rng.integers(140, 210)), "-w", path, text], check=True
        )
        return text, roughened(path, rng)


def roughened(path: Path, rng: np.random.Generator) -> np.ndarray:
    """Another pitch, pauses at both ends, a little echo, noise, and any level."""
    samples, rate = soundfile.read(path)
    samples = soxr.resample(samples, rate * rng.uniform(0.9, 1.12), RATE)
    samples = np.pad(samples / samples.std(), rng.integers(RATE // 20, RATE // 2, 2))
    echo = rng.normal(size=RATE // 8) * np.exp(-np.arange(RATE // 8) / rng.uniform(50, 500))
    samples = (
        samples + rng.uniform(0, 0.5) * np.convolve(samples, echo / np.linalg.norm(echo))[: len(samples)]
    )
    hertz = np.maximum(np.fft.rfftfreq(len(samples), 1 / RATE), 100)
    noise = np.fft.irfft(
        np.fft.rfft(rng.normal(size=len(samples))) / hertz ** rng.uniform(0, 1), len(samples)
    )
    samples = samples + noise / noise.std() * 10 ** (-rng.uniform(12, 40) / 20)
    return (samples * 10 ** rng.uniform(-2, -0.9)).astype(np.float32)


def main(python: str) -> None:
    rng = np.random.default_rng(0)
    speech = [pair for voice, count in PIPER_VOICES.items() for pair in piper(python, voice, count, rng)]
    speech += [espeak(rng) for _ in range(ESPEAK_UTTERANCES)]
    alphabet = Alphabet.of(text for text, _ in speech)
    print(f"{sum(len(wave) for _, wave in speech) / RATE / 60:.0f} minutes of speech", flush=True)
    for name in (DEFAULT_ENCODER, BUILT_IN_ENCODER):
        encoder = load_encoder(encoder_spec(name))
        examples = [
            Example(Features.of(encoder.encode([wave])[0]), alphabet.encode(text)) for text, wave in speech
        ]
        write_starter(name, finish(train_head(examples, alphabet.units, seed=0)), alphabet.units)


if __name__ == "__main__":
    main(sys.argv[1])
