"""What selection and untranscribed audio save, by `earmark simulate` on Mboshi and AN4.

    EARMARK_TEST_DATA=... python -m tests.benchmarks.learning WORK_FOLDER [RUN...] [--seeds 0 1 2]

Results and encoder features stay in WORK_FOLDER, so it can be stopped, taken up again, and run twice at
once. It prints a table of what is there, and draws the curves into WORK_FOLDER/learning.png.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

PLAIN = "--strategy random --no-self-training"
# Corpus, the pool's first rows to use (0 for all), whether to run every seed, and options.
RUNS = {
    "default": ("mboshi", 0, True, "--minutes 20"),
    "random": ("mboshi", 0, True, f"--minutes 5,10,20,40 {PLAIN}"),
    "selection": ("mboshi", 0, True, "--minutes 10,20 --no-self-training"),
    "stretches": ("mboshi", 0, True, "--minutes 20 --unit stretch"),
    **{
        strategy: ("mboshi", 0, False, f"--minutes 10 --no-self-training --strategy {strategy}")
        for strategy in ("mean", "voting", "entropy", "committee")
    },
    "an4-default": ("an4", 0, True, "--minutes 5"),
    "an4-random": ("an4", 0, True, f"--minutes 5 {PLAIN}"),
    "w2v-bert": ("mboshi", 1138, False, f"--minutes 20,60 {PLAIN} --encoder w2v-bert --set speed_copies=off"),
}
COLUMNS = ("minutes", "characters", "cer", "wer", "predicted_cer", "confidence_auc", "calibration_error")


def first_rows(pool, count, work):
    header, *rows = pool.read_text("utf-8").splitlines()
    lines = [header, *(f"{pool.parent}/{row}" for row in rows[:count])]
    (work / f"first-{count}.tsv").write_text("\n".join(lines), "utf-8")
    return work / f"first-{count}.tsv"


def run(name, seed, work):
    corpus, rows, _, options = RUNS[name]
    result, claim = work / f"{name}-{seed}.json", work / f"{name}-{seed}.running"
    if result.exists() or claim.exists():
        return
    claim.touch()
    folder = Path(os.environ["EARMARK_TEST_DATA"], "corpora", corpus).resolve()
    pool = first_rows(folder / "pool.tsv", rows, work) if rows else folder / "pool.tsv"
    command = [sys.executable, "-m", "earmark", "simulate", pool, "--test", folder / "test.tsv", "--json"]
    command += ["--download", "--features", work / "features", "--seed", str(seed), *options.split()]
    try:
        result.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    finally:
        claim.unlink()


def results(work):
    """By run: (seeds, points, COLUMNS)."""
    found = {
        name: [json.loads(p.read_text())["points"] for p in sorted(work.glob(f"{name}-[0-9]*.json"))]
        for name in RUNS
    }
    return {
        name: np.array([[[point[c] for c in COLUMNS] for point in points] for points in seeds], float)
        for name, seeds in found.items()
        if seeds
    }


def report(measured):
    print("run", "seeds", *COLUMNS, "cer by seed", sep="\t")
    for name, table in measured.items():
        for point in table.transpose(1, 0, 2):
            means = (
                f"{value:.{digits}f}"
                for value, digits in zip(point.mean(0), (1, 0, 2, 1, 1, 3, 3), strict=True)
            )
            print(name, len(point), *means, " ".join(f"{cer:.2f}" for cer in point[:, 2]), sep="\t")
    for name, table in measured.items():
        if name in ("default", "selection", "stretches") and "random" in measured:
            curve, last = measured["random"].mean(0)[::-1], table.mean(0)[-1]
            worth = [
                np.exp(np.interp(np.log(last[2]), np.log(curve[:, 2]), np.log(curve[:, c]), left=np.inf))
                for c in (0, 1)
            ]
            minutes, characters = worth / last[:2]
            print(f"{name}: random needs {minutes:.2f}x the minutes, {characters:.2f}x the characters")


def draw(measured, path):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    import pyqtgraph

    pyqtgraph.setConfigOptions(background="w", foreground="k", antialias=True)
    app, figure = pyqtgraph.mkQApp(), pyqtgraph.GraphicsLayoutWidget(size=(900, 380))
    styles = {
        "random": ("#666", "o"),
        "selection": ("#0072b2", "s"),
        "stretches": ("#e69f00", "t"),
        "default": ("#009e73", "star"),
    }
    for column, title in enumerate(("Minutes transcribed", "Characters typed")):
        plot = figure.addPlot(labels={"bottom": title, "left": "Letters wrong (%)"})
        plot.addLegend(offset=(-10, 10))
        for name in filter(measured.__contains__, styles):
            points, (colour, symbol) = measured[name].mean(0), styles[name]
            pen = pyqtgraph.mkPen(colour, width=2)
            plot.plot(
                points[:, column],
                points[:, 2],
                name=name,
                pen=pen,
                symbol=symbol,
                symbolBrush=colour,
                symbolPen=colour,
                symbolSize=11,
            )
    figure.show()
    app.processEvents()
    figure.grab().save(str(path))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("runs", nargs="*", default=list(RUNS))
    parser.add_argument("--seeds", type=int, nargs="*", default=[0, 1, 2])
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for seed in arguments.seeds:
        for name in arguments.runs:
            if RUNS[name][2] or not seed:
                run(name, seed, arguments.work.resolve())
    measured = results(arguments.work)
    report(measured)
    draw(measured, arguments.work / "learning.png")


if __name__ == "__main__":
    main()
