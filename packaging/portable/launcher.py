"""What the portable program runs first, in the window, in a command and in each worker."""

import ctypes.util
import multiprocessing
import os
import sys
from pathlib import Path


def supply_streams() -> None:
    """A windowed program has none, and libraries write to them regardless."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115


def offer_portaudio() -> None:
    """On Linux, sounddevice looks only among the system's libraries."""
    search = ctypes.util.find_library
    carried = Path(__file__).with_name("libportaudio.so.2")
    if carried.exists():
        ctypes.util.find_library = lambda name: str(carried) if name == "portaudio" else search(name)


def start() -> int:
    if Path(sys.executable).stem == "Earmark" and len(sys.argv) == 2 and Path(sys.argv[1]).is_absolute():
        from earmark.ui.application import run

        return run(Path(sys.argv[1]))  # dropped on the icon, where only the window can say what is wrong
    from earmark.cli.main import main

    return main()


if __name__ == "__main__":
    os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = "kernel_cache.Locator"
    supply_streams()
    offer_portaudio()
    multiprocessing.freeze_support()
    sys.exit(start())
