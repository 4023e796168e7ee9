"""Every method of labelling utterances, and scikit-activeml's strategies, on Banking77.

    EARMARK_TEST_DATA=... python -m tests.benchmarks.labels WORK_FOLDER [RUN...] [--seeds 0 1 2] [--held-out]

Results stay in WORK_FOLDER, so it can be stopped and taken up again. It prints a table of what is there.
The runs named activeml-* need `pip install scikit-activeml`. With --held-out, 2,000 rows of the pool stand in
for the test set: use that, and another folder, to choose anything.
"""

import argparse
import csv
import json
import os
from pathlib import Path
from time import perf_counter

import numpy as np
from scipy.special import softmax
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from earmark.classifiers.recipe import METHODS
from earmark.loop.labels.simulation import Trial, simulate_labels
from earmark.progress import finish

BATCH = 250
# The method, changes to it, and the batch; None for the simulator's own.
RUNS = {
    "default": ("default", {}, None),
    "default-250": ("default", {}, BATCH),
    "default-random": ("default", {"strategy": "random"}, BATCH),
    **{name: (name, {}, BATCH) for name in METHODS if name != "default"},
    **{f"svm-{name}": ("svm", {"strategy": name}, BATCH) for name in ("random", "top", "divergence")},
    **{f"svm-{name}": ("svm", {"priors": name}, BATCH) for name in ("pool", "costs")},
}
RIVALS = {
    "activeml-margin": ("UncertaintySampling", {"method": "margin_sampling"}),
    "activeml-least-confident": ("UncertaintySampling", {"method": "least_confident"}),
    "activeml-falcun": ("Falcun", {}),
    "activeml-clue": ("Clue", {"method": "margin_sampling"}),
    "activeml-badge": ("Badge", {}),
}
BEST_RIVAL = "activeml-falcun"  # with --held-out


def rows_of(table):
    with table.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def held_out(pool, work):
    rows = rows_of(pool)
    order = np.random.default_rng(99).permutation(len(rows))
    for name, places in (("rest.csv", order[2000:]), ("held.csv", order[:2000])):
        with (work / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "category"), *(rows[at] for at in places)])
    return work / "rest.csv", work / "held.csv"


def ours(name, seed, pool, test, counts):
    method, choices, batch = RUNS[name]
    trial = Trial(method=method, choices=choices, column="category", batch=batch, settings={"seed": seed})
    return [
        (p.labels, p.accuracy, p.seconds) for p in finish(simulate_labels(pool, test, counts, trial)).points
    ]


def rival(name, seed, pool, test, counts):
    """A linear SVM on word and character TF-IDF. Its round has no project to read or write."""
    import skactiveml.pool
    from skactiveml.base import SkactivemlClassifier

    (texts, labels), (test_texts, test_labels) = (zip(*rows_of(table), strict=True) for table in (pool, test))
    classes, truth = np.unique(labels, return_inverse=True)
    reader = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )
    rows, test_rows = reader.fit_transform(texts), reader.transform(test_texts)
    # Its strategies take only dense rows. They get an embedding, and the SVM's probabilities by look-up.
    dense = normalize(TruncatedSVD(32, n_iter=2, random_state=seed).fit_transform(rows))
    place = {row.tobytes(): at for at, row in enumerate(dense)}
    chances = np.zeros((len(truth), len(classes)))

    class Fitted(SkactivemlClassifier):
        def fit(self, X, y, sample_weight=None):
            return self

        def predict_proba(self, X):
            return chances[[place[row.tobytes()] for row in X]]

    kind, options = RIVALS[name]
    strategy, points = getattr(skactiveml.pool, kind)(random_state=seed, **options), []
    known, batch = np.full(len(truth), np.nan), np.random.default_rng(seed).permutation(len(truth))[:BATCH]
    for count in range(BATCH, max(counts) + 1, BATCH):
        known[batch] = truth[batch]
        began, taught = perf_counter(), np.flatnonzero(~np.isnan(known))
        svm = LinearSVC(random_state=seed).fit(rows[taught], truth[taught])
        chances[:, svm.classes_] = softmax(8 * svm.decision_function(rows), axis=1)
        batch = strategy.query(dense, known, Fitted(np.arange(len(classes))), False, batch_size=BATCH)
        if count in counts:
            seconds = perf_counter() - began
            points.append((count, 100 * np.mean(classes[svm.predict(test_rows)] == test_labels), seconds))
    return points


def report(work):
    for name in (*RUNS, *RIVALS):
        if seeds := [json.loads(path.read_text()) for path in sorted(work.glob(f"{name}.*.json"))]:
            labels, accuracy, seconds = np.array(seeds).T
            points = (
                f"{count[0]:.0f}: {own.mean():.1f}% ({own.min():.1f}-{own.max():.1f}) {spent.mean():.1f} s"
                for count, own, spent in zip(labels, accuracy, seconds, strict=True)
            )
            print(f"{name:25}{len(seeds)} seeds", *points, sep=" | ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("runs", nargs="*", default=[*RUNS, BEST_RIVAL])
    parser.add_argument("--seeds", type=int, nargs="*", default=[0, 1, 2])
    parser.add_argument("--counts", type=int, nargs="+", default=[500, 1500, 3000])
    parser.add_argument("--held-out", action="store_true")
    arguments = parser.parse_args()
    work, folder = arguments.work, Path(os.environ["EARMARK_TEST_DATA"], "corpora", "banking77")
    work.mkdir(parents=True, exist_ok=True)
    tables = (
        held_out(folder / "pool.csv", work)
        if arguments.held_out
        else (folder / "pool.csv", folder / "test.csv")
    )
    for name in arguments.runs:
        for seed in arguments.seeds:
            if not (result := work / f"{name}.{seed}.json").exists():
                points = (rival if name in RIVALS else ours)(name, seed, *tables, arguments.counts)
                result.write_text(json.dumps(points))
    report(work)


if __name__ == "__main__":
    main()
