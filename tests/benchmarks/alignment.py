"""Forced alignment against the automatic LIMSI alignments of Mboshi's test utterances.

    EARMARK_TEST_DATA=... python -m tests.benchmarks.alignment MODEL [FEATURES_FOLDER]

MODEL is a model file trained on the pool. The aligner's constants were chosen on `sounds_pool`.
A phone is compared where its word has exactly one letter for each phone.
"""

import os
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.corpus.project import Project
from earmark.formats.table import read_table
from earmark.loop.aligning import align, words_in
from earmark.loop.labels.patterns import transcribed
from earmark.loop.settings import change_settings
from earmark.progress import finish
from earmark.recognizer.model_file import read_model
from tests.factories import bring


def references(table):
    """By audio file, each word with its phones' spans."""
    rows = defaultdict(list)
    for row in read_table(table):
        rows[row.audio.name].append(row)
    return {
        name: [
            (word, [(r.start, r.end) for r in run]) for word, run in groupby(own, lambda r: r.extra["word"])
        ]
        for name, own in rows.items()
    }


def paired(alignments, reference):
    """(start, end) rows for Earmark's letters and the reference's phones, and then for their words."""
    letters, words = [], []
    for name, theirs in reference.items():
        alignment = alignments[name]
        places, ours = list(words_in(alignment.symbols)), alignment.words()
        edits = Levenshtein.editops([word.text for word in ours], [word for word, _ in theirs])
        for block in edits.as_matching_blocks():
            for mine, other in ((block.a + at, block.b + at) for at in range(block.size)):
                phones = theirs[other][1]
                if len(phones) == len(places[mine]):
                    letters += [
                        (*alignment.spans[at], *phone) for at, phone in zip(places[mine], phones, strict=True)
                    ]
                    words.append((ours[mine].start, ours[mine].end, phones[0][0], phones[-1][1]))
    return np.array(letters), np.array(words)


def figures(pairs):
    errors = np.round(np.abs(pairs[:, :2] - pairs[:, 2:]) * 1000)
    middles = pairs[:, :2].mean(axis=1)
    inside = (pairs[:, 2] <= middles) & (middles <= pairs[:, 3])
    return (
        f"{len(pairs):,}: boundary error median {np.median(errors):.0f} ms, mean {errors.mean():.0f} ms, "
        f"within 20 ms {np.mean(errors <= 20):.1%}, within 50 ms {np.mean(errors <= 50):.1%}; "
        f"midpoint inside {inside.mean():.1%}"
    )


def main(model, features=""):
    corpus = Path(os.environ["EARMARK_TEST_DATA"], "corpora", "mboshi")
    with TemporaryDirectory() as scratch:
        bring(Path(scratch), corpus / "test.tsv")
        with Project(Path(scratch)) as project:
            change_settings(project, features_folder=features)
            pairs, recordings = transcribed(project), project.recordings.all()
            found = finish(align(project, read_model(Path(model)), pairs, []))
    alignments = {recordings[item.recording].path.name: found[item.id] for item, _ in pairs}
    for split in ("sounds_pool", "sounds_test"):
        letters, words = paired(alignments, references(corpus / f"{split}.tsv"))
        print(f"{split}\n  letters {figures(letters)}\n  words {figures(words)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
