"""Any span of any recording as mono samples, at any rate, in bounded memory."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr

from earmark.audio.decoders import Samples, open_decoder
from earmark.audio.spans import LATEST_SECONDS
from earmark.errors import EarmarkError

AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".bwf", ".rf64", ".w64", ".aif", ".aiff", ".aifc", ".au", ".caf", ".sph", ".flac"}
    | {".mp3", ".mp2", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".wma", ".amr", ".mka", ".3gp"}
    | {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".mpg", ".mpeg", ".mts", ".m2ts", ".ogv"}
)

_FILTER_SECONDS = 0.02  # real sound for the resampler on both sides, so that a clip's edges are exact
_LOUDEST = 64.0  # float recorders pass full scale, but not by 36 dB: anything louder is damage


@dataclass(frozen=True)
class AudioInfo:
    duration: float  # seconds that the file really holds, whatever its header claims
    sample_rate: int
    channels: int


@dataclass(frozen=True)
class Clip:
    path: Path
    start: float  # seconds from the file's start
    end: float
    channel: int | None = None  # counted from 0; None mixes all


def probe(path: Path) -> AudioInfo:
    with _naming(path), closing(open_decoder(path)) as decoder:
        length = decoder.length()
        if length <= 0:
            raise EarmarkError(f"{path} holds no sound.")
        if length > LATEST_SECONDS * decoder.rate:
            raise EarmarkError(f"{path} is damaged, or lasts over {LATEST_SECONDS:,} s, the limit.")
        return AudioInfo(length / decoder.rate, decoder.rate, decoder.channels)


def fingerprint(path: Path) -> str:
    """Identifies a recording wherever it is moved and whatever it is called."""
    with _naming(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def read(clip: Clip, rate: int = 16000) -> Samples:
    """Samples round(start * rate) to round(end * rate) of the recording, or as many of them as exist."""
    return np.concatenate([np.empty(0, np.float32), *stream(clip, rate)])


def stream(clip: Clip, rate: int = 16000) -> Iterator[Samples]:
    """What `read` returns, in consecutive blocks of varying length."""
    with _naming(clip.path), closing(open_decoder(clip.path)) as decoder:
        if clip.channel is not None and not 0 <= clip.channel < decoder.channels:
            raise EarmarkError(f"{clip.path} has no channel {clip.channel + 1}.")
        first, last = max(0, round(clip.start * rate)), round(clip.end * rate)
        if last <= first:
            return
        # Begin where the two rates' samples coincide: every clip is then a slice of one resampled signal.
        margin = round(_FILTER_SECONDS * rate)
        period = rate // math.gcd(rate, decoder.rate)
        at = max(0, first - margin) // period * period
        source = decoder.blocks(at * decoder.rate // rate, (last + margin) * decoder.rate // rate + 1)
        for block in resampled((_mono(block, clip.channel) for block in source), decoder.rate, rate):
            wanted = block[max(0, first - at) : max(0, last - at)]
            at += len(block)
            if len(wanted):
                yield wanted


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise EarmarkError(f"{path} is missing.") from error
    except OSError as error:
        raise EarmarkError(f"{path} could not be read: {error.strerror or error}.") from error


def _mono(block: Samples, channel: int | None) -> Samples:
    channels = block if channel is None else block[channel : channel + 1]
    mixed = np.zeros(block.shape[1], np.float32)
    for samples in channels:
        mixed += np.where(np.abs(samples) <= _LOUDEST, samples, 0)  # NaN fails the comparison too
    return mixed / np.float32(len(channels))


def resampled(blocks: Iterator[Samples], given: int, rate: int) -> Iterator[Samples]:
    if given == rate:
        yield from blocks
        return
    resampler = soxr.ResampleStream(given, rate, 1)
    for block in blocks:
        yield resampler.resample_chunk(block)
    yield resampler.resample_chunk(np.empty(0, np.float32), last=True)
