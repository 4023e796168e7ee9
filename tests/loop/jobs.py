"""Jobs for the worker's tests, in a module that its process can import."""

import os
import time

from earmark.errors import EarmarkError
from earmark.progress import Progress


def process_id():
    yield Progress("Counting", 1, 2)
    return os.getpid()


def refuse():
    yield Progress("Starting")
    raise EarmarkError("A plain sentence.")


def blunder():
    yield Progress("Starting", 1 / 0)


def die():
    yield Progress("Starting")
    os._exit(9)


def endless():
    while True:
        yield Progress("Endless")
        time.sleep(0.01)


def silent():
    yield Progress("Silent")
    time.sleep(30)
    print("still here", flush=True)
