"""Files into samples at their own rate: libsndfile for uncompressed sound and Vorbis, FFmpeg for the rest.

FFmpeg is the faster on Opus and finds the true end of a truncated file, but misplaces Vorbis after a seek.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, BinaryIO, Protocol

import numpy as np
import soundfile
from numpy.typing import NDArray

from earmark.errors import EarmarkError

if TYPE_CHECKING:
    import av

Samples = NDArray[np.float32]  # full scale is 1

_BLOCK = 1 << 16
_LEAST_RATE, _MOST_RATE = 1000, 1_000_000  # a header's 1 Hz would resample each block into gigabytes
_UNCOMPRESSED = (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b".snd", b"caff", b"NIST")
# FFmpeg chooses by content. Playlists, which name other files and addresses, are not on this list.
_CONTAINERS = "wav,w64,aiff,au,caf,flac,mp3,ogg,aac,amr,asf,mov,matroska,avi,mpeg,mpegts"
_WARM_UP_SECONDS = 0.5  # a lossy decoder is wrong at first: MP3's bit reservoir, Opus's predictors
_MOST_STRAY_FRAMES = 10  # a seek into the middle of a frame can decode as one with another rate
_GAP_SECONDS = 0.05  # timestamps are rounded; a larger jump means that sound is missing
_LEAP_SECONDS = 1.0  # a jump this large is believed only if the clock keeps to it for as long
_OPENING_FRAMES, _LATEST_SOUND_SECONDS = 50, 30.0
_MICROSECONDS = 1e6


class Decoder(Protocol):
    rate: int
    channels: int

    def length(self) -> int:
        """Samples per channel."""

    def blocks(self, first: int, last: int) -> Iterator[Samples]:
        """Samples `first` to `last`, or to the file's end, as (channels, samples) arrays."""

    def close(self) -> None: ...


def open_decoder(path: Path) -> Decoder:
    decoder = _decoder_for(path)
    if not _LEAST_RATE <= decoder.rate <= _MOST_RATE:
        decoder.close()
        raise EarmarkError(
            f"{path} gives its sample rate as {decoder.rate:,} Hz; the limits are "
            f"{_LEAST_RATE:,} and {_MOST_RATE:,} Hz."
        )
    return decoder


def _decoder_for(path: Path) -> Decoder:
    with path.open("rb") as file:
        magic = file.read(35)
        unfinished = magic[:4] + magic[8:12] == b"RIFFWAVE" and _sound_outruns_header(file)
    if not magic:
        raise EarmarkError(f"{path} is empty.")
    if (magic.startswith(_UNCOMPRESSED) and not unfinished) or magic.endswith(b"\x01vorbis"):
        with suppress(soundfile.LibsndfileError):  # these containers can hold other codecs, and video
            return _Libsndfile(path)
    return _Ffmpeg(path, unfinished)


def _sound_outruns_header(wav: BinaryIO) -> bool:
    """A recorder that loses power leaves the data chunk's size at zero, or at its last update."""
    wav.seek(12)
    for _ in range(100):  # far more chunks than any recorder writes before the sound
        header = wav.read(8)
        size = int.from_bytes(header[4:], "little")
        wav.seek(size, os.SEEK_CUR)
        if header[:4] == b"data":
            after = wav.read(9)
            remaining = os.fstat(wav.fileno()).st_size - wav.tell()
            chunk = re.match(rb"(?s).??[A-Za-z_][\w ]{3}(.{4})", after)
            is_chunk = chunk is not None and int.from_bytes(chunk[1], "little") <= remaining + 1
            is_tag = after.lstrip(b"\0").startswith((b"ID3", b"TAG"))
            return remaining > 4096 and not is_chunk and not is_tag
        wav.seek(size % 2, os.SEEK_CUR)
    return False


class _Libsndfile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = soundfile.SoundFile(str(path) if sys.platform == "win32" else os.fsencode(path))
        self.rate: int = self._file.samplerate
        self.channels: int = self._file.channels

    def length(self) -> int:
        return self._file.frames

    def blocks(self, first: int, last: int) -> Iterator[Samples]:
        last = min(last, self.length())
        try:
            self._file.seek(min(first, last))
            for at in range(first, last, _BLOCK):
                yield self._file.read(min(_BLOCK, last - at), "float32", always_2d=True).T
        except soundfile.LibsndfileError as error:
            raise EarmarkError(f"{self._path} could not be read: {error.error_string}") from error

    def close(self) -> None:
        self._file.close()


class _Ffmpeg:
    def __init__(self, path: Path, unfinished_wav: bool) -> None:
        self._path = path
        self._unfinished_wav = unfinished_wav
        self._first_frame_end: int | None = None
        self._open()
        # Times count from the container's start, as in a video player, even if the sound begins later.
        self._origin = max(0, self._container.start_time or 0) / _MICROSECONDS
        if self._container.format.name in ("mpeg", "mpegts"):
            self._check_origin()

    def _check_origin(self) -> None:
        """These containers have no index, so their start is only as sound as their first timestamp."""
        starts, heard = [], 0
        for frame in islice(self._decoded(), _OPENING_FRAMES):
            if frame.pts is not None:
                starts.append(frame.pts * self._tick - heard / self.rate)
            heard += frame.samples
        if starts and abs(median(starts) - self._origin) > _LATEST_SOUND_SECONDS:
            self._origin = median(starts)
        self.close()
        self._open()

    def _open(self) -> None:
        import av

        options = {"protocol_whitelist": "file", "format_whitelist": _CONTAINERS}
        if self._unfinished_wav:
            options["ignore_length"] = "1"
        damaged = f"{self._path} is damaged, or is not a kind of recording that Earmark can read."
        try:
            self._container = av.open(
                f"file:{self._path.absolute()}", container_options=options, metadata_errors="ignore"
            )
        except av.FFmpegError as error:
            raise EarmarkError(damaged) from error
        tracks = self._container.streams.audio
        usable = [track for track in tracks if track.codec_context and track.rate and track.channels]
        if not usable:
            self.close()
            raise EarmarkError(damaged if tracks else f"{self._path} has no sound track.")
        self._track = usable[0]
        self.rate: int = self._track.rate
        self.channels: int = self._track.channels
        self._tick = float(self._track.time_base or 1 / self.rate)

    def length(self) -> int:
        # Headers lie about truncated files and guess for MP3, so the end is found by decoding it.
        claimed = round((self._container.duration or 0) / _MICROSECONDS * self.rate)
        return max((at + frame.samples for at, frame in self._frames_from(claimed)), default=0)

    def blocks(self, first: int, last: int) -> Iterator[Samples]:
        pending: list[Samples] = []
        sent = done = first
        for at, frame in self._frames_from(first):
            while done < min(at, last):
                pending.append(np.zeros((self.channels, min(at - done, last - done, _BLOCK)), np.float32))
                done += pending[-1].shape[1]
                yield np.concatenate(pending, axis=1)
                pending, sent = [], done
            if at + frame.samples > done and done < last:
                pending.append(self._samples(frame)[:, done - at : last - at])
                done += pending[-1].shape[1]
            if done >= last:
                break
            if done - sent >= _BLOCK:
                yield np.concatenate(pending, axis=1)
                pending, sent = [], done
        if pending:
            yield np.concatenate(pending, axis=1)

    def close(self) -> None:
        self._container.close()

    def _frames_from(self, first: int) -> Iterator[tuple[int, "av.AudioFrame"]]:
        """Frames and their first sample's number, from safely before `first` to the end."""
        import av

        back, moved = 2 * _WARM_UP_SECONDS, False
        while (target := first / self.rate - back) > 0:
            if not moved and self._tick * self.rate > 1 and (opening := next(self._frames(0), None)):
                self._first_frame_end = opening[0] + opening[1].samples
            moved = True
            with suppress(av.FFmpegError):
                self._container.seek(int((target + self._origin) / self._tick), stream=self._track)
                frames = self._frames(None)
                landed = next(frames, None)
                if landed and landed[0] <= first - _WARM_UP_SECONDS * self.rate:
                    yield landed
                    yield from frames
                    return
            back *= 4
        if moved:  # seeking to zero would not skip the encoder's lead-in as a fresh start does
            self.close()
            self._open()
        yield from self._frames(0)

    def _frames(self, at: int | None) -> Iterator[tuple[int, "av.AudioFrame"]]:
        anchored, strays = False, 0
        # The first timestamps after a seek can be a frame out, so each is taken afresh for a while.
        unsettled = 0.8 * _WARM_UP_SECONDS * self.rate if at is None else 0
        for frame in self._without_leaps(self._decoded()):
            strays = strays + 1 if frame.sample_rate != self.rate else 0
            if strays > _MOST_STRAY_FRAMES:
                raise EarmarkError(f"{self._path} changes its sample rate part-way; convert it to WAV.")
            if strays:
                continue
            if frame.pts is not None:
                stamped = round((frame.pts * self._tick - self._origin) * self.rate)
                if at is None or unsettled > 0:
                    unsettled -= frame.samples
                    at = self._exact(stamped, frame.samples)
                # Follow drift and gaps, but not a clock that starts again where files were joined.
                elif not anchored or (
                    abs(stamped - at) > _GAP_SECONDS * self.rate and at - stamped < self.rate
                ):
                    at = stamped
                anchored = True
            if at is not None:
                yield at, frame
                at += frame.samples

    def _exact(self, stamped: int, size: int) -> int:
        """Matroska rounds times to milliseconds, but frames of one size can only start on their grid."""
        if self._first_frame_end is None:
            return stamped
        nearest = self._first_frame_end + round((stamped - self._first_frame_end) / size) * size
        return nearest if abs(nearest - stamped) <= 2 * self._tick * self.rate else stamped

    def _without_leaps(self, frames: Iterator["av.AudioFrame"]) -> Iterator["av.AudioFrame"]:
        """Takes the timestamps off frames that damage has dated far ahead."""
        held: list[av.AudioFrame] = []
        last = None
        for frame in frames:
            ahead = bool(held)
            if frame.pts is not None and last is not None:
                ahead = (frame.pts - last) * self._tick > _LEAP_SECONDS + (
                    len(held) + 1
                ) * frame.samples / self.rate
            if ahead and len(held) * frame.samples < _LEAP_SECONDS * self.rate:
                held.append(frame)
                continue
            yield from held if ahead else map(_undated, held)
            held, last = [], last if frame.pts is None else frame.pts
            yield frame
        yield from map(_undated, held)

    def _decoded(self) -> Iterator["av.AudioFrame"]:
        import av

        # A damaged packet becomes a gap, and a truncated file ends early. PyAV raises IndexError at the
        # end of a transport stream in which damage has made up a new track.
        with suppress(av.InvalidDataError, av.EOFError, IndexError):
            for packet in self._container.demux(self._track):
                with suppress(av.FFmpegError):
                    yield from packet.decode()

    def _samples(self, frame: "av.AudioFrame") -> Samples:
        raw = frame.to_ndarray()
        samples = (raw if frame.format.is_planar else raw.reshape(frame.samples, -1).T).astype(np.float32)
        if raw.dtype.kind != "f":
            samples = samples / np.float32(1 << (8 * raw.itemsize - 1)) - np.float32(raw.dtype.kind == "u")
        if len(samples) != self.channels:  # joined MP3 files switch between mono and stereo
            samples = np.tile(samples.mean(axis=0), (self.channels, 1))
        return samples


def _undated(frame: "av.AudioFrame") -> "av.AudioFrame":
    frame.pts = None
    return frame
