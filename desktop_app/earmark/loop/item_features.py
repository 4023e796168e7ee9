"""An encoder's features for a project's items: computed once, then read from the cache."""

import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from earmark.audio.reading import Clip, read
from earmark.audio.spans import LONGEST_SECONDS
from earmark.corpus.project import Project
from earmark.corpus.records import Item, Kind, span_id
from earmark.errors import EarmarkError, explain
from earmark.loop.clips import clip_of
from earmark.loop.settings import settings_of
from earmark.progress import Job, Progress
from earmark.recognizer.batching import BATCH_SECONDS, runs_of
from earmark.recognizer.encoder_catalog import EncoderSpec
from earmark.recognizer.feature_cache import FeatureCache, Features, Shelved
from earmark.recognizer.nonspeech import nonspeech_waves

if TYPE_CHECKING:
    from earmark.recognizer.encoders import Encoder

_RATE = 16000
_HELD_BYTES = 400_000_000  # of one load's features; any more are read from the disk at each use
_CHUNK_SECONDS = 400  # of audio whose features are in memory at once
_COPY_RATES = (14400, 17600)  # heard as 16 kHz, these are a tenth faster and slower
_OVERHEAD = 1.08  # for scales, the index and the drafts
_SPARE_BYTES = 200_000_000  # the cache must never take the room that the next transcript needs


def features_folder(project: Project) -> Path:
    return Path(settings_of(project).features_folder or project.cache_folder / "features")


def chunks(items: Sequence[Item]) -> Iterator[list[Item]]:
    return runs_of(items, lambda item: item.seconds, _CHUNK_SECONDS)


class ItemFeatures:
    def __init__(self, project: Project, spec: EncoderSpec, problems: list[str]) -> None:
        """An item that cannot be encoded is left out, and a sentence about it is added to `problems`."""
        self._project = project
        self._spec = spec
        self._problems = problems
        self._cache = FeatureCache(features_folder(project) / spec.name)
        self._copies = FeatureCache(self._cache.folder / "speeds")

    def cached(self, items: Sequence[Item]) -> list[Item]:
        keyed = [(item, _key(item)) for item in items if item.recording]
        missing = set(self._cache.missing(key for _, key in keyed))
        return [item for item, key in keyed if key not in missing]

    def prepare(self, items: Sequence[Item]) -> Job[list[Item]]:
        done = {item.id for item in self.cached(items)}
        todo = [item for item in items if item.recording and item.id not in done]
        if not todo:
            return [item for item in items if item.id in done]
        wanted = {_key(item): (item, _RATE) for item in todo}
        yield from self._encode(wanted, self._cache, "Listening to the recordings")
        return self.cached(items)

    def load(self, items: Sequence[Item]) -> Job[dict[str, Features]]:
        """By item. Damage to the cache shows only on reading, so what is not there is prepared."""
        found: dict[str, Features] = {}
        held = 0

        def take(items: Sequence[Item]) -> None:
            nonlocal held
            for item in items:
                if item.recording and (features := self._cache.get(key := _key(item))):
                    held += features.values.nbytes
                    found[item.id] = features if held <= _HELD_BYTES else Shelved(features, self._cache, key)

        take(items)
        if lacking := [item for item in items if item.recording and item.id not in found]:
            take((yield from self.prepare(lacking)))
        return {item.id: found[item.id] for item in items if item.id in found}

    def copies(self, items: Sequence[Item]) -> Job[dict[str, tuple[Features, ...]]]:
        """By item, the features of its audio at other speeds. Once none are asked for, all are deleted."""
        if not items and not settings_of(self._project).features_folder:  # others may need a shared one
            shutil.rmtree(self._copies.folder, ignore_errors=True)
        rates = {item.id: {f"{_key(item)}@{rate}": rate for rate in _COPY_RATES} for item in items}
        found = {}
        for at, item in enumerate(items):
            yield Progress("Listening at other speeds", at, len(items))
            found[item.id] = self._stored_copies(rates[item.id])
        if todo := [item for item in items if len(found[item.id]) < len(_COPY_RATES)]:
            wanted = {key: (item, rate) for item in todo for key, rate in rates[item.id].items()}
            yield from self._encode(wanted, self._copies, "Listening at other speeds")
        return found | {item.id: self._stored_copies(rates[item.id]) for item in todo}

    def nonspeech(self) -> list[Features]:
        waves = nonspeech_waves()
        if not all(map(self._cache.get, waves)):
            self._cache.put(dict(zip(waves, self._encoder.encode(list(waves.values())), strict=True)))
        return list(filter(None, map(self._cache.get, waves)))

    def describe(self, item: Item) -> str:
        if not item.recording:
            return "A sentence with no audio"
        return (
            f"The utterance at {item.start:.1f} s in {self._project.recordings.get(item.recording).path.name}"
        )

    @cached_property
    def _encoder(self) -> "Encoder":
        from earmark.recognizer.encoders import load_encoder  # imports torch

        return load_encoder(self._spec)

    def _encode(self, wanted: Mapping[str, tuple[Item, int]], cache: FeatureCache, stage: str) -> Job[None]:
        """By key, an item and the rate to read it at. Each core reads and encodes a batch of its own."""
        from earmark.recognizer.side_by_side import in_parallel  # imports torch

        def encode(work: tuple["Encoder", dict[str, Clip]]) -> dict[str, np.ndarray]:
            encoder, clips = work
            waves = {key: self._wave(clip, wanted[key][1]) for key, clip in clips.items()}
            heard = {key: wave for key, wave in waves.items() if wave is not None}
            return dict(zip(heard, encoder.encode(list(heard.values())), strict=True))

        total, done = sum(item.seconds for item, _ in wanted.values()), 0.0
        self._check_room(total)
        yield Progress(stage, done, total)
        batches = runs_of(list(wanted), lambda key: wanted[key][0].seconds, BATCH_SECONDS)
        found = ({key: clip for key in keys if (clip := self._clip(wanted[key][0]))} for keys in batches)
        with closing(in_parallel(encode, ((self._encoder, clips) for clips in found if clips))) as results:
            for features in results:
                cache.put(features)
                done += sum(wanted[key][0].seconds for key in features)
                yield Progress(stage, done, total)

    def _stored_copies(self, keys: Collection[str]) -> tuple[Features, ...]:
        """The first release kept them among the other features."""
        return tuple(filter(None, (self._copies.get(key) or self._cache.get(key) for key in keys)))

    def _clip(self, item: Item) -> Clip | None:
        if item.seconds > LONGEST_SECONDS:
            limit = f"{LONGEST_SECONDS / 60:.0f} minutes"
            self._problems.append(f"{self.describe(item)} lasts over {limit}, so the model leaves it out.")
            return None
        try:
            return clip_of(self._project, item)
        except (EarmarkError, OSError) as error:
            self._problems.append(explain(error))
            return None

    def _wave(self, clip: Clip, rate: int) -> np.ndarray | None:
        try:
            return read(clip, rate)
        except EarmarkError as error:
            self._problems.append(str(error))
            return None

    def _check_room(self, seconds: float) -> None:
        needed = _OVERHEAD * seconds / self._spec.frame_seconds * self._spec.width + _SPARE_BYTES
        folder = self._cache.folder.resolve()  # a setting or a link may put it on another disk
        folder = next(filter(Path.exists, (folder, *folder.parents)), folder)
        free = shutil.disk_usage(folder).free
        if needed > free:
            raise EarmarkError(
                f"The disk that holds {folder} has {free / 1e6:,.0f} MB free,"
                f" and listening to the recordings needs {needed / 1e6:,.0f} MB."
            )


def _key(item: Item) -> str:
    return span_id(Kind.UTTERANCE, item.recording or "", item.channel, item.start, item.end)
