"""A label set's model file: JSON, safetensors and a model card in one zip."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from earmark import __version__
from earmark.corpus.label_sets import LabelSet
from earmark.formats.typed_json import typed
from earmark.recognizer.model_archive import LABELS, arrays_in, description_of, opened, write_archive

OF_UTTERANCES, OF_SOUNDS = "labels", "sounds"  # the learners' names


@dataclass(frozen=True)
class StoredLabels:
    learner: str
    name: str  # of the label set
    classes: Sequence[str]  # one for each output: merged ones share a name, and a dropped one is blank
    labels: int  # how many it learned from
    description: dict[str, Any] = field(default_factory=dict)  # the learner's own JSON
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    renames: int = 0  # how many the set had been through

    def named_as_in(self, label_set: LabelSet) -> "StoredLabels":
        classes = tuple(label_set.now_called(name, self.renames) for name in self.classes)
        return replace(self, classes=classes, renames=len(label_set.renames))


def write_label_model(stored: StoredLabels, path: Path) -> None:
    description = {name: value for name, value in vars(stored).items() if name != "arrays"}
    # safetensors writes an array's memory as it lies.
    arrays = safetensors.numpy.save({name: np.asarray(a, order="C") for name, a in stored.arrays.items()})
    write_archive(path, LABELS, description, {"README.md": _card(stored), "weights.safetensors": arrays})


def read_label_model(path: Path) -> StoredLabels:
    with opened(path) as archive:
        found = description_of(archive, LABELS)
        if found["learner"] not in (OF_UTTERANCES, OF_SOUNDS):
            raise ValueError(found["learner"])
        typed(found["description"].get("encoder", ""), str)
        return StoredLabels(
            found["learner"],
            typed(found["name"], str),
            typed(found["classes"], tuple[str, ...]),
            typed(found["labels"], int),
            dict(found["description"]),
            arrays_in(archive, "weights.safetensors"),
            typed(found.get("renames", 0), int),
        )


def _card(stored: StoredLabels) -> str:
    of_sounds = stored.learner == OF_SOUNDS
    holds = "measurements of the sounds" if of_sounds else "wording from the transcripts"
    return f"""# An Earmark model of {"sound" if of_sounds else "utterance"} labels

Made with Earmark {__version__}. To use it: `earmark label THIS_FILE table.tsv`.

- Label set: {stored.name}
- Classes: {", ".join(dict.fromkeys(filter(None, stored.classes)))}
- Labels that it learned from: {stored.labels:,}

What it gives is a guess until a person has checked it.

## Before you pass it on

It holds {holds} that it learned from, though none of their audio.
"""
