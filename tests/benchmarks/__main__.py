"""Reruns the benchmarks one after another, and keeps what each prints in WORK_FOLDER/NAME.md.

    EARMARK_TEST_DATA=... python -m tests.benchmarks WORK_FOLDER [speed|safety|accuracy|NAME ...]

It needs Linux with xvfb-run, a quiet machine, and 15 GB in WORK_FOLDER. It fetches the default encoder
and the peers, but for Kaldi's `lattice-mbr-decode`, which must be on PATH.
"""

import subprocess
import sys
from pathlib import Path

from tests.benchmarks.speech_projects import mboshi, trained_project

# The arguments of each benchmark, by group.
GROUPS = {
    "speed": {
        "decoding": ["{work}"],
        "lattices": [],
        "encoding": [],
        "transcribing": ["{work}"],
        "rounds": ["{work}"],
        "scale": ["{work}/scale", "--features", "{work}/features"],
        "desk_latency": [],
        "long_recording": [],
    },
    "safety": {"kills": ["{work}/kills"], "fuzzing": ["{work}/fuzzing"]},
    "accuracy": {
        "learning": ["{work}"],
        "rivals": ["{work}"],
        "typist": ["{test}", "--model", "{model}", "--features", "{work}/features"],
        "labels": ["{work}/labels"],
        "sounds": ["{work}/sounds", "--features", "{work}/features"],
        "alignment": ["{model}", "{work}/features"],
        "variants": ["{work}/features", "{model}"],
    },
}
ARGUMENTS = {name: words for group in GROUPS.values() for name, words in group.items()}
WITH_A_WINDOW = {"scale", "desk_latency"}


def run(name, work):
    model = trained_project(work, 60)[1] if "{model}" in ARGUMENTS[name] else None
    words = [word.format(work=work, model=model, test=mboshi("test.tsv")) for word in ARGUMENTS[name]]
    command = ["xvfb-run", "-a"] * (name in WITH_A_WINDOW) + [
        sys.executable,
        "-m",
        f"tests.benchmarks.{name}",
    ]
    done = subprocess.run([*command, *words], stdout=subprocess.PIPE, encoding="utf-8", check=False)
    (work / f"{name}.md").write_text(done.stdout, "utf-8")
    print(f"## {name}\n\n{done.stdout}", flush=True)
    return done.returncode == 0


def main():
    names = [name for word in sys.argv[2:] or GROUPS for name in GROUPS.get(word, [word])]
    if len(sys.argv) < 2 or not ARGUMENTS.keys() >= set(names):
        sys.exit(f"{__doc__}\nThe names are {', '.join(ARGUMENTS)}.")
    work = Path(sys.argv[1]).resolve()
    work.mkdir(parents=True, exist_ok=True)
    subprocess.run([sys.executable, "-m", "earmark", "encoder", "whisper-small", "--download"], check=True)
    if failed := [name for name in names if not run(name, work)]:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
