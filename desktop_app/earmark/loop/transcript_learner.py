"""The learner whose answers are transcripts."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from earmark.corpus.project import Project
from earmark.corpus.records import Item
from earmark.lattice.graph import Lattice, Scales
from earmark.loop.background import background_names, seed_of
from earmark.loop.item_features import ItemFeatures
from earmark.loop.learner import Lesson
from earmark.loop.settings import Settings
from earmark.progress import Job, Progress
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.model import Model
from earmark.recognizer.model_file import read_model, write_model
from earmark.recognizer.recognition import Recognizer
from earmark.recognizer.training import Transcribed, train_model
from earmark.selection.pool import Prediction

_CHUNK = 64  # utterances whose features are in memory at once


class TranscriptLearner:
    def __init__(self, project: Project, settings: Settings) -> None:
        self.problems: list[str] = []
        self._project = project
        self._settings = settings
        self._sources: dict[str, ItemFeatures] = {}
        self._shunned: set[str] = set()
        self._recognizer: Recognizer | None = None

    def recipe(self) -> object:
        settings = self._settings
        return (
            settings.encoder,
            settings.orthography,
            settings.effort,
            settings.seed,
            background_names(self._project),
        )

    def shun(self, items: Iterable[str]) -> None:
        """Do not start from a model that has learned any of these."""
        self._shunned.update(items)

    def untrained(self) -> Model | None:
        path = seed_of(self._project)
        seed = read_model(path) if path else None
        return seed if seed and not seed.taught & self._shunned else None

    def ready(self, items: Sequence[Item]) -> list[Item]:
        return self._source(self._settings.encoder).cached(items)

    def prepare(self, items: Sequence[Item]) -> Job[list[Item]]:
        return self._source(self._settings.encoder).prepare(items)

    def train(self, lesson: Lesson, previous: Model | None) -> Job[Model]:
        settings = self._settings
        source = self._source(settings.encoder)
        features = yield from source.load([item for item, _ in lesson.labelled])
        data = [
            Transcribed(source.describe(item), text, features.get(item.id)) for item, text in lesson.labelled
        ]
        data += [Transcribed("Silence", "", features) for features in source.nonspeech()]
        job = train_model(
            data, settings.encoder, settings.orthography, settings.seed, settings.effort, previous
        )
        model, problems = yield from job
        self.problems += problems
        return model

    def predict(self, model: Model, items: Sequence[Item]) -> Job[dict[str, Prediction]]:
        if not self._recognizer or self._recognizer.model is not model:
            self._recognizer = Recognizer(model)
        predictions = {}
        for at in range(0, len(items), _CHUNK):
            yield Progress("Drafting", at, len(items))
            features = yield from self._source(model.encoder).load(items[at : at + _CHUNK])
            for item, network in zip(
                features, self._recognizer.networks(list(features.values())), strict=True
            ):
                confidences = [round(word.confidence, 3) for word in network.words()]
                predictions[item] = Prediction(network.text, confidences, detail=network.to_json())
        return predictions

    def lattices(self, model: Model, items: Sequence[Item]) -> Job[dict[str, tuple[Lattice, Scales]]]:
        recognizer = Recognizer(model)
        found = {}
        for at in range(0, len(items), _CHUNK):
            yield Progress("Drafting", at, len(items))
            features = yield from self._source(model.encoder).load(items[at : at + _CHUNK])
            for item, lattice in zip(features, recognizer.lattices(list(features.values())), strict=True):
                found[item] = (lattice, recognizer.decoder.scales)
        return found

    def save(self, model: Model, path: Path) -> None:
        write_model(model, path)

    def load(self, path: Path) -> Model:
        return read_model(path)

    def close(self) -> None:
        self._sources.clear()

    def _source(self, encoder: str) -> ItemFeatures:
        if encoder not in self._sources:
            self._sources[encoder] = ItemFeatures(self._project, encoder_spec(encoder), self.problems)
        return self._sources[encoder]
