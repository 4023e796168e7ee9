import json
import os
import subprocess
import sys
import textwrap

import numpy as np

from tests.sound_device import add_device, file_device, needs_alsa, no_device, null_device

pytestmark = needs_alsa

TONE = (0.5 * np.cos(2 * np.pi * 437 * np.arange(8000) / 16000)).astype(np.float32)
PRELUDE = """
import json, os, pathlib, sys, time
import numpy as np
from earmark.audio.output import OUTPUT
from earmark.audio.playback import Player
from earmark.audio.reading import Clip
from earmark.audio.sound import Sound
from earmark.errors import EarmarkError

def until(condition):
    while not condition():
        time.sleep(0.002)

def play(start=0, end=1000):
    player.play(sound, start, end)

def refusal():
    try:
        play()
    except EarmarkError as error:
        return str(error)

player = Player()
samples = np.frombuffer(sys.stdin.buffer.read(), np.float32)
sound = Sound(Clip(pathlib.Path(), 0, len(samples) / 16000), 16000, len(samples) / 16000, samples, 0)
assert "sounddevice" not in sys.modules
"""


def run(environment, script, samples=TONE):
    """Runs the script where PortAudio sees only the given device, and returns its `result`."""
    code = f"{PRELUDE}{textwrap.dedent(script)}\nprint(json.dumps(result))"
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", code],
        input=samples.tobytes(),
        env=os.environ | environment,
        capture_output=True,
        timeout=60,
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def test_portaudio_plays_exactly_the_span_to_its_last_sample(tmp_path):
    environment, played = file_device(tmp_path)
    script = """
        play(0.125, 0.375)
        until(lambda: not player.playing)
        result = player.position
        OUTPUT.close()
    """
    assert run(environment, script) == 0.375
    samples = np.fromfile(played, np.float32)
    np.testing.assert_array_equal(samples[:4000], TONE[2000:6000])
    assert not samples[4000:].any()


def test_a_device_that_refuses_the_rate_gets_the_same_tone_at_its_own(tmp_path):
    environment, played = file_device(tmp_path)
    script = """
        import sounddevice
        result = sounddevice.query_devices(kind="output")["default_samplerate"]
        real = sounddevice.OutputStream
        def fussy(rate, **options):
            if rate != result:
                raise sounddevice.PortAudioError("Invalid sample rate")
            return real(rate, **options)
        sounddevice.OutputStream = fussy
        play()
        until(lambda: not player.playing)
        OUTPUT.close()
    """
    rate = int(run(environment, script))
    assert rate != 16000
    expected = 0.5 * np.cos(2 * np.pi * 437 * np.arange(rate // 2) / rate)
    samples = np.fromfile(played, np.float32)[: rate // 2]
    np.testing.assert_allclose(samples[500:-500], expected[500:-500], atol=1e-3)


def test_a_chosen_device_is_used_and_the_systems_stands_in_while_it_is_away(tmp_path):
    environment, played = file_device(tmp_path)
    add_device(environment, "headset")
    script = """
        result = OUTPUT.names()
        for name, start in (("unplugged", 0.375), ("headset", 0.25)):
            OUTPUT.choose(name)
            play(start)
            until(lambda: not player.playing)
    """
    assert "headset" in run(environment, script)
    np.testing.assert_array_equal(np.trim_zeros(np.fromfile(played, np.float32)), TONE[6000:])


def test_the_stream_stays_open_and_the_program_may_end_while_it_plays(tmp_path):
    script = """
        first = OUTPUT.open(16000)
        play()
        other = Player()
        other.play(sound, 0, 300)
        result = [player.playing, other.playing, OUTPUT.open(16000) is first]
        play()
    """
    assert run(null_device(tmp_path), script, np.tile(TONE, 600)) == [False, True, True]


def test_a_device_that_fetches_sound_early_does_not_end_it_early(tmp_path):
    script = """
        began = time.monotonic()
        play()
        until(lambda: not player.playing)
        result = time.monotonic() - began
    """
    assert run(null_device(tmp_path), script) >= len(TONE) / 16000


def test_no_device_is_a_sentence_and_one_plugged_in_later_is_found(tmp_path):
    (tmp_path / "later").mkdir()
    later, played = file_device(tmp_path / "later")
    script = f"""
        result = [refusal(), player.playing]
        os.replace({later["ALSA_CONFIG_PATH"]!r}, os.environ["ALSA_CONFIG_PATH"])
        result.append(refusal())
        until(lambda: not player.playing)
        OUTPUT.close()
    """
    message, playing, second = run(no_device(tmp_path), script)
    assert "no loudspeaker" in message
    assert (playing, second) == (False, None)
    np.testing.assert_array_equal(np.fromfile(played, np.float32)[: len(TONE)], TONE)


def test_missing_portaudio_is_a_sentence(tmp_path):
    script = """
        import ctypes.util
        real, ctypes.util.find_library = ctypes.util.find_library, lambda name: None
        result = [refusal()]
        ctypes.util.find_library = real
        result.append(refusal())
    """
    message, second = run(null_device(tmp_path), script)
    assert "PortAudio library is not installed" in message
    assert second is None


def test_a_device_that_fails_while_playing_pauses_and_the_next_one_takes_over(tmp_path):
    script = """
        import sounddevice
        play(1)
        def unplugged(*arguments):
            raise sounddevice.PortAudioError("Device unavailable")
        real, sounddevice.OutputStream.write = sounddevice.OutputStream.write, unplugged
        until(lambda: not player.playing)
        result = [player.position, player.fault]
        sounddevice.OutputStream.write = real
        play(299.9)
        until(lambda: not player.playing)
        result.append(player.finished)
    """
    position, fault, finished = run(null_device(tmp_path), script, np.tile(TONE, 600))
    assert 1 <= position < 100
    assert "disconnected" in fault
    assert finished
