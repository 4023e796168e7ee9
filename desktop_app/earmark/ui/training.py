"""When to train: a retraining runs to its end, whereas the idle passes give way to the next one.

Label sets share a queue. There the one that asked last goes first, and the others carry on after it.
"""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from earmark.corpus.project import Project
from earmark.loop.encoder_need import needs_encoder
from earmark.loop.rounds import Outcome, idle_passes, retrain
from earmark.loop.settings import settings_of
from earmark.progress import Progress
from earmark.recognizer.encoder_catalog import encoder_spec, is_installed
from earmark.ui.jobs import JobQueue, Request


class Trainer(QObject):
    landed = Signal(object)  # an Outcome: the model, its drafts or the ranking may be new
    failed = Signal(object)
    moved_on = Signal()  # to another stage, or stopped: a model is stored before it drafts the rest

    def __init__(self, parent: QObject, project: Project, task: str, jobs: JobQueue) -> None:
        super().__init__(parent)
        self._project = project
        self._task = task
        self._jobs = jobs
        self._request: Request | None = None
        self._again = False
        self._stage = ""
        jobs.progressed.connect(self._progressed)

    @property
    def can_train(self) -> bool:
        project = self._project
        return not needs_encoder(project, self._task) or is_installed(
            encoder_spec(settings_of(project).encoder)
        )

    def request(self) -> None:
        if not self.can_train:
            return
        running = self._jobs.current
        if running and running is self._request and running.function is retrain:
            self._again = True
        else:
            self._withdraw()
            self._jobs.overtake(self._new("Training", retrain, self._retrained))

    def restart(self) -> None:
        """The settings changed, so what is running is of no use."""
        self._withdraw()
        self.request()

    def stop(self) -> None:
        self._again = False
        self._jobs.stop()

    def close(self) -> None:
        self._withdraw()
        self._jobs.progressed.disconnect(self._progressed)

    def _withdraw(self) -> None:
        self._again = False
        if self._request:
            self._jobs.withdraw(self._request)

    def _progressed(self, progress: Progress) -> None:
        if progress.stage != self._stage and self._jobs.current is self._request:
            self._stage = progress.stage
            self.moved_on.emit()

    def _new(self, title: str, function: Callable, done: Callable[[Outcome], object]) -> Request:
        arguments = (self._project.folder, self._task)
        self._request = Request(title, function, arguments, done, self._failed, self._stopped)
        return self._request

    def _retrained(self, outcome: Outcome) -> None:
        if not self._go_again():
            self._jobs.submit(self._new("Catching up", idle_passes, self.landed.emit))
        self.landed.emit(outcome)

    def _failed(self, error: Exception) -> None:
        self._go_again()
        self.failed.emit(error)

    def _stopped(self) -> None:
        self._go_again()
        self.moved_on.emit()

    def _go_again(self) -> bool:
        again, self._again = self._again, False
        if again:
            self.request()
        return again
