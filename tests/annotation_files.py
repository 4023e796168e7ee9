"""Small ELAN and Praat files, and the edits that people make in them."""

import shutil
import subprocess
from itertools import pairwise

import numpy as np
import pympi
import pytest
import soundfile

from earmark.corpus.records import TRANSCRIPT
from earmark.formats.annotation_files import read_document
from earmark.lattice.network import ConfusionNetwork, Slot
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.exporting.run import EXPORTS
from earmark.loop.importing.annotations import import_annotations
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.options import ImportOptions
from earmark.loop.predictions import Predictions
from earmark.progress import finish
from earmark.selection.pool import Prediction

STORY = {"A": [(1000, 3000, "wa ámi", "he came"), (4000, 6000, "obia itso", ""), (7000, 9000, "", "")]}


def silence(path, seconds):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.zeros(round(seconds * 1000), np.int16), 1000)
    return path


def interlinear(path, speakers=STORY, media="story.wav", origin=None):
    """ref, tx, wd, gl and ft for each speaker, written by pympi."""
    eaf = pympi.Eaf()
    eaf.remove_tier("default")
    eaf.add_linked_file(f"file:///D:/field/{media}", f"./{media}", "audio/x-wav", origin)
    eaf.add_linguistic_type("one", "Symbolic_Association", timealignable=False)
    eaf.add_linguistic_type("many", "Symbolic_Subdivision", timealignable=False)

    def refer(tier, parent, text, previous=None):
        name = eaf.generate_annotation_id()
        eaf.annotations[name] = tier
        eaf.tiers[tier][1][name] = (parent, text, previous, None)
        return name

    for who, rows in speakers.items():
        eaf.add_tier(f"ref@{who}", part=who)
        for name, kind, parent in map(str.split, ("tx one ref", "wd many tx", "gl one wd", "ft one tx")):
            eaf.add_tier(f"{name}@{who}", kind, f"{parent}@{who}", part=who)
        for number, (start, end, text, translation) in enumerate(rows):
            eaf.add_annotation(f"ref@{who}", start, end, f"story.{number:03}")
            if text:
                sentence, word = refer(f"tx@{who}", f"a{eaf.maxaid}", text), None
                for spelling in text.split():
                    word = refer(f"wd@{who}", sentence, spelling, word)
                    refer(f"gl@{who}", word, spelling.upper())
                if translation:
                    refer(f"ft@{who}", sentence, translation)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    eaf.to_file(str(path))
    return path


def grid(path, tiers, seconds=20):
    """A short-form TextGrid. Each tier is a list of (start, end, text)."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', 0, seconds, "<exists>", len(tiers)]
    for name, rows in tiers.items():
        edges = sorted({0, seconds, *(time for row in rows for time in row[:2])})
        texts = {start: text for start, _, text in rows}
        lines += ['"IntervalTier"', f'"{name}"', 0, seconds, len(edges) - 1]
        for start, end in pairwise(edges):
            lines += [start, end, f'"{texts.get(start, "")}"']
    path.write_text("\n".join(map(str, lines)), encoding="utf-8")
    return path


def take(project, path, **options):
    intake = Intake(project, ImportOptions(**options))
    finish(import_annotations(intake, path))
    return intake.report


def give(project, target, kind="eaf", **options):
    return finish(EXPORTS[kind].write(project, target, ExportOptions(**options)))


def held(project, task=TRANSCRIPT):
    """Each utterance's start, end and text."""
    answers = project.answers.current(task)
    items = [item for recording in project.recordings.all() for item in project.items.of_recording(recording)]
    return [(i.start, i.end, answers[i.id].value if i.id in answers else "") for i in items]


def item_at(project, start):
    (recording,) = project.recordings.all()
    return next(item for item in project.items.of_recording(recording) if item.start == start)


def draft(project, start, text):
    slots = [Slot(0.5 * at, 0.5 * at + 0.4, ((word, 0.75),)) for at, word in enumerate(text.split())]
    guess = Prediction(text, [0.75] * len(slots), detail=ConfusionNetwork(tuple(slots)).to_json())
    with Predictions(project, TRANSCRIPT) as predictions:
        predictions.put("model", {item_at(project, start).id: guess})


def tier(path, name):
    return [(one.start, one.end, one.text) for one in read_document(path).named[name].filled]


def edit(path, old, new):
    """Change the first place that says `old`."""
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def praat(folder, script):
    if not shutil.which("praat"):
        pytest.skip("Praat is not installed")
    (folder / "check.praat").write_text(script, encoding="utf-8")
    command = ["praat", "--no-pref-files", "--no-plugins", "--run", folder / "check.praat"]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
