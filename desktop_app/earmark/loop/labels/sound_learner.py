"""The learner whose answers are the classes of single sounds. It hears them, and reads nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from pathlib import Path

import numpy as np

from earmark.corpus.label_sets import LabelSet
from earmark.corpus.project import Project
from earmark.corpus.records import Item, digest, draw
from earmark.errors import EarmarkError
from earmark.loop.labels.guesses import predictions
from earmark.loop.labels.model_file import OF_SOUNDS, StoredLabels, read_label_model, write_label_model
from earmark.loop.labels.recipes import recipe_of
from earmark.loop.labels.sound_features import SoundFeatures
from earmark.loop.learner import Lesson
from earmark.loop.settings import Settings
from earmark.phonetics.adaptation import UNLABELLED
from earmark.phonetics.recipe import Recipe
from earmark.phonetics.segment_vectors import PLP_WIDTH
from earmark.phonetics.sound_model import (
    NOBODY,
    Segments,
    SoundClassifier,
    learns_from_unlabelled,
    train_classifier,
)
from earmark.probabilities import doubt_of, with_doubt
from earmark.progress import Job
from earmark.recognizer.encoder_catalog import EncoderSpec, encoder_spec, register
from earmark.selection.pool import Prediction

_MOST_UNLABELLED = 10_000  # in one training
_FOR_THE_SPACE = 2000  # where they only set the scales and axes
_CHUNK = 2000


@dataclass(frozen=True, eq=False)
class SoundModel:
    classes: Sequence[str]  # those without a label come last
    encoder: EncoderSpec | None  # None for PLP alone
    classifier: SoundClassifier


class SoundLearner:
    name = OF_SOUNDS

    def __init__(self, project: Project, settings: Settings, label_set: LabelSet) -> None:
        self.problems: list[str] = []
        self._project = project
        self._settings = settings
        self._label_set = label_set
        self._recipe: Recipe = recipe_of(label_set)
        self._encoder = encoder_spec(settings.encoder) if self._recipe.features == "encoder" else None
        self._sources: dict[EncoderSpec | None, SoundFeatures] = {}

    def recipe(self) -> object:
        encoder = self._encoder and self._encoder.name
        return replace(self._recipe, strategy=""), self._label_set.classes, encoder, self._settings.seed

    def drafting(self) -> object:
        return self._label_set.renames

    def untrained(self) -> None:
        return None

    def passes(self, lesson: Lesson) -> int:
        return 0

    def starts_from_drafts(self, lesson: Lesson) -> bool:
        return False

    def ready(self, items: Sequence[Item]) -> list[Item]:
        return self._source(self._encoder).cached(items)

    def prepare(self, items: Sequence[Item]) -> Job[list[Item]]:
        return self._source(self._encoder).prepare(items)

    def train(self, lesson: Lesson, previous: SoundModel | None) -> Job[SoundModel]:
        def lot(item: Item) -> float:
            return draw(("sounds", self._settings.seed), item.id)

        if learns_from_unlabelled(self._recipe):
            others = nsmallest(_MOST_UNLABELLED, lesson.unlabelled, key=lot)
        else:  # not worth a wait for the encoder
            others = self.ready(nsmallest(_FOR_THE_SPACE, lesson.unlabelled, key=lot))
        answers = {item.id: value for item, value in lesson.labelled}
        wanted = sorted([*(item for item, _ in lesson.labelled), *others], key=lot)
        items, vectors = yield from self._source(self._encoder).load(wanted)
        classes = sorted({answers[item.id] for item in items if item.id in answers})
        if not classes:
            raise EarmarkError(f"None of the coded sounds of {self._label_set.name} can be heard.")
        number = {name: at for at, name in enumerate(classes)}
        labels = np.array([number[answers[item.id]] if item.id in answers else UNLABELLED for item in items])
        classifier = yield from train_classifier(Segments(vectors, labels, _speakers(items)), self._recipe)
        unseen = [name for name in self._label_set.classes if name not in number]
        return SoundModel(classes + unseen, self._encoder, classifier)

    def predict(self, model: SoundModel, items: Sequence[Item]) -> Job[dict[str, Prediction]]:
        guesses: dict[str, Prediction] = {}
        counts, classes = model.classifier.counts, model.classes
        doubt, renames = doubt_of(counts, len(classes)), len(self._label_set.renames)
        priors = with_doubt(counts / counts.sum(), doubt, len(classes))
        for at in range(0, len(items), _CHUNK):
            heard, vectors = yield from self._source(model.encoder).load(items[at : at + _CHUNK])
            known = model.classifier.probabilities(vectors, _speakers(heard))
            chances = with_doubt(known, doubt, len(classes))
            guesses |= predictions(heard, classes, chances, priors, renames=renames)
        return guesses

    def vectors(self, model: SoundModel, items: Sequence[Item]) -> Job[np.ndarray]:
        """A row for each item that can be heard, in the space where the model compares them."""
        _, vectors = yield from self._source(model.encoder).load(items)
        return model.classifier.projection(vectors)

    def save(self, model: SoundModel, path: Path) -> None:
        spec, labels = model.encoder, int(model.classifier.counts.sum())
        description = {"encoder": spec.name, "encoder_description": spec.description} if spec else {}
        arrays = model.classifier.arrays()
        stored = StoredLabels(self.name, self._label_set.name, model.classes, labels, description, arrays)
        write_label_model(replace(stored, renames=len(self._label_set.renames)), path)

    def load(self, path: Path) -> SoundModel:
        stored = read_label_model(path).named_as_in(self._label_set)
        if stored.learner != self.name:
            raise EarmarkError(f"{path} is a model that labels utterances, not sounds.")
        try:
            return _checked(stored)
        except (KeyError, ValueError, TypeError, IndexError, ArithmeticError) as error:
            raise EarmarkError(f"{path} is not an Earmark model, or is damaged.") from error

    def close(self) -> None:
        self._sources.clear()

    def _source(self, encoder: EncoderSpec | None) -> SoundFeatures:
        if encoder not in self._sources:
            self._sources[encoder] = SoundFeatures(self._project, encoder, self.problems)
        return self._sources[encoder]


def _speakers(items: Sequence[Item]) -> np.ndarray:
    """As numbers, so that a model file holds no names."""
    numbers = {name: int(digest(name)[:15], 16) for name in {item.speaker for item in items} if name}
    return np.array([numbers.get(item.speaker, NOBODY) for item in items], np.int64)


def _checked(stored: StoredLabels) -> SoundModel:
    """Classifying a few segments shows whether the arrays fit each other, the encoder and the classes."""
    if description := stored.description.get("encoder_description"):
        register(description)
    spec = encoder_spec(stored.description["encoder"]) if "encoder" in stored.description else None
    classifier = SoundClassifier.from_arrays(stored.arrays)
    if not classifier.projection or not (classifier.kernel or classifier.mixtures):
        raise ValueError("a part is missing")
    if classifier.mixtures and classifier.mixtures.owners.max() >= len(stored.classes):
        raise ValueError("a component of no class")
    speakers = np.array([NOBODY, NOBODY, *(classifier.mixtures.speakers[:1] if classifier.mixtures else ())])
    ones = np.ones((len(speakers), PLP_WIDTH + (spec.width if spec else 0)), np.float32)
    with np.errstate(all="raise", under="ignore"):
        trial = classifier.probabilities(ones, speakers)[0]
    if (
        trial.shape != classifier.counts.shape
        or len(trial) > len(stored.classes)
        or classifier.counts.min() < 1
    ):
        raise ValueError("other classes")
    return SoundModel(stored.classes, spec, classifier)
