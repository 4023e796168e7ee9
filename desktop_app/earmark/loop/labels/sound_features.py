"""A vector for each sound segment: computed once from the speech around it, then read from a cache."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np

from earmark.audio.reading import read
from earmark.audio.spans import WHOLE_SECONDS
from earmark.corpus.project import Project
from earmark.corpus.records import Item, Kind, Recording, span_id
from earmark.errors import EarmarkError, explain
from earmark.loop.clips import clip_of
from earmark.loop.item_features import ItemFeatures, features_folder
from earmark.phonetics.plp import RATE, plp
from earmark.phonetics.segment_vectors import PLP_WIDTH, mean_frame, plp_vector
from earmark.progress import Job, Progress, restated
from earmark.recognizer.encoder_catalog import EncoderSpec
from earmark.recognizer.feature_cache import FeatureCache

_GRID_SECONDS = 8  # in a long recording, the segments that start within one step share a window
_MARGIN_SECONDS = 1
_LONGEST_SECONDS = 60
_BATCH_SECONDS = 120  # of windows in memory at once
_START = attrgetter("start")


class SoundFeatures:
    """A segment's PLP vector, followed by its mean frame from the encoder if there is one."""

    def __init__(self, project: Project, spec: EncoderSpec | None, problems: list[str]) -> None:
        """A segment that cannot be heard is left out, and a sentence about it is added to `problems`."""
        self._project = project
        self._spec = spec
        self._problems = problems
        self._encoded = spec and ItemFeatures(project, spec, problems)
        self._cache = FeatureCache(features_folder(project) / "sounds" / (spec.name if spec else "plp"))
        self._utterances: dict[tuple[str, int | None], list[Item]] | None = None
        self.width = PLP_WIDTH + (spec.width if spec else 0)

    def cached(self, items: Sequence[Item]) -> list[Item]:
        keyed = [(item, _key(item)) for item in items if item.recording]
        missing = set(self._cache.missing(key for _, key in keyed))
        return [item for item, key in keyed if key not in missing]

    def prepare(self, items: Sequence[Item]) -> Job[list[Item]]:
        ready = self.cached(items)
        done = {item.id for item in ready}
        if not (todo := [item for item in items if item.recording and item.id not in done]):
            return ready
        self._utterances = None
        windows = self._windows(todo)
        heard = np.cumsum([window.seconds for window, _ in windows])
        for batch, places in groupby(range(len(windows)), key=lambda at: heard[at] // _BATCH_SECONDS):
            progress = Progress("Listening to the sounds", batch * _BATCH_SECONDS, heard[-1])
            yield from restated(self._store([windows[at] for at in places]), progress)
        return self.cached(items)

    def load(self, items: Sequence[Item]) -> Job[tuple[list[Item], np.ndarray]]:
        """Those that can be heard, in order, and their vectors: float32 (items, width)."""
        items = yield from self.prepare(items)
        found = [self._cache.get(_key(item)) for item in items]
        if not all(found):  # damage to the cache shows only on reading
            items = yield from self.prepare(items)
            found = [self._cache.get(_key(item)) for item in items]
        vectors = np.array([one.dense() for one in found if one], np.float32).reshape(-1, self.width)
        return [item for item, one in zip(items, found, strict=True) if one], vectors

    def _windows(self, items: Sequence[Item]) -> list[tuple[Item, list[Item]]]:
        recordings = self._project.recordings.all()
        windows: dict[str, tuple[Item, list[Item]]] = {}
        for item in sorted(items, key=attrgetter("recording", "start")):
            recording = recordings[item.recording or ""]
            if item.seconds > _LONGEST_SECONDS:
                self._problems.append(
                    f"The sound at {item.start:.1f} s in {recording.path.name} lasts over a minute,"
                    " so the model leaves it out."
                )
                continue
            window = window_around(item, recording)
            windows.setdefault(window.id, (window, []))[1].append(item)
        return list(windows.values())

    def _store(self, windows: Sequence[tuple[Item, list[Item]]]) -> Job[None]:
        vectors: dict[str, np.ndarray] = {}
        placed = []
        for window, items in windows:
            try:
                frames = plp(read(clip_of(self._project, window), RATE))
            except (EarmarkError, OSError) as error:
                self._problems.append(explain(error))
                continue
            vectors |= {_key(item): plp_vector(frames, *_within(window, item)) for item in items}
            placed += [(item, window) for item in items]
        if self._spec and self._encoded:
            means = yield from self._mean_frames(placed, self._encoded, self._spec.frame_seconds)
            vectors = {key: np.append(vectors[key], mean) for key, mean in means.items()}
        self._cache.put({key: vector[None] for key, vector in vectors.items()})

    def _mean_frames(
        self, placed: Sequence[tuple[Item, Item]], encoded: ItemFeatures, frame_seconds: float
    ) -> Job[Mapping[str, np.ndarray]]:
        contexts, members = {}, defaultdict(list)
        for item, window in placed:
            context = self._utterance_around(item, encoded) or window
            contexts[context.id] = context
            members[context.id].append(item)
        means = {}
        for name, features in (yield from encoded.load(list(contexts.values()))).items():
            frames = features.dense()
            for item in members[name]:
                means[_key(item)] = mean_frame(frames, frame_seconds, *_within(contexts[name], item))
        return means

    def _utterance_around(self, item: Item, encoded: ItemFeatures) -> Item | None:
        """The last to start before it, among those that the encoder has heard, if that one holds it."""
        if self._utterances is None:
            self._utterances = defaultdict(list)
            for one in sorted(encoded.cached(self._project.items.all(Kind.UTTERANCE)), key=_START):
                self._utterances[one.recording or "", one.channel].append(one)
        near = self._utterances[item.recording or "", item.channel]
        after = bisect_right(near, item.start, key=_START)
        return near[after - 1] if after and item.end <= near[after - 1].end else None


def window_around(item: Item, recording: Recording) -> Item:
    """A short recording whole, so that its features are those of an utterance; else a place on a grid."""
    start, end = 0.0, round(recording.duration, 3)
    if end > WHOLE_SECONDS:
        step = item.start // _GRID_SECONDS * _GRID_SECONDS
        reach = max(step + _GRID_SECONDS, math.ceil(item.end - _MARGIN_SECONDS / 2))
        start, end = max(start, step - _MARGIN_SECONDS), min(end, reach + _MARGIN_SECONDS)
    name = span_id(Kind.UTTERANCE, recording.id, item.channel, start, end)
    return Item(name, recording.id, start, end, item.channel)


def _within(context: Item, item: Item) -> tuple[float, float]:
    return item.start - context.start, item.end - context.start


def _key(item: Item) -> str:
    return span_id(Kind.SOUND, item.recording or "", item.channel, item.start, item.end)
