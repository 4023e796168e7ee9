"""When to train: a retraining runs to its end, whereas the idle passes give way to the next one."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from earmark.corpus.project import Project
from earmark.loop.rounds import Outcome, idle_passes, retrain
from earmark.loop.settings import settings_of
from earmark.loop.tasks import uses_lattices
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
        self._again = False
        self._stage = ""
        jobs.progressed.connect(self._progressed)

    @property
    def can_train(self) -> bool:
        return uses_lattices(self._project) or is_installed(encoder_spec(settings_of(self._project).encoder))

    def request(self) -> None:
        if not self.can_train:
            return
        running = self._jobs.current
        if running and running.function is retrain:
            self._again = True
        else:
            self._jobs.stop()
            self._submit("Training", retrain, self._retrained)

    def restart(self) -> None:
        """The settings changed, so what is running is of no use."""
        self._jobs.abandon()
        self._again = False
        self.request()

    def stop(self) -> None:
        self._again = False
        self._jobs.stop()

    def close(self) -> None:
        self._jobs.abandon()
        self._jobs.progressed.disconnect(self._progressed)

    def _progressed(self, progress: Progress) -> None:
        if progress.stage != self._stage:
            self._stage = progress.stage
            self.moved_on.emit()

    def _submit(self, title: str, function: Callable, done: Callable[[Outcome], object]) -> None:
        arguments = (self._project.folder, self._task)
        self._jobs.submit(Request(title, function, arguments, done, self._failed, self._stopped))

    def _retrained(self, outcome: Outcome) -> None:
        if not self._go_again():
            self._submit("Catching up", idle_passes, self.landed.emit)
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
