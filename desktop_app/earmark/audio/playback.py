"""Playing samples through PortAudio.

A thread keeps the device's own long buffer full, so sound goes on while Python is busy elsewhere. Unlike a
callback stream's, that buffer adds no delay: it starts with the sound itself, and pausing discards it.
"""

import atexit
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np
import soxr

from earmark.audio.decoders import Samples
from earmark.errors import EarmarkError

_BUFFER_SECONDS = 0.5
_REFILL_SECONDS = 0.02
_READINGS = 50  # of the device's progress: enough to span its coarsest steps

_sounding: set["_Playback"] = set()


class Player:
    """Plays one clip at a time. Times are seconds in the loaded samples. Use it from one thread."""

    def __init__(self) -> None:
        self._playback: _Playback | None = None
        self.load(np.empty(0, np.float32), 16000)

    def load(self, samples: Samples, rate: int) -> None:
        self.pause()
        self._samples, self._rate = np.ascontiguousarray(samples, np.float32), rate
        self._playback = None
        self._start = 0.0
        self._end = len(samples) / rate

    def play(self, start: float = 0.0, end: float | None = None) -> None:
        self.pause()
        duration = len(self._samples) / self._rate
        self._playback = None
        self._start = min(max(0.0, start), duration)
        self._end = duration if end is None else min(max(self._start, end), duration)
        samples = self._samples[round(self._start * self._rate) : round(self._end * self._rate)]
        if len(samples):
            self._playback = _Playback(samples, self._rate)

    def pause(self) -> None:
        if self._playback:
            self._playback.stop()

    def toggle(self) -> None:
        """Pause, or resume the span last played; once that has finished, play all from the start."""
        if self.playing:
            self.pause()
        elif self.position < self._end:
            self.play(self.position, self._end)
        else:
            self.play()

    @property
    def position(self) -> float:
        """What is being heard now."""
        if self._playback is None:
            return self._start
        return self._end if self._playback.finished else min(self._end, self._start + self._playback.heard())

    @property
    def playing(self) -> bool:
        return self._playback is not None and self._playback.running

    def close(self) -> None:
        self.load(np.empty(0, np.float32), self._rate)


class _Playback:
    """One span on its way to the device, which is held only while it sounds."""

    def __init__(self, samples: Samples, rate: int) -> None:
        self._stream = _open_device(rate)
        self._rate = self._stream.samplerate
        if self._rate != rate:
            samples = soxr.resample(samples, rate, self._rate)
        self.running = True
        self.finished = False
        self._heard = 0.0
        self._began = time.monotonic()  # when the first sample was heard, as well as can be told
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(samples,), name="playback", daemon=True)
        _sounding.add(self)
        atexit.register(self.stop)  # runs before sounddevice shuts PortAudio down under the thread
        self._thread.start()

    def heard(self) -> float:
        """Seconds heard so far. Never runs backwards."""
        if self.running:
            self._heard = max(self._heard, time.monotonic() - self._began)
        return self._heard

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self, samples: Samples) -> None:
        import sounddevice

        try:
            with suppress(sounddevice.PortAudioError):  # an unplugged device acts as a pause
                self._feed(samples)
        finally:
            self.heard()
            self.running = False
            self._stream.abort()
            self._stream.close()
            _sounding.discard(self)
            atexit.unregister(self.stop)

    def _feed(self, samples: Samples) -> None:
        written = capacity = 0
        opened = time.monotonic()
        beginnings: deque[float] = deque(maxlen=_READINGS)
        while True:
            room = self._stream.write_available
            capacity = max(capacity, room)
            # Silence follows the sound until all of it has left the buffers, the hardware's included.
            played = (written + room - max(capacity, self._stream.latency * self._rate)) / self._rate
            # Devices report late and in coarse steps, so the earliest recent estimate is the best. Sound
            # servers also report what they have only fetched, but nothing plays faster than the clock.
            beginnings.append(time.monotonic() - played)
            self._began = max(opened, min(beginnings))
            if min(played, time.monotonic() - self._began) * self._rate >= len(samples):
                self.finished = True
                return
            if room:
                block = samples[written : written + room]
                self._stream.write(np.pad(block, (0, room - len(block))))
                written += room
            if self._stopping.wait(_REFILL_SECONDS):
                return


def _open_device(rate: int) -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise EarmarkError(
            "Sound cannot be played because the PortAudio library is not installed "
            "(on Linux, install libportaudio2)."
        ) from error
    with suppress(sounddevice.PortAudioError):
        return _started(rate)
    try:
        if not _sounding:  # PortAudio sees a device that was plugged in only after a restart
            sounddevice._terminate()
            sounddevice._initialize()
            with suppress(sounddevice.PortAudioError):
                return _started(rate)
        return _started(sounddevice.query_devices(kind="output")["default_samplerate"])
    except sounddevice.PortAudioError as error:
        raise EarmarkError(
            "Sound cannot be played because no loudspeaker or headphones could be opened."
        ) from error


def _started(rate: float) -> Any:
    import sounddevice

    stream = sounddevice.OutputStream(rate, channels=1, dtype="float32", latency=_BUFFER_SECONDS)
    try:
        stream.start()
    except sounddevice.PortAudioError:
        stream.close()
        raise
    return stream
