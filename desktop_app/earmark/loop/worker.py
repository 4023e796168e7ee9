"""Runs jobs in a spawned, low-priority process: the window never stalls, and a crash there loses nothing."""

import contextlib
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

import psutil

from earmark.errors import EarmarkError, explain
from earmark.progress import Job, Progress, finish

T = TypeVar("T")

_REPORT_SECONDS = 0.1
_GRACE_SECONDS = 2.0  # how long a job may take to stop before its process is killed


class WorkerCrashError(Exception):
    """A fault in Earmark rather than in the input. Its text is the log to report."""


class _StopError(Exception):
    pass


class Worker:
    """One job at a time, from one thread at a time. The process starts with the first and is kept."""

    def __init__(self) -> None:
        self._running: tuple[BaseProcess, Any] | None = None

    def run(self, function: Callable[..., Job[T]], *arguments: object) -> Job[T]:
        """The job `function(*arguments)`, yielding at least ten times a second so that it can be stopped."""
        pipe = self._pipe()
        progress, over = Progress("Starting"), False
        value: Any
        try:
            pipe.send((function, arguments))
            while True:
                kind, value = pipe.recv() if pipe.poll(_REPORT_SECONDS) else ("progress", progress)
                if kind != "progress":
                    over = True
                    break
                yield (progress := value)
        except (EOFError, OSError) as error:
            self.close()
            raise EarmarkError(
                "The background work ended unexpectedly, perhaps for lack of memory; nothing is lost."
            ) from error
        finally:
            if not over:
                self._stop()
        if kind == "error":
            raise value
        return value

    def close(self) -> None:
        """Killing is safe: all that a job writes is written atomically."""
        if self._running:
            (process, pipe), self._running = self._running, None
            process.kill()
            process.join()
            process.close()
            pipe.close()

    def _pipe(self) -> Connection:
        if self._running and not self._running[0].is_alive():
            self.close()
        if not self._running:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), name="earmark-worker", daemon=True)
            process.start()
            theirs.close()
            self._running = (process, ours)
        return self._running[1]

    def _stop(self) -> None:
        if not self._running:
            return
        pipe, deadline = self._running[1], time.monotonic() + _GRACE_SECONDS
        with contextlib.suppress(EOFError, OSError):
            pipe.send(None)
            while pipe.poll(max(0.0, deadline - time.monotonic())):
                if pipe.recv()[0] != "progress":
                    return
        self.close()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with contextlib.suppress(psutil.AccessDenied):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    with contextlib.suppress(EOFError, OSError):  # the window has gone
        while True:
            # None is a request to stop that came after its job had ended.
            if request := pipe.recv():
                pipe.send(_outcome(pipe, *request))


def _end_with_parent() -> None:
    """A job may go a long while between two reports, and holds the project's locks all that time."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _outcome(
    pipe: Connection, function: Callable[..., Job[Any]], arguments: tuple[Any, ...]
) -> tuple[str, Any]:
    stage, sent = "", 0.0

    def report(progress: Progress) -> None:
        nonlocal stage, sent
        if progress.stage != stage or time.monotonic() - sent > _REPORT_SECONDS:
            if pipe.poll():
                raise _StopError
            stage, sent = progress.stage, time.monotonic()
            pipe.send(("progress", progress))

    try:
        return "done", finish(function(*arguments), report)
    except _StopError:
        return "stopped", None
    except EarmarkError as error:
        return "error", error
    except OSError as error:
        return "error", EarmarkError(explain(error))
    except Exception:
        return "error", WorkerCrashError(traceback.format_exc())
