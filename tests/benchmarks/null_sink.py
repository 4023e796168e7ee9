"""A private PulseAudio server whose one output plays in real time and is recorded, sample for sample."""

import multiprocessing
import os
import subprocess
import time
from contextlib import contextmanager

import numpy as np

_SNIPPET = 32  # samples: enough to occur only once
_STEP_SECONDS = 0.005
_CUT_SECONDS = 0.02  # before a sound is stopped on purpose


def _record(rate, folder):
    """In a process of its own, so that a busy window does not delay the times of arrival."""
    command = ["parec", "-d", "desk.monitor", "--format=float32le", f"--rate={rate}", "--channels=1"]
    with (
        subprocess.Popen(
            [*command, "--latency-msec=5"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as parec,
        (folder / "sound").open("wb", buffering=0) as sound,
        (folder / "arrivals").open("w") as arrivals,
    ):
        while block := parec.stdout.read1():
            sound.write(block)
            print(sound.tell() // 4, time.monotonic(), file=arrivals)


def _wait_for(path):
    deadline = time.monotonic() + 20
    while not (path.is_socket() or (path.exists() and path.stat().st_size)):
        if time.monotonic() > deadline:
            raise SystemExit("PulseAudio did not start. This needs pulseaudio and ALSA's plugin for it.")
        time.sleep(0.05)


@contextmanager
def null_sink(folder, rate):
    """Points this process's PortAudio at the server. Afterwards, read the folder with `Tape`."""
    socket = folder / "socket"
    (folder / "alsa.conf").write_text("pcm.!default { type pulse }\n")
    os.environ |= {"PULSE_SERVER": f"unix:{socket}", "ALSA_CONFIG_PATH": str(folder / "alsa.conf")}
    command = [
        "pulseaudio",
        "-n",
        "--exit-idle-time=-1",
        "--use-pid-file=no",
        "--disable-shm",
        "--log-level=error",
    ]
    command += ["-L", f"module-native-protocol-unix socket={socket} auth-anonymous=1 auth-cookie-enabled=0"]
    command += ["-L", f"module-null-sink sink_name=desk rate={rate} channels=1 format=float32le"]
    own = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(folder))
    recorder = multiprocessing.get_context("spawn").Process(target=_record, args=(rate, folder))
    with subprocess.Popen(command, env=os.environ | own) as server:
        try:
            _wait_for(socket)
            recorder.start()
            _wait_for(folder / "sound")
            yield
        finally:
            server.terminate()
    recorder.join()


class Tape:
    def __init__(self, folder, rate):
        self._rate = rate
        self._bytes = (folder / "sound").read_bytes()
        self._counts, self._times = np.loadtxt(folder / "arrivals").T

    def follow(self, samples, asked, stopped):
        """When these samples began to come out, and how often they then broke off before `stopped`.

        Each snippet is looked up on the tape. A drop-out moves all later ones, or loses one.
        """
        first, last = (int(np.interp(moment, self._times, self._counts)) for moment in (asked, stopped))
        step, starts, lost, onset = round(_STEP_SECONDS * self._rate), [], False, 0
        for at in range(0, len(samples) - _SNIPPET, step):
            if at + (starts[0] if starts else first) + _CUT_SECONDS * self._rate > last:
                break
            snippet = samples[at : at + _SNIPPET]
            if len(np.unique(snippet)) <= _SNIPPET // 2:  # silence could be found anywhere
                continue
            found = self._bytes.find(snippet.tobytes(), 4 * first, 4 * (last + self._rate)) // 4
            if starts:
                starts.append(found - at if found >= 0 else -1)
            elif found >= 0:
                starts, onset = [found - at], found if lost else found - at
            else:
                lost = True  # the monitor can miss an opening, which then counts as delay
        if not starts:
            raise SystemExit("An utterance never reached the sink.")
        return self._times[np.searchsorted(self._counts, onset, "right")], np.count_nonzero(np.diff(starts))
