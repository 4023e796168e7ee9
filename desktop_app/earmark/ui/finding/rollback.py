"""Going back to an earlier model, until the user trains again or finishes a batch."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from earmark.corpus.records import TRANSCRIPT, ModelRecord
from earmark.ui.finding.models import ModelsDialog
from earmark.ui.shell import Shell

if TYPE_CHECKING:
    from earmark.ui.project_view import ProjectView

_SUBJECT = "earlier model"


class Rollback(QObject):
    def __init__(self, view: "ProjectView", shell: Shell) -> None:
        super().__init__(view)
        self._view = view
        self._models = view.project.models
        self._held: ModelRecord | None = None
        shell.menus.add(
            self, "progress", "M&odels…", lambda: ModelsDialog(view, view.project.folder, self._use)
        )
        view.train_now.triggered.connect(self._release)
        view.hand.batch_finished.connect(self._release)
        view.trainer.landed.connect(self._mention)
        self._mention()

    def _use(self, model: ModelRecord) -> None:
        self._models.use(model)
        self._redraft()

    def _release(self) -> None:
        if self._models.held(TRANSCRIPT):
            self._models.release(TRANSCRIPT)
            self._redraft()

    def _redraft(self) -> None:
        self._mention()
        self._view.trainer.restart()
        self._view.progress.measure()

    def _mention(self) -> None:
        before, self._held = self._held, self._models.held(TRANSCRIPT)
        if not self._held:
            self._view.notices.withdraw(_SUBJECT)
        elif self._held != before:
            text = f"Model {self._held.number} is in use, until you choose Train now or finish a batch."
            self._view.notices.post(_SUBJECT, text, {"Use the newest": self._release})
