"""Find and install the Linux libraries that PortAudio and Qt need and that no wheel carries."""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

FONT = "a font"
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts")

# Each library's package for apt and for pacman. dnf and zypper find a package from the library's name.
LIBRARIES = {
    "libportaudio.so.2": ("libportaudio2", "portaudio"),
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libX11.so.6": ("libx11-6", "libx11"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libgthread-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-render.so.0": ("libxcb-render0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-shm.so.0": ("libxcb-shm0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}

# Each package manager's words for installing, and its package for a font that covers the IPA.
MANAGERS = {
    "apt-get": ("install -y --no-install-recommends", "fonts-dejavu-core"),
    "dnf": ("install -y", "dejavu-sans-fonts"),
    "pacman": ("-S --needed --noconfirm", "ttf-dejavu"),
    "zypper": ("--non-interactive install", "dejavu-fonts"),
}


def find_missing() -> list[str]:
    """The libraries that do not load, and FONT if there is no font."""
    missing = []
    for library in LIBRARIES:
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(library)
    if not any(any(Path(folder).rglob("*.[ot]t[fc]")) for folder in FONT_FOLDERS):
        missing.append(FONT)
    return missing


def provide(missing: list[str]) -> None:
    """Install what is missing, asking first unless root. Failing that, say how and go on."""
    if not missing:
        return
    _say(f"For its window and sound, Earmark needs {', '.join(missing)}.")
    manager = next(filter(shutil.which, MANAGERS), None)
    if manager is None:
        _say("Install them with this system's package manager.")
        return
    root = os.geteuid() == 0
    start = [manager] if root else ["sudo", manager]
    packages = sorted({_package(manager, need) for need in missing})
    commands = [[*start, *MANAGERS[manager][0].split(), *packages]]
    if manager == "apt-get":
        commands.insert(0, [*start, "update"])
    line = "; ".join(map(shlex.join, commands))
    if root or (shutil.which("sudo") and _agrees(line)):
        # One stale source fails an update, and the install may still work.
        statuses = [subprocess.run(command, stdout=sys.stderr).returncode for command in commands]
        if statuses[-1] == 0:
            return
    _say(f"Going on without them. To install them, run:\n  {line}")


def _package(manager: str, need: str) -> str:
    if need == FONT:
        return MANAGERS[manager][1]
    apt, pacman = LIBRARIES[need]
    return {"apt-get": apt, "pacman": pacman}.get(manager, f"{need}()(64bit)")


def _agrees(line: str) -> bool:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    _say(f"  {line}\nRun this now? It may ask for your password. [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _say(message: str) -> None:
    print(message, file=sys.stderr)
