"""Gives each utterance its `Suggester`. What is slow to load comes from a thread, and is used once there."""

import zlib
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item
from earmark.errors import EarmarkError
from earmark.lattice.network import ConfusionNetwork, Slot
from earmark.loop.lexicon.words import pronouncer_of, relatives
from earmark.loop.predictions import Predictions
from earmark.loop.settings import settings_of
from earmark.loop.suggestions import CHOICES, Continuer, Suggester, Vocabulary
from earmark.loop.topics import topic_of
from earmark.selection.pool import Prediction

if TYPE_CHECKING:
    from earmark.recognizer.model import Model

_LEAST_POSTERIOR = 0.03
# Variants are generated at a key press, so only so many of so many words.
_MOST_VARIANTS, _TRIES = 30, 3


@dataclass(frozen=True)
class _Loaded:
    vocabulary: Vocabulary
    halves: "list[Model | None]"


def shown_slots(network: ConfusionNetwork) -> tuple[Slot, ...]:
    """In each the draft's word comes first, which need not be the likeliest, and then its main rivals."""
    return tuple(
        Slot(s.start, s.end, tuple(sorted(s.alternatives, key=lambda pair: pair[0] != s.word)))
        for s in network.pruned(_LEAST_POSTERIOR, CHOICES).slots
    )


class TypingHelp:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._orthography = settings_of(project).orthography
        self._stamp: object = None
        self._loading: Future[_Loaded] | None = None
        self._loaded = _Loaded(Vocabulary(), [])
        self._item: Item | None = None
        self._frames = b""
        self._suggester = Suggester((), self._orthography, self._loaded.vocabulary)
        self._reload_if_stale()

    @property
    def loading(self) -> bool:
        return bool(self._loading and not self._loading.done())

    def open(self, item: Item, prediction: Prediction | None) -> None:
        project = self._project
        settings = settings_of(project)
        self._orthography = settings.orthography
        self._item, self._frames, slots = item, b"", tuple[Slot, ...]()
        if prediction and prediction.detail:
            slots = shown_slots(ConfusionNetwork.from_json(prediction.detail))
            with Predictions(project, TRANSCRIPT) as predictions:
                self._frames = predictions.frames(item.id)
        self._suggester = Suggester(slots, self._orthography, self._loaded.vocabulary)
        if self._orthography.ipa:
            self._suggester.relate = partial(relatives, pronouncer_of(settings, _MOST_VARIANTS), tries=_TRIES)
        self._reload_if_stale()

    def suggester(self) -> Suggester:
        """For the open item, with the best means that have been loaded by now."""
        if self._loading and self._loading.done():
            loading, self._loading = self._loading, None
            with suppress(EarmarkError, OSError):  # saving will say what is wrong with the disk
                self._loaded = loading.result()
            self._suggester.vocabulary = self._loaded.vocabulary
        if self._frames and self._loaded.halves and not self._suggester.continuer:
            self._suggester.continuer = self._redecoder()
        return self._suggester

    def learn(self, text: str) -> None:
        self.suggester().vocabulary.add(self._orthography.clean(text).split())

    def _redecoder(self) -> Continuer | None:
        from earmark.recognizer.handover import unpack_frames
        from earmark.recognizer.model import half_of
        from earmark.recognizer.redecoding import Redecoder

        assert self._item
        model = self._loaded.halves[half_of(self._item.id)]
        if not model or model.orthography != self._orthography:
            return None
        with suppress(zlib.error):  # the cache is damaged
            return Redecoder(model, *unpack_frames(self._frames), topic_of(self._item))
        return None

    def _reload_if_stale(self) -> None:
        project, written = self._project, []
        with suppress(OSError):
            written = sorted(path.stat().st_mtime_ns for path in project.cache_folder.glob("wording-*"))
        stamp = (written, self._orthography, project.items.newest())
        if stamp != self._stamp and not self.loading:
            self.suggester()
            self._stamp = stamp
            thread = ThreadPoolExecutor(1, "typing-help")
            self._loading = thread.submit(_load, project.folder, self._orthography)
            thread.shutdown(wait=False)


def _load(folder: Path, orthography: Orthography) -> _Loaded:
    with Project(folder) as project:
        answers, checks = project.answers.current(TRANSCRIPT), set(project.checks.all(TRANSCRIPT))
        cache = project.cache_folder
    texts = (answer.value for item, answer in answers.items() if answer.given and item not in checks)
    vocabulary = Vocabulary(word for text in texts for word in orthography.clean(text).split())
    return _Loaded(vocabulary, _warm_models(cache))


def _warm_models(cache: Path) -> "list[Model | None]":
    """A first decoding loads numba's kernels, which must not happen at a key press.

    Numba itself is started even before there is a model: as the project opens, nobody is typing yet.
    """
    import numpy as np

    from earmark.recognizer.handover import read_wording
    from earmark.recognizer.model import HALVES
    from earmark.recognizer.redecoding import Redecoder, last_starts

    last_starts(np.zeros((1, 3), np.float32), np.ones(1, np.int32), False)
    halves = [read_wording(cache, half) for half in HALVES]
    for model in filter(None, halves):
        frames = np.zeros((2, len(model.alphabet.units)), np.float32)
        Redecoder(model, frames, model.alphabet, "").endings([model.alphabet.units[-1]])
    return halves
