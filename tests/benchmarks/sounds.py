"""Sound labels on Mboshi, by the simulator's real loop: the default, and the Gaussian mixtures on PLP.

    EARMARK_TEST_DATA=... python -m tests.benchmarks.sounds WORK_FOLDER [default] [mixtures] [--features DIR]

It needs the whisper-small encoder. Results stay in WORK_FOLDER, so it can be stopped and taken up again.
Alpha is chosen inside the pool, on a quarter of its audio files; the test table only measures.
"""

import argparse
import csv
import json
import os
from pathlib import Path

import numpy as np

from earmark.corpus.records import digest, draw
from earmark.formats.table import write_table
from earmark.loop.labels.simulation import Trial, simulate_labels
from earmark.progress import finish

SEEDS = (0, 1, 2)
SHARES = (5, 10, 25, 100)
ALPHAS = (0.03, 0.1, 0.3, 1)
COUNTS = (200, 500, 1000, 1700)
KERNEL = {"classifier": "kernel", "strategy": "random"}


class Bench:
    def __init__(self, work, features):
        self.work, self.features = work, features or work / "features"
        self.corpus = Path(os.environ["EARMARK_TEST_DATA"], "corpora", "mboshi").resolve()

    def rows(self, name):
        with (self.corpus / f"sounds_{name}.tsv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file, delimiter="\t"))

    def table(self, name, rows):
        """With a speaker column: the speaker begins the file's name."""
        cells = [
            (self.corpus / r["audio"], r["start"], r["end"], r["label"], Path(r["audio"]).name.split("_")[0])
            for r in rows
        ]
        write_table(self.work / f"{name}.tsv", ["audio", "start", "end", "label", "speaker"], cells)
        return self.work / f"{name}.tsv"

    def run(self, pool, test, counts, method, seeds=SEEDS, **choices):
        """(seeds, counts, 2): the accuracy, and the seconds of a round."""
        results = []
        for seed in seeds:
            kept = self.work / f"{digest(pool.name, counts, method, choices, seed)}.json"
            if not kept.exists():
                settings = {"seed": seed, "encoder": "whisper-small", "features_folder": str(self.features)}
                trial = Trial(True, method, {k: str(v) for k, v in choices.items()}, settings=settings)
                found = finish(simulate_labels(pool, test, counts, trial))
                assert not found.problems, found.problems
                kept.write_text(json.dumps([(point.accuracy, point.seconds) for point in found.points]))
            results.append(json.loads(kept.read_text()))
        return np.array(results)


def line(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*cells):
    print()
    line(*cells)
    print("|---" * len(cells) + "|")


def accuracies(results):
    return [f"{one.mean():.1f} ± {one.std(ddof=1):.1f}" for one in results[..., 0].T]


def default(bench):
    tables = bench.corpus / "sounds_pool.tsv", bench.corpus / "sounds_test.tsv"
    heading("Accuracy (%) at", *COUNTS, "all")
    chosen = bench.run(*tables, COUNTS, "default")
    line("default", *accuracies(chosen), "")
    counts = (*COUNTS, len(bench.rows("pool")))
    line("chosen at random", *accuracies(bench.run(*tables, counts, "default", strategy="random")))
    line("kernel alone, at random", *accuracies(bench.run(*tables, counts, "default", **KERNEL)))
    print(f"\nA round at {COUNTS[-1]} labels took {chosen[:, -1, 1].mean():.1f} s.")


def mixtures(bench):
    rows = bench.rows("pool")
    held = [row for row in rows if draw("held", row["audio"]) < 0.25]
    rest = [row for row in rows if draw("held", row["audio"]) >= 0.25]
    inner = bench.table("rest", rest), bench.table("held", held), shares_of(rest)[:-1]
    outer = bench.table("pool", rows), bench.table("test", bench.rows("test")), shares_of(rows)

    def run(tables, method, **choices):
        return bench.run(*tables, method, strategy="random", **choices)

    heading("Inside the pool", *(f"{share}%" for share in SHARES[:-1]))
    line("MMI", *accuracies(run(inner, "mmi")))
    tuning = []
    for alpha in ALPHAS:
        tuning.append(run(inner, "mmi+nce", alpha=alpha))
        line(f"MMI+NCE, alpha {alpha}", *accuracies(tuning[-1]))
    best = [ALPHAS[at] for at in np.mean(tuning, axis=1)[..., 0].argmax(axis=0)]
    best.append(best[-1])  # with every label there is nothing for it to weigh

    heading("Share of the labels", *(f"{share}%" for share in SHARES))
    line("ML", *accuracies(run(outer, "ml")))
    line("MMI", *accuracies(run(outer, "mmi")))
    line("MMI+NCE", *(accuracies(run(outer, "mmi+nce", alpha=alpha))[at] for at, alpha in enumerate(best)))
    line("its alpha", *best[:-1], "")
    for method in ("ml", "mmi"):
        for adaptation in ("map", "mllr"):
            line(f"{method}, {adaptation}".upper(), *accuracies(run(outer, method, adaptation=adaptation)))
    line("ML on encoder features", *accuracies(run(outer, "ml", features="encoder")))


def shares_of(rows):
    return tuple(round(len(rows) * share / 100) for share in SHARES)


def main():
    parts = {"default": default, "mixtures": mixtures}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", help=" or ".join(parts))
    parser.add_argument("--features", type=Path, help="a cache of encoder features to share")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in arguments.parts or parts:
        parts[name](Bench(arguments.work, arguments.features))


if __name__ == "__main__":
    main()
