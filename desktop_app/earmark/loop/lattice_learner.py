"""The learner for imported lattices: another recogniser has listened, and only a word n-gram is trained."""

import json
import math
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np

from earmark.atomic import atomic_path
from earmark.corpus.lattices import Lattices
from earmark.corpus.project import Project
from earmark.corpus.records import Item, draw
from earmark.corpus.scoring import clearly_best, edits
from earmark.errors import EarmarkError
from earmark.formats.arpa import read_arpa, write_arpa
from earmark.formats.decoding import Decoding
from earmark.formats.packed_lattice import unpack
from earmark.language.mixing import fit_weights, mix
from earmark.language.ngram import NGram
from earmark.language.training import train_ngram
from earmark.lattice.graph import Lattice, Scales
from earmark.lattice.network import ConfusionNetwork
from earmark.lattice.pivot import Pivot
from earmark.loop.background import background_names, background_of
from earmark.loop.learner import Lesson
from earmark.loop.rescoring import Rescored, rescore
from earmark.loop.settings import Settings
from earmark.progress import Job, Progress, finish
from earmark.selection.pool import ENTROPY, Prediction

_FORMAT = 1
_ORDER = 3
_FOLDS = 5
_MOST_TRIALS = 400  # transcribed lattices that the share is tuned on
_SHARES = (0.0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8)
# A recogniser's own model has seldom seen fewer words than this; so many new ones earn a quarter share.
_RIVAL_WORDS = 10_000
_LEAST_POSTERIOR = 0.001
_MOST_ALTERNATIVES = 30


@dataclass(frozen=True)
class Rescorer:
    ngram: NGram | None = None  # None leaves the lattices as they came
    share: float = 0.0  # of the language weight


class LatticeLearner:
    name = "lattices"

    def __init__(self, project: Project, settings: Settings) -> None:
        self.problems: list[str] = []
        self._project = project
        self._settings = settings
        self._store = Lattices(project)
        self._cleaned: dict[str, str] = {}

    def recipe(self) -> object:
        settings = self._settings
        aligning = settings.pivot, settings.use_times, settings.seed
        return self._store.revision(), background_names(self._project), settings.orthography, aligning

    def drafting(self) -> object:
        return self.recipe()

    def ready(self, items: Sequence[Item]) -> list[Item]:
        stored = self._store.items()
        return [item for item in items if item.id in stored]

    def prepare(self, items: Sequence[Item]) -> Job[list[Item]]:
        """A transcript with no lattice still teaches the n-gram."""
        yield from ()
        return list(items)

    def untrained(self) -> Rescorer:
        return finish(self.train(Lesson([], []), None))

    def passes(self, lesson: Lesson) -> int:
        return 0

    def starts_from_drafts(self, lesson: Lesson) -> bool:
        return False

    def train(self, lesson: Lesson, previous: Rescorer | None) -> Job[Rescorer]:
        yield Progress("Learning the words")
        background = background_of(self._project, lesson.own_texts())
        taught = {item.id: self._sentences(text) for item, text in lesson.labelled}
        read = [sentence for text in background.sentences for sentence in self._sentences(text)]
        words = sum(len(s) for own in (read, *taught.values()) for s in own)
        words += sum(len(model.trie.token) for model in background.word_models) // _ORDER
        if not words:
            return Rescorer()
        vocabulary = {self._clean(word) for word in self._store.words()} - {""}
        others = [*background.word_models, *([train_ngram(read, _ORDER, vocabulary)] if read else [])]
        fold_of = {item: int(_FOLDS * draw(("fold", self._settings.seed), item)) for item in taught}

        def sentences(folds: Sequence[int]) -> list[list[str]]:
            return [sentence for item, own in taught.items() if fold_of[item] in folds for sentence in own]

        weights = [1.0]
        if others:
            rivals = [train_ngram(sentences(range(1, _FOLDS)), _ORDER, vocabulary), *others]
            weights = fit_weights(rivals, sentences([0])) if taught else [1e-3] + [1.0] * len(others)

        def ngram(folds: Sequence[int]) -> NGram:
            return mix([train_ngram(sentences(folds), _ORDER, vocabulary), *others], weights)

        texts = {item.id: text for item, text in lesson.labelled}
        trials = [item.id for item in self.ready([item for item, _ in lesson.labelled])]
        trials = sorted(trials, key=fold_of.__getitem__)[:_MOST_TRIALS]
        shares = (0.5 * words / (words + _RIVAL_WORDS), *_SHARES)
        errors: list[list[int]] = []
        for fold in sorted({fold_of[item] for item in trials}):
            unaware = ngram([other for other in range(_FOLDS) if other != fold])
            for item in (item for item in trials if fold_of[item] == fold):
                yield Progress("Weighing the new words against the old", len(errors), len(trials))
                if (decoding := self._decoding(item)) and not decoding.final:
                    errors.append(self._errors(decoding, unaware, shares, texts[item]))
        return Rescorer(ngram(range(_FOLDS)), shares[clearly_best(np.array(errors))])

    def lattices(self, model: Rescorer, items: Sequence[Item]) -> Job[dict[str, tuple[Lattice, Scales]]]:
        decodings = yield from self._rescored(model, items)
        return {item: (decoding.lattice, decoding.scales) for item, decoding in decodings.items()}

    def predict(self, model: Rescorer, items: Sequence[Item]) -> Job[dict[str, Prediction]]:
        predictions = {}
        for item in items:
            for decoding in (yield from self._rescored(model, [item])).values():
                network = self._network(decoding).pruned(_LEAST_POSTERIOR, _MOST_ALTERNATIVES)
                confidences = [round(word.confidence, 3) for word in network.words()]
                entropy = -sum(p * math.log(p) for slot in network.slots for _, p in slot.alternatives if p)
                scores = {ENTROPY: round(entropy / max(len(confidences), 1), 3)}
                predictions[item.id] = Prediction(network.text, confidences, scores, network.to_json())
        return predictions

    def save(self, model: Rescorer, path: Path) -> None:
        with atomic_path(path) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("rescorer.json", json.dumps({"format": _FORMAT, "share": model.share}))
            archive.writestr("words.arpa", write_arpa(model.ngram) if model.ngram else "")

    def load(self, path: Path) -> Rescorer:
        try:
            with zipfile.ZipFile(path) as archive:
                facts, arpa = json.loads(archive.read("rescorer.json")), archive.read("words.arpa").decode()
            if facts["format"] > _FORMAT:
                raise EarmarkError(f"{path} was saved by a newer Earmark; update Earmark to open it.")
            return Rescorer(read_arpa(arpa, str(path)) if arpa else None, float(facts["share"]))
        except (OSError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
            raise EarmarkError(f"{path} is missing or damaged.") from error

    def close(self) -> None:
        self._store.close()

    def _sentences(self, text: str) -> list[list[str]]:
        return [stretch.split() for stretch in self._settings.orthography.stretches(text) if stretch]

    def _clean(self, word: str) -> str:
        if word not in self._cleaned:
            self._cleaned[word] = self._settings.orthography.clean(word)
        return self._cleaned[word]

    def _decoding(self, item: str) -> Decoding | None:
        stored = self._store.get(item)
        try:
            return unpack(stored[1]) if stored else None
        except (ValueError, EarmarkError):
            self.problems.append(f"A lattice in {self._store.path} is damaged; import the lattices again.")
            return None

    def _rescored(self, model: Rescorer, items: Sequence[Item]) -> Job[dict[str, Decoding]]:
        decodings = {}
        for at, item in enumerate(items):
            yield Progress("Drafting", at, len(items))
            if decoding := self._decoding(item.id):
                if model.ngram and model.share and not decoding.final:
                    lattice = self._expanded(decoding, model.ngram).with_share(model.share)
                    decoding = replace(decoding, lattice=lattice)
                decodings[item.id] = decoding
        return decodings

    def _expanded(self, decoding: Decoding, ngram: NGram) -> Rescored:
        return rescore(decoding.lattice, ngram, ngram.encode(map(self._clean, decoding.lattice.words)))

    def _network(self, decoding: Decoding) -> ConfusionNetwork:
        settings = self._settings
        return decoding.network(cast(Pivot, settings.pivot), settings.use_times, settings.seed)

    def _errors(self, decoding: Decoding, ngram: NGram, shares: Sequence[float], text: str) -> list[int]:
        """Wrong words under each share."""
        expanded, stretches = self._expanded(decoding, ngram), self._settings.orthography.stretches(text)
        drafts = [self._network(replace(decoding, lattice=expanded.with_share(s))).text for s in shares]
        said = [stretch.split() for stretch in stretches]
        return [edits(said, self._settings.orthography.clean(draft).split())[0] for draft in drafts]
