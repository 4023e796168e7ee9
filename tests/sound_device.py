"""Points PortAudio at a sound card that needs no hardware (Linux only).

Put the returned variables in the environment before sounddevice is first imported: usually a subprocess's.
These devices take sound as fast as it comes, so what they receive ends in a long silence.
"""

import ctypes.util
import sys
from pathlib import Path

import pytest

needs_alsa = pytest.mark.skipif(
    sys.platform != "linux" or not ctypes.util.find_library("portaudio"), reason="needs PortAudio on ALSA"
)


def file_device(folder):
    """The environment, and the file that holds the last closed stream's sound as raw mono float32."""
    played = folder / "played.raw"
    return _alsa(folder, f'pcm.!default {{ type file slave.pcm {{ type null }} file "{played}" }}'), played


def null_device(folder):
    return _alsa(folder, "pcm.!default { type null }")


def add_device(environment, name):
    """A second device, which discards its sound."""
    with Path(environment["ALSA_CONFIG_PATH"]).open("a") as configuration:
        configuration.write(f"pcm.{name} {{ type null }}\n")


def no_device(folder):
    # A card that is not there. With no entry at all, PortAudio aborts the process.
    return _alsa(folder, "pcm.!default { type hw card 31 }")


def _alsa(folder, configuration):
    path = folder / "alsa.conf"
    path.write_text(configuration + "\n")
    # PortAudio would otherwise find the desktop's own sound servers.
    servers = {"PULSE_SERVER": f"unix:{folder / 'no-server'}", "JACK_DEFAULT_SERVER": "earmark-tests"}
    return {"ALSA_CONFIG_PATH": str(path), **servers}
