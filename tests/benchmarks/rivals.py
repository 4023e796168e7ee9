"""The rival smoothings, weightings of drafts and confidences, on Mboshi dev with one pair of heads.

    EARMARK_TEST_DATA=... python -m tests.benchmarks.rivals WORK_FOLDER

The heads learn the first 389 pool rows, and draft the next 2,000. WORK_FOLDER is that of `learning`.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from earmark.corpus.records import TRANSCRIPT
from earmark.corpus.scoring import error_rates
from earmark.lattice.posteriors import sample_paths
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.options import ImportOptions
from earmark.loop.importing.tables import table_arrivals
from earmark.loop.insights.confidence import calibration_error, roc_auc
from earmark.loop.item_features import ItemFeatures
from earmark.loop.settings import CHOICES
from earmark.loop.simulation import scratch_project
from earmark.progress import finish
from earmark.recognizer import training
from earmark.recognizer.calibration import right_words
from earmark.recognizer.encoder_catalog import DEFAULT_ENCODER, encoder_spec
from earmark.recognizer.lessons import Drafted, Material, Transcribed
from earmark.recognizer.recipe import Recipe
from earmark.recognizer.recognition import Recognizer
from earmark.recognizer.spelling import Speller
from earmark.recognizer.tuning import tuned

RECIPE = Recipe(DEFAULT_ENCODER)


def utterances(project, table, count):
    arrivals = finish(table_arrivals(Intake(project, ImportOptions()), table))[:count]
    project.recordings.add(arrival.recording for arrival in arrivals)
    source = ItemFeatures(project, encoder_spec(DEFAULT_ENCODER), [])
    features = finish(source.load([arrival.item for arrival in arrivals]))
    return [Transcribed(a.item.id, a.texts[TRANSCRIPT], features[a.item.id]) for a in arrivals]


def drafts_of(model, rest):
    recognizer = Recognizer(model)
    for one, frames in zip(rest, recognizer.log_probs([one.features for one in rest]), strict=True):
        lattice = recognizer.lattice(frames)
        readings = list(map(lattice.text, sample_paths(lattice, recognizer.scales, 8)))
        yield Drafted(one.id, recognizer.draft(frames).network.words(), one.features, readings)


def main(work):
    folder = Path(os.environ["EARMARK_TEST_DATA"], "corpora", "mboshi").resolve()
    with scratch_project({"features_folder": str(work / "features")}) as project:
        pool, dev = (
            utterances(project, folder / "pool.tsv", 2389),
            utterances(project, folder / "dev.tsv", None),
        )
    material = Material(pool[:389])
    model, _ = finish(training.train_model(material, RECIPE, None))
    heard = Recognizer(model).log_probs([one.features for one in dev])

    def report(name, variant):
        networks = [draft.network for draft in map(Recognizer(variant).draft, heard)]
        pairs = [(one.text, network.text) for one, network in zip(dev, networks, strict=True)]
        sure = np.array([word.confidence for network in networks for word in network.words()])
        right = np.concatenate([right_words(draft.split(), text.split()) for text, draft in pairs])
        cer, _ = error_rates(pairs, model.orthography)
        auc, ece = roc_auc(sure, right), calibration_error(sure, right)
        print(f"{name:26} CER {cer:.1f}  AUC {auc:.3f}  ECE {ece:.3f}")

    def respelled(drafted, **changes):
        speller = Speller(material, replace(RECIPE, **changes))
        return replace(model, wording=speller.wording(material.transcribed, drafted))

    for smoothing in CHOICES["smoothing"]:
        report(f"smoothing {smoothing}", respelled([], smoothing=smoothing))
    drafted = list(drafts_of(model, pool[389:]))
    for weighting in CHOICES["weighting"]:
        report(f"weighting {weighting}", respelled(drafted, weighting=weighting))
    for confidence in CHOICES["confidence"]:
        report(f"confidence {confidence}", finish(tuned(model, training._fold(pool[:389]), confidence)))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
