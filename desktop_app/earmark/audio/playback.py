"""Playing a sound through PortAudio.

A thread keeps the device's own long buffer full, so sound goes on while Python is busy elsewhere. Unlike a
callback stream's, that buffer adds no delay: it starts with the sound itself, and pausing discards it.
"""

import threading
import time
from collections import deque
from collections.abc import Iterator

import numpy as np

from earmark.audio.decoders import Samples
from earmark.audio.output import OUTPUT
from earmark.audio.reading import resampled
from earmark.audio.sound import Sound
from earmark.audio.stretching import stretched
from earmark.errors import EarmarkError

_REFILL_SECONDS = 0.02
_HEAD_START_SECONDS = 0.01  # for the first write, before the caller's work competes for the interpreter
_READINGS = 50  # of the device's progress: enough to span its coarsest steps
_DEAD_SECONDS = 3.0  # some systems report no error for an unplugged device: it only stops taking sound
_UNPLUGGED = "The loudspeaker or headphones were disconnected. Play again to go on with what is plugged in."


class Player:
    """Plays one span at a time. Times are the sound's own, at any speed. Use it from one thread."""

    def __init__(self) -> None:
        self._playback: _Playback | None = None
        self._start = self._end = 0.0
        self._speed = 1.0

    def play(self, sound: Sound, start: float, end: float, speed: float = 1.0) -> None:
        self.seek(sound.inside(start))
        self._end, self._speed = max(self._start, sound.inside(end)), speed
        blocks = sound.blocks(self._start, self._end)
        if speed != 1:
            blocks = stretched(blocks, sound.rate, speed)
        self._playback = _Playback(blocks, sound.rate, (self._end - self._start) / speed)

    def pause(self) -> None:
        if self._playback:
            self._playback.stop()

    def seek(self, position: float) -> None:
        """Fall silent, and wait there."""
        self.pause()
        self._playback, self._start = None, position

    @property
    def position(self) -> float:
        """What is being heard now."""
        if self._playback is None:
            return self._start
        heard = self._playback.heard() * self._speed
        return self._end if self.finished else min(self._end, self._start + heard)

    @property
    def playing(self) -> bool:
        return self._playback is not None and self._playback.running

    @property
    def finished(self) -> bool:
        return self._playback is not None and self._playback.finished

    @property
    def fault(self) -> str:
        """Why the sound broke off, if it did."""
        return self._playback.fault if self._playback else ""


class _Playback:
    """One span on its way to the device."""

    def __init__(self, blocks: Iterator[Samples], rate: int, seconds: float) -> None:
        self._stream = OUTPUT.start(rate)
        self._rate = self._stream.samplerate
        self._blocks = resampled(blocks, rate, round(self._rate))
        self._pending = np.empty(0, np.float32)
        self._seconds = seconds
        self.running, self.finished, self.fault = True, False, ""
        self._heard = 0.0
        self._began = np.inf  # when the first sample was heard, as well as can be told
        self._stopping, self._begun = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="playback", daemon=True)
        OUTPUT.silence = self.stop
        self._thread.start()
        self._begun.wait(_HEAD_START_SECONDS)

    def heard(self) -> float:
        """Seconds heard so far. Never runs backwards."""
        if self.running:
            self._heard = max(self._heard, time.monotonic() - self._began)
        return self._heard

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        import sounddevice

        try:
            self._feed()
        except (sounddevice.PortAudioError, TimeoutError):
            self.fault = _UNPLUGGED
        except EarmarkError as error:  # the recording's drive has gone
            self.fault = str(error)
        finally:
            self.heard()
            self._blocks = iter(())  # lets go of the file
            self._stream.abort()
            if self.fault:
                self._stream.close()
            self.running = False

    def _feed(self) -> None:
        written = capacity = 0
        opened = taking = np.inf
        beginnings: deque[float] = deque(maxlen=_READINGS)
        while True:
            room = self._stream.write_available
            capacity = max(capacity, room)
            now = time.monotonic()
            if written:
                # Silence follows the sound until all of it has left the buffers, the hardware's included.
                played = (written + room - max(capacity, self._stream.latency * self._rate)) / self._rate
                # Devices report late and in coarse steps, so the earliest recent estimate is the best. Sound
                # servers also report what they have only fetched, but nothing plays faster than the clock.
                beginnings.append(now - played)
                self._began = max(opened, min(beginnings))
                if min(played, now - self._began) >= self._seconds:
                    self.finished = True
                    return
            if room:
                block = self._take(room)
                self._stream.write(block)
                taking = time.monotonic()
                if not written:
                    self._began = opened = taking
                    self._begun.set()
                written += len(block)
            elif now - (taking := min(taking, now)) > _DEAD_SECONDS:
                raise TimeoutError
            if self._stopping.wait(_REFILL_SECONDS):
                return

    def _take(self, count: int) -> Samples:
        while len(self._pending) < count and (block := next(self._blocks, None)) is not None:
            self._pending = np.concatenate([self._pending, block]) if len(self._pending) else block
        block, self._pending = self._pending[:count], self._pending[count:]
        return np.pad(block, (0, count - len(block)))
