"""The learner whose answers are classes of utterances, such as their topic or speech act."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np

from earmark.classifiers.model import Classifier, Rows, packed, unpacked
from earmark.classifiers.recipe import Recipe
from earmark.classifiers.soundness import is_sound
from earmark.classifiers.terms import Matrix, Utterance
from earmark.classifiers.training import train_classifier
from earmark.corpus.label_sets import LabelSet
from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import Item, draw
from earmark.errors import EarmarkError
from earmark.formats.typed_json import typed
from earmark.loop.item_features import ItemFeatures
from earmark.loop.labels.guesses import predictions
from earmark.loop.labels.model_file import OF_UTTERANCES, StoredLabels, read_label_model, write_label_model
from earmark.loop.labels.readings import Readings
from earmark.loop.labels.recipes import recipe_of
from earmark.loop.learner import Lesson
from earmark.loop.settings import Settings
from earmark.progress import Job, Progress, restated
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.selection.pool import DISAGREEMENT, Prediction

_MOST_UNLABELLED = 20_000  # that one training learns from
_CHUNK = 2048  # items whose terms are in memory at once
_HEARD_AT_ONCE = 64
_NO_WORDS = (
    "The labelled utterances have no transcript or draft yet, so the model has no words to learn from."
)


@dataclass(frozen=True)
class UtteranceModel:
    classifier: Classifier
    classes: Sequence[str]
    labels: int
    orthography: Orthography
    encoder: str  # "" if it goes by the text alone
    familiar: np.ndarray  # marks of the items that it was trained on, with a label or without


class UtteranceLearner:
    name = OF_UTTERANCES

    def __init__(self, project: Project, settings: Settings, label_set: LabelSet) -> None:
        self.problems: list[str] = []
        self._project = project
        self._settings = settings
        self._label_set = label_set
        self._recipe: Recipe = recipe_of(label_set)
        self._encoder = settings.encoder if self._recipe.views == "sound" else ""
        self._readings = cache(lambda orthography: Readings(project, orthography))
        self._features = cache(lambda encoder: ItemFeatures(project, encoder_spec(encoder), self.problems))
        self._sounds: dict[tuple[str, str], np.ndarray] = {}

    def recipe(self) -> object:
        """Of the strategies, only the committee needs anything from training."""
        recipe = replace(self._recipe, strategy=""), self._recipe.strategy == "committee"
        return recipe, self._label_set.classes, self._encoder, self._settings.seed, self.drafting()

    def drafting(self) -> object:
        revision = self._readings(self._settings.orthography).revision
        return self._settings.orthography, revision, self._label_set.renames

    def untrained(self) -> None:
        return None

    def passes(self, lesson: Lesson) -> int:
        return 0

    def starts_from_drafts(self, lesson: Lesson) -> bool:
        return False

    def ready(self, items: Sequence[Item]) -> list[Item]:
        if not self._encoder:
            return self._usable(items, [])
        heard = self._features(self._encoder).cached(items)
        return heard + self._usable([item for item in items if not item.recording], [])

    def prepare(self, items: Sequence[Item]) -> Job[list[Item]]:
        heard = (yield from self._features(self._encoder).prepare(items)) if self._encoder else []
        usable = self._usable(items, heard)
        if items and not usable and self._project.answers.get(items[0].id, self._label_set.task):
            self.problems.append(_NO_WORDS)
        return usable

    def train(self, lesson: Lesson, previous: UtteranceModel | None) -> Job[UtteranceModel]:
        orthography, seed = self._settings.orthography, self._settings.seed
        pool = self.ready(lesson.unlabelled)
        if len(pool) > _MOST_UNLABELLED:
            pool = sorted(pool, key=lambda item: draw(seed, item.id))[:_MOST_UNLABELLED]
        answers = {item.id: label for item, label in lesson.labelled}
        read = yield from self._read(
            [*(item for item, _ in lesson.labelled), *pool], orthography, self._encoder
        )
        given = [answers[item] for item in read if item in answers]
        if not given:
            raise EarmarkError(_NO_WORDS)
        taught, labels = np.unique(np.array(given, object), return_inverse=True)
        classes = tuple(dict.fromkeys([*taught, *self._label_set.classes]))
        job = train_classifier([*read.values()], labels, len(classes), orthography.units, self._recipe, seed)
        return UtteranceModel(
            (yield from job), classes, len(labels), orthography, self._encoder, _marks(read)
        )

    def predict(self, model: UtteranceModel, items: Sequence[Item]) -> Job[dict[str, Prediction]]:
        classifier = model.classifier
        guesses: dict[str, Prediction] = {}
        for at in range(0, len(items), _CHUNK):
            job = self._rows(model, items[at : at + _CHUNK])
            usable, rows = yield from restated(job, Progress("Labelling", at, len(items)))
            more = {DISAGREEMENT: classifier.disagreement(rows)} if classifier.committee else {}
            chances = classifier.probabilities(rows, np.isin(_marks(i.id for i in usable), model.familiar))
            renames = len(self._label_set.renames)
            guesses |= predictions(usable, model.classes, chances, classifier.priors, more, renames)
        return guesses

    def vectors(self, model: UtteranceModel, items: Sequence[Item]) -> Job[Matrix]:
        """A row for each item that can be used."""
        _, rows = yield from self._rows(model, items)
        return rows.weighted

    def save(self, model: UtteranceModel, path: Path) -> None:
        description, arrays = packed(model.classifier)
        arrays["familiar"] = model.familiar
        description |= {"orthography": model.orthography.for_models(), "encoder": model.encoder}
        stored = StoredLabels(
            self.name, self._label_set.name, model.classes, model.labels, description, arrays
        )
        write_label_model(replace(stored, renames=len(self._label_set.renames)), path)

    def load(self, path: Path) -> UtteranceModel:
        stored = read_label_model(path).named_as_in(self._label_set)
        try:
            classifier = unpacked(stored.description, stored.arrays)
            orthography = typed(stored.description["orthography"], Orthography)
            encoder, familiar = stored.description["encoder"], stored.arrays["familiar"]
            if not is_sound(classifier, len(stored.classes), encoder_spec(encoder).width if encoder else 0):
                raise ValueError("its arrays do not fit each other")
            return UtteranceModel(classifier, stored.classes, stored.labels, orthography, encoder, familiar)
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise EarmarkError(f"{path} is not a model of utterance labels, or is damaged.") from error

    def close(self) -> None:
        self._readings.cache_clear()
        self._features.cache_clear()

    def _usable(self, items: Sequence[Item], heard: Sequence[Item]) -> list[Item]:
        readings, audible = self._readings(self._settings.orthography), {item.id for item in heard}
        return [item for item in items if item.id in audible or readings.has_words(item.id)]

    def _rows(self, model: UtteranceModel, items: Sequence[Item]) -> Job[tuple[list[Item], Rows]]:
        read = yield from self._read(items, model.orthography, model.encoder)
        presence = model.classifier.vocabulary.presence([*read.values()], model.orthography.units)
        by_id = {item.id: item for item in items}
        return [by_id[item] for item in read], model.classifier.rows(presence)

    def _read(
        self, items: Sequence[Item], orthography: Orthography, encoder: str
    ) -> Job[dict[str, Utterance]]:
        """By item and in their order, for those that have words or sound."""
        texts = self._readings(orthography).texts([item.id for item in items])
        unheard = [item for item in items if encoder and (encoder, item.id) not in self._sounds]
        for at in range(0, len(unheard), _HEARD_AT_ONCE):
            job = self._features(encoder).load(unheard[at : at + _HEARD_AT_ONCE])
            heard = yield from restated(job, Progress("Listening to the recordings", at, len(unheard)))
            self._sounds |= {(encoder, i): own.dense().mean(axis=0) for i, own in heard.items() if own.frames}
        return {
            item.id: Utterance(texts.get(item.id, ""), self._sounds.get((encoder, item.id)))
            for item in items
            if item.id in texts or (encoder, item.id) in self._sounds
        }


def _marks(items: Iterable[str]) -> np.ndarray:
    return np.array([crc32(item.encode()) for item in items], np.uint32)
