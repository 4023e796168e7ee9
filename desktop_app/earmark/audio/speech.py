"""Cutting a long recording into utterances at its pauses.

Silero VAD (Silero Team, MIT licence) scores each 32 ms. Speech that is missed is never offered for
transcription, while a false alarm costs one key, so every choice here leans towards speech.
"""

import importlib.util
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from earmark.audio.decoders import Samples
from earmark.audio.reading import Clip, stream
from earmark.errors import EarmarkError
from earmark.progress import Job, Progress

Span = tuple[float, float]

MODEL_FILE = "silero_vad_16k_sequence.onnx"
_RATE, _HOP, _CONTEXT = 16000, 512, 64  # fixed by the model
_FRAME = _HOP / _RATE
_BATCH = 512  # frames per call of the model
_LEVEL_FRAMES = 48  # the level at a frame is that of the loudest within this many on either side
_LEVEL, _MOST_GAIN = 0.1, 1000.0

_SURE, _POSSIBLE = 0.5, 0.15  # speech is a run of possible frames that holds a sure one
# In seconds:
_SHORTEST_SPEECH = 0.09
_BEFORE, _AFTER = 0.2, 0.15  # padding
_PAUSE = 0.5  # a shorter silence is part of the utterance
_SHORT, _SHORT_PAUSE = 2.0, 1.0  # a short utterance joins a neighbour across this much silence
_LONG, _LONGEST = 12.0, 24.0  # the first is cut only at a pause, the second wherever is quietest
_SHORTEST_BESIDE_TAKEN = 0.3  # less is the edge of what a person has marked already


def find_utterances(clip: Clip, taken: Sequence[Span] = ()) -> Job[list[Span]]:
    """Spans in seconds from the file's start, in order, overlapping neither each other nor `taken`."""
    origin = max(0.0, clip.start)
    scores, levels, heard = [np.empty(0, np.float32)], [np.empty(0, np.float32)], 0
    for score, level, length in _listen(clip):
        scores.append(score)
        levels.append(level)
        heard += length
        yield Progress("Finding speech", heard / _RATE, clip.end - origin)
    speech, loudness = np.concatenate(scores), np.concatenate(levels)
    end = min(clip.end, origin + heard / _RATE)
    found: list[Span] = []
    for low, high in _free(origin, end, taken):
        first, last = round((low - origin) / _FRAME), round((high - origin) / _FRAME)
        offset = origin + first * _FRAME
        free = speech[first:last].copy()
        for a, b in _runs(free >= _POSSIBLE):
            touches_taken = (a == 0 and low > origin) or (b == len(free) and high < end)
            if touches_taken and (b - a) * _FRAME < _SHORTEST_BESIDE_TAKEN:
                free[a:b] = 0
        found += _padded(
            [(offset + a, offset + b) for a, b in _utterances(free, loudness[first:last])], low, high
        )
    return found


def _listen(clip: Clip) -> Iterator[tuple[Samples, Samples, int]]:
    """Batch by batch: each frame's chance of being speech, its level, and the number of samples."""
    model = _model()
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    context = np.zeros(_CONTEXT, np.float32)
    for samples in _batches(clip):
        padded = np.concatenate([context, samples, np.zeros(-len(samples) % _HOP, np.float32)])
        context = padded[-_CONTEXT:]
        frames = sliding_window_view(padded, _CONTEXT + _HOP)[::_HOP]
        frames = frames - frames.mean(axis=1, keepdims=True)
        level = frames.std(axis=1)
        # The model is deaf to a distant speaker or a low recording level, so all is brought to one level.
        nearby = sliding_window_view(np.pad(level, _LEVEL_FRAMES), 2 * _LEVEL_FRAMES + 1).max(axis=1)
        gain = _LEVEL / np.maximum(nearby, _LEVEL / _MOST_GAIN)
        score, hidden, cell = model.run(None, {"input": frames * gain[:, None], "h": hidden, "c": cell})
        yield score, level, len(samples)


def _model() -> Any:
    import onnxruntime

    package = importlib.util.find_spec("silero_vad")  # importing it would import torch
    file = Path(str(package.origin)).parent / "data" / MODEL_FILE if package else None
    if file is None or not file.is_file():
        raise EarmarkError("The voice detector (the silero-vad package) is missing: install Earmark again.")
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(file.read_bytes(), options, providers=["CPUExecutionProvider"])


def _batches(clip: Clip) -> Iterator[Samples]:
    pending, size = np.empty(0, np.float32), _BATCH * _HOP
    for block in stream(clip, _RATE):
        pending = np.concatenate([pending, block])
        while len(pending) >= size:
            yield pending[:size]
            pending = pending[size:]
    if len(pending):
        yield pending


def _free(start: float, end: float, taken: Sequence[Span]) -> Iterator[Span]:
    for low, high in [*sorted(taken), (end, end)]:
        if start < min(low, end):
            yield start, min(low, end)
        start = max(start, high)


def _runs(mask: NDArray[np.bool_]) -> list[list[int]]:
    return np.flatnonzero(np.diff(np.pad(mask, 1))).reshape(-1, 2).tolist()


def _utterances(speech: Samples, loudness: Samples) -> list[Span]:
    """Stretches of speech, joined across their shortest pauses first, for as long as they stay handy."""
    stretches = [
        (a * _FRAME, b * _FRAME)
        for first, last in _runs(speech >= _POSSIBLE)
        if speech[first:last].max() >= _SURE and (last - first) * _FRAME >= _SHORTEST_SPEECH
        for a, b in _divided(first, last, speech, loudness)
    ]
    # For a stretch at either end of an utterance, the stretch at its other end.
    other_end = list(range(len(stretches)))
    pauses = sorted((stretches[i + 1][0] - stretches[i][1], i) for i in range(len(stretches) - 1))
    for pause, i in pauses:
        first, last = other_end[i], other_end[i + 1]
        start, end = stretches[first][0], stretches[last][1]
        short = min(stretches[i][1] - start, end - stretches[i + 1][0]) + _BEFORE + _AFTER < _SHORT
        # A gap this brief may be the closure of a stop, in the middle of a word.
        limit = _LONGEST if pause < _BEFORE else _LONG - _BEFORE - _AFTER
        if pause < (_SHORT_PAUSE if short else _PAUSE) and end - start <= limit:
            other_end[first], other_end[last] = last, first
    utterances, first = [], 0
    while first < len(stretches):
        utterances.append((stretches[first][0], stretches[other_end[first]][1]))
        first = other_end[first] + 1
    return utterances


def _divided(first: int, last: int, speech: Samples, loudness: Samples) -> Iterator[tuple[int, int]]:
    """Speech with no pause at all, cut where it is quietest and least like speech."""
    longest, margin = int(_LONGEST / _FRAME), int(_SHORT / _FRAME)
    while last - first > longest:
        window = slice(first + margin, min(first + longest, last - margin))
        presence = np.pad(speech[window] * loudness[window], 2, "edge")
        cut = window.start + int(sliding_window_view(presence, 5).sum(axis=1).argmin())
        yield first, cut
        first = cut
    yield first, last


def _padded(spans: list[Span], low: float, high: float) -> Iterator[Span]:
    for index, (start, end) in enumerate(spans):
        earliest = round((spans[index - 1][1] + start) / 2, 3) if index else low
        latest = round((end + spans[index + 1][0]) / 2, 3) if index + 1 < len(spans) else high
        yield max(earliest, round(start - _BEFORE, 3)), min(latest, round(end + _AFTER, 3))
