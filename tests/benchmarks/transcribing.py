"""`earmark transcribe` beside faster-whisper (small, int8), each as a whole command on one long WAV file.

    python -m tests.benchmarks.transcribing WORK_FOLDER [MINUTES]

The file is Mboshi utterances end to end, an hour of them by default. Whisper does not know the language and
is told that it is its neighbour Lingala, so only the time is compared.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import soundfile

from earmark.audio.reading import Clip, probe, read
from earmark.formats.table import read_table
from tests.benchmarks.environments import environment, run_peer
from tests.benchmarks.speech_projects import mboshi, trained_project


def recording(work, minutes):
    path = work / f"{minutes}-minutes.wav"
    if not path.exists():
        rows = reversed(read_table(mboshi("pool.tsv")))
        with soundfile.SoundFile(path, "w", 16000, 1) as file:
            while (lacking := minutes * 60 * 16000 - file.frames) > 0:
                audio = next(rows).audio
                file.write(read(Clip(audio, 0, probe(audio).duration))[:lacking])
    return path


def converted(work):
    """The peer's environment, and the model in its format."""
    programs, model = environment(work, "faster-whisper", "faster-whisper"), work / "whisper-small-ct2"
    if not model.exists():
        converter = environment(work, "converter", "ctranslate2", "transformers", "torch==2.13.0")
        command = [converter / "ct2-transformers-converter", "--model", "openai/whisper-small"]
        command += ["--output_dir", model, "--quantization", "int8"]
        subprocess.run([*command, "--copy_files", "tokenizer.json", "preprocessor_config.json"], check=True)
    return programs, model


def main():
    work, minutes = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 60
    audio, model, (programs, theirs) = recording(work, minutes), trained_project(work, 20)[1], converted(work)
    began = time.perf_counter()
    command = [sys.executable, "-m", "earmark", "transcribe", model, audio, "--json"]
    assert json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    own = time.perf_counter() - began
    print(f"Earmark has taken {own:.0f} s.", file=sys.stderr, flush=True)
    assert run_peer(programs, "faster_whisper_run.py", theirs, audio)
    peer = time.perf_counter() - began - own
    print("| Audio | Earmark | faster-whisper | Ratio |\n|---|---|---|---|")
    print(f"| {minutes} min | {own:.0f} s | {peer:.0f} s | {peer / own:.1f}x |")


if __name__ == "__main__":
    main()
