"""The learner whose answers are transcripts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import TypeVar

import numpy as np

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item
from earmark.errors import EarmarkError
from earmark.lattice.graph import Lattice, Scales
from earmark.lattice.network import ConfusionNetwork
from earmark.lattice.posteriors import sample_paths
from earmark.loop.background import background_names, background_of, seed_of
from earmark.loop.item_features import ItemFeatures, chunks
from earmark.loop.learner import Lesson
from earmark.loop.settings import Settings
from earmark.loop.topics import topic_of
from earmark.progress import Job, Progress
from earmark.recognizer.batching import BATCH_SECONDS, runs_of
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.handover import pack_frames, write_wording
from earmark.recognizer.lessons import Drafted, Material, Transcribed
from earmark.recognizer.model import Model, half_of
from earmark.recognizer.model_file import read_model, write_model
from earmark.recognizer.recipe import ON_LATTICE, Recipe
from earmark.recognizer.recognition import Recognizer
from earmark.selection.pool import DISAGREEMENT, EDITS, ENTROPY, Prediction

T = TypeVar("T")

_SCARCE_SECONDS = 90 * 60  # with less transcribed, copies at other speeds are worth their encoding
_READINGS = 8  # paths drawn from a lattice, to estimate its expected counts


class TranscriptLearner:
    name = "speech"

    def __init__(self, project: Project, settings: Settings) -> None:
        self.problems: list[str] = []
        self._project = project
        self._settings = settings
        self._recipe = Recipe(**{f.name: getattr(settings, f.name) for f in fields(Recipe)})
        self._sources: dict[str, ItemFeatures] = {}
        self._shunned: set[str] = set()
        self._recognizers: dict[int | None, Recognizer] = {}

    def recipe(self) -> object:
        return (
            self._recipe,
            self._settings.self_training,
            self._settings.speed_copies,
            background_names(self._project),
        )

    def drafting(self) -> object:
        return self._settings.strategy == "committee", seed_of(self._project) and background_names(
            self._project
        )

    def shun(self, items: Iterable[str]) -> None:
        """Do not start from a model that has learned any of these."""
        self._shunned.update(items)

    def untrained(self) -> Model | None:
        path = seed_of(self._project)
        seed = read_model(path) if path else None
        return seed if seed and self._shunned.isdisjoint(seed.taught | seed.drafted) else None

    def ready(self, items: Sequence[Item]) -> list[Item]:
        return self._source(self._settings.encoder).cached(items)

    def prepare(self, items: Sequence[Item]) -> Job[list[Item]]:
        return self._source(self._settings.encoder).prepare(items)

    def passes(self, lesson: Lesson) -> int:
        """A thorough one, so that the drafts are good, and one with them. More gained nothing."""
        return 2 if self._settings.self_training and lesson.unlabelled else 1

    def starts_from_drafts(self, lesson: Lesson) -> bool:
        """Drafts older than the transcripts hold a model to its old mistakes, unless a seed knows more."""
        seed = self.untrained() if self._settings.self_training else None
        seconds = sum(item.seconds for item, _ in lesson.labelled)
        return seed is not None and (lesson.idle or seed.minutes * 60 > seconds)

    def train(self, lesson: Lesson, previous: Model | None) -> Job[Model]:
        from earmark.recognizer.training import train_model  # imports torch

        source, seed = self._source(self._settings.encoder), self.untrained()
        background = background_of(self._project, lesson.own_texts())
        items = {item.id: item for item, _ in lesson.labelled}
        features = yield from source.load(list(items.values()))
        seconds = sum(item.seconds for item in items.values())
        scarce = self._settings.speed_copies and seconds < _SCARCE_SECONDS
        copies = yield from source.copies([items[name] for name in features if scarce])
        material = Material(
            [
                Transcribed(item.id, text, features.get(item.id), topic_of(item), copies.get(item.id, ()))
                for item, text in lesson.labelled
            ],
            (yield from self._drafted(lesson, previous or seed)) if lesson.drafts else [],
            source.nonspeech(),
            background.sentences,
            background.word_models,
            seed,
        )
        model, unfit = yield from train_model(material, self._recipe, previous, awaited=not lesson.idle)
        self.problems += [
            f"{source.describe(items[item])} is too short for its transcript, so the model leaves it out."
            for item in unfit
        ]
        return model

    def predict(self, model: Model, items: Sequence[Item]) -> Job[dict[str, Prediction]]:
        def predict(recognizer: Recognizer, item: Item, features: Features, frames: np.ndarray) -> Prediction:
            draft = recognizer.draft(frames, topic_of(item))
            network = draft.network
            scores = {EDITS: round(draft.expected_edits, 3), ENTROPY: round(draft.entropy, 3)}
            if self._settings.strategy == "committee":
                from earmark.recognizer.committee import disagreements  # slow to import

                scores[DISAGREEMENT] = disagreements(recognizer, [features], [network.text])[0]
            confidences = [round(word.confidence, 3) for word in network.words()]
            return Prediction(
                network.text,
                confidences,
                scores,
                network.to_json(),
                taught=item.id in model.taught or (item.id in model.drafted and recognizer.half is None),
                frames=pack_frames(frames, model.alphabet),
            )

        return self._each(model, items, predict)

    def lattices(self, model: Model, items: Sequence[Item]) -> Job[dict[str, tuple[Lattice, Scales]]]:
        return self._each(
            model, items, lambda r, item, _, frames: (r.lattice(frames, topic_of(item)), r.scales)
        )

    def save(self, model: Model, path: Path) -> None:
        write_model(model, path)

    def load(self, path: Path) -> Model:
        return read_model(path)

    def close(self) -> None:
        self._sources.clear()

    def _drafted(self, lesson: Lesson, previous: Model | None) -> Job[list[Drafted]]:
        # Drafts in an earlier spelling would teach it back.
        if not previous or previous.orthography != self._settings.orthography:
            return []
        items = [item for item in lesson.unlabelled if item.id in lesson.drafts]
        features = yield from self._source(self._settings.encoder).load(items)
        readings: dict[str, list[str]] = defaultdict(list)
        if self._recipe.weighting == ON_LATTICE:
            for name, (lattice, scales) in (yield from self.lattices(previous, items)).items():
                readings[name] = list(map(lattice.text, sample_paths(lattice, scales, _READINGS)))
        return [
            Drafted(name, ConfusionNetwork.from_json(lesson.drafts[name].detail).words(), own, readings[name])
            for name, own in features.items()
        ]

    def _each(
        self, model: Model, items: Sequence[Item], use: Callable[[Recognizer, Item, Features, np.ndarray], T]
    ) -> Job[dict[str, T]]:
        """A check item is new to both heads. Any other goes to the head that has not learned from it."""
        from earmark.recognizer.side_by_side import in_parallel  # imports torch

        def hear(work: tuple[Recognizer, list[Item]]) -> dict[str, T]:
            recognizer, group = work
            heard = recognizer.log_probs([features[item.id] for item in group])
            return {
                item.id: use(recognizer, item, features[item.id], frames)
                for item, frames in zip(group, heard, strict=True)
            }

        checks = set(self._project.checks.all(TRANSCRIPT))
        results: dict[str, T] = {}
        for chunk in chunks(items):
            yield Progress("Drafting", len(results), len(items))
            features = yield from self._source(model.encoder).load(chunk)
            groups = defaultdict(list)
            for item in chunk:
                if item.id in features:
                    groups[None if item.id in checks else half_of(item.id)].append(item)
            work = [
                (self._recognizer(model, half), run)
                for half, group in groups.items()
                for run in runs_of(group, lambda item: item.seconds, BATCH_SECONDS)
            ]
            for some in in_parallel(hear, work):
                results |= some
        return results

    def _recognizer(self, model: Model, half: int | None) -> Recognizer:
        if half not in self._recognizers or self._recognizers[half].model is not model:
            self._recognizers[half] = Recognizer(model, half)
            if half is not None and not self._shunned:  # that model is only for an export
                with suppress(EarmarkError):  # the window may be reading the last one
                    write_wording(model, half, self._project.cache_folder)
        return self._recognizers[half]

    def _source(self, encoder: str) -> ItemFeatures:
        if encoder not in self._sources:
            self._sources[encoder] = ItemFeatures(self._project, encoder_spec(encoder), self.problems)
        return self._sources[encoder]
