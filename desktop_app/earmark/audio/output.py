"""The loudspeaker or headphones. One stream serves the whole program and stays open between sounds."""

import atexit
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from earmark.errors import EarmarkError

_BUFFER_SECONDS = 0.5


class Output:
    """Use it from one thread. PortAudio is loaded when first needed, since it may be missing."""

    def __init__(self) -> None:
        self.chosen = ""  # a device's name; the system's own is used if this is empty or not plugged in
        self.silence: Callable[[], None] = lambda: None  # stops whoever is writing to the stream
        self._stream: Any = None
        self._rate = 0

    def choose(self, name: str) -> None:
        if name != self.chosen:
            self.chosen = name
            self.close()

    def names(self) -> list[str]:
        """What is plugged in now. Looking stops the sound."""
        self.rescan()
        return list(_devices())

    def open(self, rate: int) -> Any:
        """A stopped stream, at this rate if the device takes it."""
        self.silence()
        if self._stream is None or self._stream.closed or rate != self._rate:
            self.close()
            self._stream, self._rate = self._opened(rate), rate
            atexit.register(self.close)  # runs before sounddevice shuts PortAudio down under the writer
        return self._stream

    def start(self, rate: int) -> Any:
        failure = _portaudio().PortAudioError
        with suppress(failure):
            self.open(rate).start()
            return self._stream
        self.rescan()  # it was unplugged while it was silent
        try:
            self.open(rate).start()
        except failure as error:
            raise _no_device() from error
        return self._stream

    def close(self) -> None:
        self.silence()
        if self._stream is not None:
            self._stream.close()
            self._stream = None
            atexit.unregister(self.close)

    def rescan(self) -> None:
        """PortAudio sees a change of devices only after a restart."""
        self.close()
        sounddevice = _portaudio()
        sounddevice._terminate()
        sounddevice._initialize()

    def _opened(self, rate: int) -> Any:
        sounddevice = _portaudio()
        with suppress(sounddevice.PortAudioError):
            return _stream(_devices().get(self.chosen), rate)
        self.rescan()
        for device in dict.fromkeys([_devices().get(self.chosen), None]):
            with suppress(sounddevice.PortAudioError):
                return _stream(device, rate)
            with suppress(sounddevice.PortAudioError):
                return _stream(device, sounddevice.query_devices(device, "output")["default_samplerate"])
        raise _no_device()


OUTPUT = Output()


def _no_device() -> EarmarkError:
    return EarmarkError("Sound cannot be played because no loudspeaker or headphones could be opened.")


def _portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise EarmarkError(
            "Sound cannot be played because the PortAudio library is not installed "
            "(on Linux, install libportaudio2)."
        ) from error
    return sounddevice


def _devices() -> dict[str, int]:
    """Windows lists each device once for each of its sound systems, so only the default system's count."""
    sounddevice = _portaudio()
    return {
        device["name"]: device["index"]
        for device in sounddevice.query_devices()
        if device["max_output_channels"] and device["hostapi"] == sounddevice.default.hostapi
    }


def _stream(device: int | None, rate: float) -> Any:
    return _portaudio().OutputStream(
        rate, device=device, channels=1, dtype="float32", latency=_BUFFER_SECONDS
    )
