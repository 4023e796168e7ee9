"""Earmark's confusion networks beside Kaldi's, on the Mboshi lattices at acoustic scale 0.1.

    EARMARK_TEST_DATA=... python -m tests.benchmarks.lattices

The speed ratio needs `lattice-mbr-decode` on PATH (conda-forge's kaldi). Both sides read the archive fifteen
times over and make every network; Kaldi's start-up is measured on an empty archive and taken off.
"""

import gzip
import os
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.corpus.project import Project
from earmark.corpus.records import Item, Kind
from earmark.formats.kaldi_data import read_symbols
from earmark.formats.table import read_table
from earmark.lattice.graph import EMPTY
from earmark.lattice.posteriors import best_path
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.lattice_reading import LatticeFile
from earmark.loop.importing.lattices import import_lattices
from earmark.loop.importing.options import ImportOptions
from earmark.loop.importing.utterance_ids import UTTERANCE_ID
from earmark.loop.lattice_learner import LatticeLearner
from earmark.loop.learner import Lesson
from earmark.loop.settings import Settings
from earmark.progress import finish


def references(mboshi):
    return {row.audio.stem: row.text for row in read_table(mboshi / "test.tsv")}


def word_error_rate(drafts, said):
    wrong = sum(Levenshtein.distance(draft.split(), said[name].split()) for name, draft in drafts.items())
    return 100 * wrong / sum(len(said[name].split()) for name in drafts)


def best_score(decoding, words):
    """The score of the best path that spells these words, to tell a tie from a fault."""
    lattice, best = decoding.lattice, defaultdict(dict, {0: {0: 0.0}})
    for source, target, word, score in zip(
        lattice.source, lattice.target, lattice.word, lattice.scores(decoding.scales), strict=True
    ):
        for done, total in best[source].items():
            if word == EMPTY or words[done : done + 1] == [lattice.words[word]]:
                after = done + int(word != EMPTY)
                best[target][after] = max(best[target].get(after, -np.inf), total + score)
    return best[lattice.states - 1].get(len(words), -np.inf)


def against_kaldi(mboshi, archive="lat.bin.gz", pivot="best", use_times=True):
    kaldi, said = mboshi / "kaldi", references(mboshi)
    symbols = read_symbols(kaldi / "words.txt")

    def rows(name):
        return [line.split() for line in (kaldi / name).read_text().splitlines()]

    paths, mbr = (
        {key: [symbols[int(n)] for n in numbers] for key, *numbers in rows(name)}
        for name in ("best_path.tra", "mbr.tra")
    )
    confident = defaultdict(list)
    for key, _, _, _, number, confidence in rows("mbr.ctm"):
        confident[key].append((symbols[int(number)], float(confidence)))

    figures, drafts, pairs = defaultdict(int), {}, []
    for decoding in LatticeFile(kaldi / archive, ImportOptions(acoustic_scale=0.1)).decodings():
        lattice, network = decoding.lattice, decoding.network(pivot, use_times)
        ours, theirs = lattice.text(best_path(lattice, decoding.scales)).split(), paths[decoding.id]
        figures["equal"] += ours == theirs
        figures["tied"] += ours != theirs and best_score(decoding, ours) - best_score(decoding, theirs) < 1e-3
        figures["arcs"] += decoding.arcs
        figures["alternatives"] += sum(len(slot.alternatives) for slot in network.slots)
        figures["slots"] += len(network.slots)
        drafts[decoding.id], words, rivals = network.text, network.words(), confident[decoding.id]
        for block in Levenshtein.opcodes(
            network.text.split(), [word for word, _ in rivals]
        ).as_matching_blocks():
            pairs += [(words[block.a + n].confidence, rivals[block.b + n][1]) for n in range(block.size)]
    return {
        **figures,
        "lattices": len(drafts),
        "wer": word_error_rate(drafts, said),
        "kaldi_wer": word_error_rate({key: " ".join(words) for key, words in mbr.items()}, said),
        "correlation": np.corrcoef(np.array(pairs).T)[0, 1],
    }


def rescored(mboshi, project, lessons):
    """WER of all 100 lattices after each (lattices transcribed, further transcripts), by two-fold rotation.

    The further transcripts are the pool's last rows: the recogniser was trained on its first.
    """
    said, pool = references(mboshi), [row.text for row in read_table(mboshi / "pool.tsv")][::-1]
    finish(import_lattices(Intake(project, ImportOptions()), mboshi / "kaldi" / "lat.bin.gz"))
    items = project.items.all(Kind.UTTERANCE)
    learner = LatticeLearner(project, Settings())
    rates = []
    for own, further in lessons:
        drafts = {}
        for taught, held_out in ((items[::2], items[1::2]), (items[1::2], items[::2])):
            labelled = [(item, said[item.source[UTTERANCE_ID]]) for item in taught[:own]]
            labelled += [(Item(f"pool{at}"), text) for at, text in enumerate(pool[:further])]
            guesses = finish(learner.predict(finish(learner.train(Lesson(labelled, []), None)), held_out))
            drafts |= {item.source[UTTERANCE_ID]: guesses[item.id].value for item in held_out}
        rates.append(word_error_rate(drafts, said))
    learner.close()
    return rates


def seconds(action):
    """The least processor time of several runs, child processes included."""

    def used():
        return time.process_time() + sum(os.times()[2:4])

    times = []
    for _ in range(5):
        before = used()
        action()
        times.append(used() - before)
    return min(times)


def speed(kaldi, folder):
    def theirs(specifier):
        outputs = ["ark:/dev/null"] * 3  # transcripts, risks, sausages
        command = ["lattice-mbr-decode", "--acoustic-scale=0.1", specifier, *outputs]
        subprocess.run(command, cwd=folder, capture_output=True, check=specifier != "ark:empty")

    def ours(path):
        for decoding in LatticeFile(path, ImportOptions(words=kaldi / "words.txt")).decodings():
            decoding.network()

    (folder / "empty").touch()
    start_up = seconds(lambda: theirs("ark:empty"))
    for name in ("lat.bin", "lat.bin.gz", "lat.txt"):
        data = (kaldi / f"{name.removesuffix('.gz')}.gz").read_bytes()
        (folder / name).write_bytes((data if name.endswith(".gz") else gzip.decompress(data)) * 15)
        specifier = f"ark:gunzip -c {name}|" if name.endswith(".gz") else f"ark:{name}"
        earmark = seconds(lambda name=name: ours(folder / name))
        peer = seconds(lambda specifier=specifier: theirs(specifier)) - start_up
        print(f"{name:11} Earmark {earmark:.2f} s, Kaldi {peer:.2f} s: {peer / earmark:.1f}x")


def main():
    mboshi = Path(os.environ["EARMARK_TEST_DATA"]) / "corpora" / "mboshi"
    for pivot, use_times in (("best", True), ("best", False), ("longest", True), ("random", True)):
        f = against_kaldi(mboshi, pivot=pivot, use_times=use_times)
        print(
            f"{pivot} pivot, {'with' if use_times else 'without'} times: WER {f['wer']:.1f}"
            f" (Kaldi {f['kaldi_wer']:.1f}), correlation {f['correlation']:.3f}, {f['slots']} slots,"
            f" {f['alternatives']} alternatives for {f['arcs']} arcs ({f['alternatives'] / f['arcs']:.1%})"
        )
    print(f"Best paths: {f['equal']} of {f['lattices']} equal Kaldi's, and {f['tied']} tie with them")
    lessons = [(0, 0), (5, 0), (20, 0), (50, 0), (50, 300), (50, 1000), (0, 3000), (50, 3000)]
    with tempfile.TemporaryDirectory() as scratch:
        with Project(Path(scratch, "project"), create=True) as project:
            for (own, further), rate in zip(lessons, rescored(mboshi, project, lessons), strict=True):
                print(f"After {own} transcribed lattices and {further} other transcripts: WER {rate:.1f}")
        if shutil.which("lattice-mbr-decode"):
            speed(mboshi / "kaldi", Path(scratch))
        else:
            print("lattice-mbr-decode is not on PATH, so speed is not compared.")


if __name__ == "__main__":
    main()
