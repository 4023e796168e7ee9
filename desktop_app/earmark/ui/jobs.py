"""Work off the main thread. Threads hand over plain data, and callbacks run on the main thread."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from earmark.loop.worker import Worker
from earmark.progress import Job, Progress, finish


class _StoppedError(Exception):
    pass


class _Thread(QThread):
    progressed = Signal(object)

    def __init__(self, parent: QObject, work: Callable[["_Thread"], object]) -> None:
        super().__init__(parent)
        self._work = work
        self.result: Any = None
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            self.result = self._work(self)
        except Exception as error:
            self.error = error

    def report(self, progress: Progress) -> None:
        if self.isInterruptionRequested():
            raise _StoppedError
        self.progressed.emit(progress)


@dataclass(frozen=True, eq=False)
class Request:
    title: str  # shown beside the progress bar
    function: Callable[..., Job[Any]]
    arguments: tuple[object, ...]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    stopped: Callable[[], object] = lambda: None


class JobQueue(QObject):
    """Runs jobs one after another in a worker process of its own."""

    progressed = Signal(object)
    changed = Signal()  # a job began or ended

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.current: Request | None = None
        self._worker = Worker()
        self._waiting: deque[Request] = deque()
        self._thread: _Thread | None = None
        self._overtaken = False  # the running job is giving way, and will begin again

    @property
    def busy(self) -> bool:
        return bool(self._thread or self._waiting)

    def holds(self, request: Request) -> bool:
        return request is self.current or request in self._waiting

    def submit(self, request: Request) -> None:
        self._waiting.append(request)
        self._start_next()

    def overtake(self, request: Request) -> None:
        """Go first. The running job begins again afterwards, so it should be one that keeps its work."""
        self._waiting.appendleft(request)
        if self._thread and not self._thread.isInterruptionRequested():
            self._interrupt(overtaken=True)
        self._start_next()

    def withdraw(self, request: Request) -> None:
        """Stop this one alone, without calling back."""
        if request is self.current:
            self.current = None
            self._interrupt()
            self.changed.emit()
        elif request in self._waiting:
            self._waiting.remove(request)

    def stop(self) -> None:
        self._waiting.clear()
        self._interrupt()

    def abandon(self) -> None:
        """Stop, and call nobody back: whoever asked is going away."""
        self.stop()
        self.current = None
        self.changed.emit()

    def close(self) -> None:
        self.abandon()
        if self._thread:
            self._thread.wait()
        self._worker.close()

    def _interrupt(self, overtaken: bool = False) -> None:
        self._overtaken = overtaken
        if self._thread:
            self._thread.requestInterruption()

    def _start_next(self) -> None:
        if not self._thread and self._waiting:
            request = self.current = self._waiting.popleft()
            job = self._worker.run(request.function, *request.arguments)
            self._thread = _Thread(self, lambda thread: finish(job, thread.report))
            self._thread.progressed.connect(self.progressed)
            self._thread.finished.connect(self._finished)
            self._thread.start()
            self.changed.emit()

    def _finished(self) -> None:
        thread, request, self._thread, self.current = self._thread, self.current, None, None
        assert thread
        thread.wait()
        thread.deleteLater()
        overtaken, self._overtaken = self._overtaken, False
        try:
            if request and overtaken and isinstance(thread.error, _StoppedError):
                self._waiting.append(request)
            elif request and isinstance(thread.error, _StoppedError):
                request.stopped()
            elif request and thread.error:
                request.failed(thread.error)
            elif request:
                request.done(thread.result)
        finally:
            self._start_next()
            self.changed.emit()


class Latest(QObject):
    """Short work, such as reading a clip, where a newer request supersedes an older one."""

    ready = Signal(object)
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread: _Thread | None = None
        self._next: Callable[[], object] | None = None
        self._wanted = False

    def request(self, function: Callable[..., object], *arguments: object) -> None:
        self._next, self._wanted = partial(function, *arguments), False
        self._start_next()

    def cancel(self) -> None:
        self._next, self._wanted = None, False

    def close(self) -> None:
        self.cancel()
        if self._thread:
            self._thread.wait()

    def _start_next(self) -> None:
        if not self._thread and (work := self._next):
            self._next, self._wanted = None, True
            self._thread = _Thread(self, lambda _: work())
            self._thread.finished.connect(self._finished)
            self._thread.start()

    def _finished(self) -> None:
        thread, wanted, self._thread = self._thread, self._wanted, None
        assert thread
        thread.wait()
        thread.deleteLater()
        self._start_next()
        if wanted and thread.error:
            self.failed.emit(thread.error)
        elif wanted:
            self.ready.emit(thread.result)
