"""Keys that a simulated typist needs at the desk, against plain typing (a key for each letter, and Enter).

    python -m tests.benchmarks.typist TABLE --model MODEL [--features FOLDER]

The typist knows the transcript and sees the screen: the text, the suggestion and the numbered choices. They
never try a key to see what it brings, and make no slips. Reading and listening are not counted, nor are
check utterances, which get no help.
"""

import argparse
import tempfile
import time
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Prefix

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Kind
from earmark.loop.importing.run import ImportOptions, import_paths
from earmark.loop.predictions import Predictions
from earmark.loop.settings import change_settings, settings_of
from earmark.loop.suggestions import PREFILLS, prefill
from earmark.loop.transcript_learner import TranscriptLearner
from earmark.loop.typing_help import TypingHelp
from earmark.progress import finish
from earmark.recognizer.model_file import read_model


def presses(keys):
    """Ctrl is a key too."""
    return sum(2 if key.startswith("Ctrl+") else 1 for key in keys)


def next_keys(offer, truth):
    """Of the moves on the screen, the one that gains most letters over its keys."""
    text = offer.text
    if text.strip() == truth:
        return ["Enter"]
    if not truth.startswith(text):
        wrong = len(text) - Prefix.similarity(text, truth)
        return min(["Backspace"] * wrong, ["Ctrl+A", "Backspace"], key=presses)
    if text + offer.ghost == truth:
        return ["Ctrl+Enter"]
    outcomes = [(["Right"], offer.word.on(text)), (["End"], offer.whole.on(text))] if offer.ghost else []
    opening = text[: text.rfind(" ") + 1]
    outcomes += [([f"Ctrl+{n}"], f"{opening}{word} ") for n, word in enumerate(offer.choices[1:], 2)]
    best, most = [truth[len(text)]], 0.0
    for keys, outcome in outcomes:
        right = Prefix.similarity(outcome, truth + " ")
        if len(outcome) > right and keys != ["Right"]:
            continue
        keys += ["Backspace"] * (len(outcome) - right)
        # Typing the letters would also tell the model something, so a near miss must gain clearly.
        gain = right - len(text) - presses(keys) + (0.5 if len(outcome) == right else -1)
        if gain > most:
            best, most = keys, gain
    return best


def type_out(suggester, truth, text="", seconds=None):
    """The keys that turn `text` into `truth` and save it."""
    keys, selected = [], False

    def look():
        began = time.process_time()
        offer = suggester.complete(text)
        if seconds is not None:
            seconds.append(time.process_time() - began)
        return offer

    offer = look()
    while True:
        for key in next_keys(offer, truth):
            keys.append(key)
            if key.endswith("Enter"):
                assert (text if key == "Enter" else offer.whole.on(text)).strip() == truth
                return keys
            if key == "Ctrl+A":
                selected = True
                continue
            if key == "Backspace":
                text, selected = "" if selected else text[:-1], False
            elif key in ("Right", "End"):
                text = (offer.word if key == "Right" else offer.whole).on(text)
            elif key.startswith("Ctrl+"):
                text = suggester.choose(offer, int(key[-1]) - 1).on(text)
            else:
                text += key
            offer = look()
        assert len(keys) < 10 * len(truth) + 10, (truth, keys)


def drafted_project(folder, table, model, features):
    """The table's audio, drafted as a pool is, and its transcripts, which the project is not given."""
    finish(import_paths(folder / "key", [table], ImportOptions()))
    with Project(folder / "key") as key:
        truths = {item: answer.value for item, answer in key.answers.current(TRANSCRIPT).items()}
    finish(import_paths(folder / "desk", [table], ImportOptions(audio_only=True)))
    project = Project(folder / "desk")
    change_settings(project, features_folder=features, encoder=model.encoder, orthography=model.orthography)
    assert not model.taught & truths.keys(), "the model has learned some of these"
    project.database.write("DELETE FROM checks")  # every row is measured, and drafted by one head
    learner = TranscriptLearner(project, settings_of(project))
    with Predictions(project, TRANSCRIPT) as predictions:
        predictions.put("given", finish(learner.predict(model, project.items.all(Kind.UTTERANCE))))
    return project, truths


def loaded_suggester(helping, item, prediction):
    helping.open(item, prediction)
    while helping.loading:
        time.sleep(0.01)
    return helping.suggester()


def measure(project, truths, model, setting, frames):
    helping, keys, seconds, plain, filled = TypingHelp(project), [], [], [], 0
    for at, item in enumerate(project.items.all(Kind.UTTERANCE)):
        with Predictions(project, TRANSCRIPT) as predictions:
            prediction = predictions.get(item.id)
        suggester = loaded_suggester(helping, item, prediction)
        if not at:
            suggester.vocabulary.add(
                Counter({w: int(n) for w, n in model.wording.lexicon.counts.items()}).elements()
            )
        if not frames:
            suggester.continuer = None
        truth, start = (
            unicodedata.normalize("NFC", " ".join(truths[item.id].split())),
            prefill(prediction, setting),
        )
        keys.append(type_out(suggester, truth, start, seconds))
        plain.append(len(truth) + 1)
        filled += bool(start)
    spent, plain = np.array([presses(each) for each in keys]), np.array(plain)
    draws = np.random.default_rng(0).integers(len(plain), size=(1000, len(plain)))
    low, high = np.percentile(spent[draws].sum(axis=1) / plain[draws].sum(axis=1), [2.5, 97.5])
    print(
        f"{'frames' if frames else 'network only'}, pre-fill {setting} ({filled} of {len(plain)}):"
        f" {spent.sum() / plain.sum():.3f} of plain typing"
        f" ({low:.3f} to {high:.3f}; {spent.sum()} of {plain.sum()}),"
        f" {sum(map(len, keys)) / plain.sum():.3f} with a chord as one key;"
        f" a suggestion takes {1000 * np.percentile(seconds, 95):.1f} ms of CPU (95th percentile)"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("--model", type=Path, required=True, help="a file in a project's models folder")
    parser.add_argument("--features", default="", help="a feature cache that holds the table's audio")
    parser.add_argument("--all", action="store_true", help="also the other pre-fill settings, and no frames")
    arguments = parser.parse_args()
    model = read_model(arguments.model)
    runs = [("automatic", True)]
    if arguments.all:
        runs += [(setting, True) for setting in PREFILLS if setting != "automatic"] + [("automatic", False)]
    with tempfile.TemporaryDirectory() as folder:
        project, truths = drafted_project(Path(folder), arguments.table, model, arguments.features)
        with project:
            for setting, frames in runs:
                measure(project, truths, model, setting, frames)


if __name__ == "__main__":
    main()
