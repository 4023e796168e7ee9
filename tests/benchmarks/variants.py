"""Isolated-word accuracy on Mboshi with N_Q = 1, 50 and 200 pronunciations for each word.

    EARMARK_TEST_DATA=... python -m tests.benchmarks.variants FEATURES_FOLDER MODEL...

Words are cut from the model's frames at the corpus's own alignments. Each is recognised among all the word
types of both sound tables, as the word with the best p(frames | variant) exp(-weight * cost). The weight is
chosen on the words of sounds_pool.tsv and the accuracy is that of sounds_test.tsv.
"""

import csv
import os
import sys
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from earmark.corpus.orthography import Orthography
from earmark.formats.table import read_table
from earmark.loop.lexicon.hearing import log_likelihoods
from earmark.loop.simulation import scratch_project
from earmark.phonetics.pronouncing import Pronouncer
from earmark.recognizer.alphabet import BLANK, SPACE
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.model_file import read_model
from earmark.recognizer.recognition import Recognizer
from tests.benchmarks.rivals import utterances

# Written by a model, and checked by no speaker. Affricates and prenasalised stops follow from their letters.
VALUES = {letter: letter for letter in "abdefghiklmnoprstuvwz"}
VALUES |= {"ε": "ɛ", "ω": "ɔ", "y": "j", "bh": "β", "gh": "ɣ", "ny": "ɲ", "ng": "ŋɡ", "'": ""}
MBOSHI = Orthography(multigraphs=("bh", "gh", "ny", "ng"), ipa=tuple(VALUES.items()))
SIZES = (1, 50, 200)
WEIGHTS = (0.25, 0.5, 1, 2, 3, 4, 6, 8, 12)  # nats for each swap


def spoken_words(table):
    with table.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    runs = [list(run) for _, run in groupby(rows, lambda row: (row["audio"], row["word"]))]
    return [(Path(r[0]["audio"]).name, float(r[0]["start"]), float(r[-1]["end"]), r[0]["word"]) for r in runs]


class Trie:
    """The CTC forward pass for many spellings at once, sharing their beginnings."""

    def __init__(self, readings):
        nodes = {(): 0}
        for reading in readings:
            for length in range(1, len(reading) + 1):
                nodes.setdefault(reading[:length], len(nodes))
        self.unit = np.array([prefix[-1] if prefix else BLANK for prefix in nodes])
        self.parent = np.array([nodes[prefix[:-1]] for prefix in nodes])
        self.differs = self.unit != self.unit[self.parent]
        self.ends = np.array([nodes[reading] for reading in readings])

    def log_likelihoods(self, frames):
        in_unit, in_blank = np.zeros(len(self.unit)), np.zeros(len(self.unit))
        in_blank[0] = 1
        for frame in np.exp(frames.astype(float)):
            entering = in_blank[self.parent] + in_unit[self.parent] * self.differs
            in_blank, in_unit = (in_blank + in_unit) * frame[BLANK], (in_unit + entering) * frame[self.unit]
            in_unit[0] = 0
        return np.log((in_unit + in_blank)[self.ends] + 1e-300)


def report(model, features, slices, forms):
    spell, letters = model.orthography.units, set(model.alphabet.units)
    forms = [form for form in forms if letters.issuperset(spell(form[-1]))]
    words, ranks, costs, spellings = map(np.array, zip(*forms, strict=True))
    readings = [model.alphabet.encode(spell(each)) for each in spellings.tolist()]
    trie, seconds = (
        Trie([tuple(each.tolist()) for each in readings]),
        encoder_spec(model.encoder).frame_seconds,
    )
    heard = dict(zip(features, Recognizer(model).log_probs(list(features.values())), strict=True))
    priors = np.array(
        [np.where(ranks < size, -weight * costs, -np.inf) for size in SIZES for weight in WEIGHTS]
    )
    right = []
    for tokens in slices:
        hits = []
        for audio, start, end, word in tokens:
            frames = heard[audio][int(start / seconds) : int(end / seconds) + 1].copy()
            frames[:, BLANK] = np.logaddexp(frames[:, BLANK], frames[:, SPACE])  # a word alone has no spaces
            scores = trie.log_likelihoods(frames)
            best = int(scores.argmax())
            assert np.isclose(scores[best], log_likelihoods(frames, [readings[best]])[0], atol=1e-2)
            near = np.flatnonzero(scores >= scores[ranks == 0].max())  # no others can win
            hits.append(words[near[(scores[near] + priors[:, near]).argmax(axis=1)]] == word)
        right.append(np.array(hits).reshape(len(tokens), len(SIZES), len(WEIGHTS)))
    tuning, test = right
    print("N_Q\twritable\tweight\ttuning %\ttest %\tmended\tspoiled\tp")
    for at, size in enumerate(SIZES):
        chosen = len(WEIGHTS) - 1 - int(tuning[:, at].mean(axis=0)[::-1].argmax())
        own, plain = test[:, at, chosen], test[:, 0, 0]
        mended, spoiled = int((own & ~plain).sum()), int((plain & ~own).sum())
        chance = binomtest(mended, mended + spoiled).pvalue if mended + spoiled else 1
        print(
            f"{size}\t{(ranks < size).sum() / (ranks == 0).sum():.1f}\t{WEIGHTS[chosen] if at else '-'}"
            f"\t{100 * tuning[:, at, chosen].mean():.1f}\t{100 * own.mean():.1f}"
            f"\t{mended}\t{spoiled}\t{chance:.2f}"
        )
    by_weight = zip(WEIGHTS, 100 * tuning[:, 1].mean(axis=0), strict=True)
    print(f"Tuning % at N_Q = {SIZES[1]}, by weight:", ", ".join(f"{w}: {each:.1f}" for w, each in by_weight))


def main(features_folder, *models):
    corpus = Path(os.environ["EARMARK_TEST_DATA"]).resolve() / "corpora" / "mboshi"
    slices = [spoken_words(corpus / f"sounds_{name}.tsv") for name in ("pool", "test")]
    vocabulary = sorted({token[-1] for tokens in slices for token in tokens})
    print(f"{len(vocabulary)} words; {len(slices[0])} tokens to tune on, and {len(slices[1])} to test")
    pronouncer = Pronouncer(MBOSHI, max(SIZES))
    forms = [
        (word, rank, each.cost, each.spelling)
        for word in vocabulary
        for rank, each in enumerate(pronouncer.pronunciations(word))
        if each.spelling
    ]
    rows, wanted = read_table(corpus / "test.tsv"), {token[0] for tokens in slices for token in tokens}
    with scratch_project({"features_folder": str(Path(features_folder).resolve())}) as project:
        encoded = zip(rows, utterances(project, corpus / "test.tsv", len(rows)), strict=True)
        features = {row.audio.name: one.features for row, one in encoded if row.audio.name in wanted}
    for path in map(Path, models):
        print(f"\n{path.name}")
        report(read_model(path), features, slices, forms)


if __name__ == "__main__":
    main(*sys.argv[1:])
