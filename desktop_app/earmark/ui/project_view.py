"""An open project: it puts the parts together and passes the news between them."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from earmark.corpus.project import Project
from earmark.loop.demo import fill_batch, has_script
from earmark.loop.desk import Desk
from earmark.loop.encoder_need import has_speech_to_transcribe
from earmark.loop.rounds import Outcome
from earmark.loop.settings import settings_of
from earmark.loop.tasks import uses_lattices
from earmark.ui.conflict_notice import ConflictNotice
from earmark.ui.desk.empty import EmptyDesk
from earmark.ui.desk.hand import Hand
from earmark.ui.desk.page import DeskPage
from earmark.ui.desk.transcript_editor import TranscriptEditor
from earmark.ui.editing.part import Editing
from earmark.ui.encoders import EncoderChoice
from earmark.ui.exporting import Exporter
from earmark.ui.finding.part import Finding
from earmark.ui.importing.importer import Importer
from earmark.ui.labels.part import Labelling
from earmark.ui.layout_memory import LayoutMemory
from earmark.ui.notices import Notices
from earmark.ui.progress.comparing import Comparer
from earmark.ui.progress.watcher import ProgressWatcher
from earmark.ui.project_settings import ProjectSettings
from earmark.ui.recordings.keeper import RecordingKeeper
from earmark.ui.shell import Shell
from earmark.ui.timeline.listening import Listening
from earmark.ui.timeline.scenery import SETTLE_MILLISECONDS
from earmark.ui.training import Trainer
from earmark.ui.widgets import column
from earmark.ui.writing.part import Writing

_DEMO = (
    "This demo is synthetic speech: calls to a help line. "
    "Do a few yourself, or have the batch filled in and watch the curve fall."
)


class ProjectView(QWidget):
    def __init__(self, project: Project, shell: Shell) -> None:
        super().__init__()
        self.project = project
        self._shell = shell
        self.notices = Notices()
        self.hand = Hand(self, Desk(project, shell.preferences.author))
        # Recounting shares the interpreter with the window, so it waits until the next utterance is drawn.
        self.after_answer = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self.listening = Listening(self, project.folder)
        self.trainer = Trainer(self, project, self.hand.desk.task, shell.training)
        self.importer = Importer(self, project.folder, shell, self.notices)
        self.exporter = Exporter(self, project, shell, self.notices)
        self.recordings = RecordingKeeper(self, project, shell, self.notices)
        self.encoders = EncoderChoice(self, project, shell.errands, self.notices)
        self.progress = ProgressWatcher(self, project.folder, shell)
        self.hand.opened.connect(self._load_sound)
        self.editor = TranscriptEditor(self.hand, self.listening, shell)
        self.empty = EmptyDesk(self.hand, self.importer)
        self.curve = self.progress.panel
        self.desk = DeskPage(self.hand, shell.menus, self.editor, self.empty, [self.curve])
        self.labelling = Labelling(self, shell)
        layout = column(self.notices, self.labelling)
        layout.setContentsMargins(10, 6, 10, 2)
        layout.setStretchFactor(self.labelling, 1)
        self.setLayout(layout)
        self.settings = ProjectSettings(self, shell)
        self.train_now = shell.menus.add(self, "train", "&Train now", self.trainer.request, "Ctrl+T")
        shell.menus.add(self, "train", "&Stop training", self.trainer.stop, "Ctrl+.")
        self.comparer = Comparer(self, project.folder, shell, self.notices)
        self.conflicts = ConflictNotice(self, project, shell.menus, self.notices, self.listening)
        self.editing = Editing(self, shell)
        self.finding = Finding(self, shell)
        self.writing = Writing(self, shell)
        self.desk.setObjectName("desk")
        self._layout = LayoutMemory(self, shell.preferences)
        self._connect()

    @property
    def hands(self) -> list[Hand]:
        return [self.hand, *(page.hand for page in self.labelling.pages.values())]

    def start(self, new: bool, paths: list[Path] | None) -> None:
        """`paths` are imported first, since they may be lattices, which need no encoder."""
        if settings_of(self.project).demo:
            self._shell.menus.add(self, "answer", "&Fill this batch for me", self._fill)
        if paths:
            self.hand.resume()
            self.labelling.take_stock()
            self.importer.ended.connect(self.encoders.settle, Qt.ConnectionType.SingleShotConnection)
            self.importer.bring_in(paths)
            return
        self._take_stock()
        if new:
            self.encoders.settle()

    def release(self) -> None:
        self.after_answer.stop()
        self.trainer.close()
        self.labelling.release()
        self._shell.menus.withdraw(self)
        self._shell.status_bar.clear()
        self._shell.status_bar.encoder_asked.disconnect(self.encoders.offer_default)
        self._shell.status_bar.training.stop_asked.disconnect(self.trainer.stop)
        for part in (self.writing, self.finding, self.editing, self._layout):
            part.close()
        self.hand.close()
        self.progress.close()
        self.listening.close()
        self.project.close()

    def _connect(self) -> None:
        self.hand.answered.connect(self.after_answer.start)
        self.after_answer.timeout.connect(self.progress.measure)
        self.hand.answered.connect(self.notices.clear_news)
        self.hand.batch_finished.connect(self.trainer.request)
        self.hand.answered.connect(self.conflicts.mention)
        self.importer.ended.connect(self._take_stock)
        self.importer.ended.connect(self.settings.offer_stretches)
        self.conflicts.compared.connect(self._take_stock)
        self.progress.recordings_counted.connect(self.desk.queue.show_recordings)
        self.recordings.relinked.connect(self._relinked)
        self.editor.transport.locate_asked.connect(self.recordings.locate)
        self.trainer.landed.connect(self._landed)
        self.trainer.failed.connect(self._training_failed)
        self.trainer.moved_on.connect(self.progress.measure)
        self.encoders.changed.connect(self.trainer.restart)
        self.encoders.changed.connect(self.progress.measure)
        self.encoders.changed.connect(self.labelling.take_stock)
        self.labelling.turned.connect(self._turned)
        self.progress.failed.connect(self._training_failed)
        self._shell.status_bar.encoder_asked.connect(self.encoders.offer_default)
        self._shell.status_bar.training.stop_asked.connect(self.trainer.stop)

    def _take_stock(self) -> None:
        self.hand.resume()
        self.labelling.take_stock()
        self.conflicts.mention()
        self.progress.measure_all()
        if self.project.items.newest() and has_speech_to_transcribe(self.project):
            self.trainer.request()

    def _turned(self, task: str) -> None:
        self.encoders.task = task
        self.encoders.remind()
        if not has_script(self.project, task):
            self.notices.withdraw("demo")
        elif "demo" not in self.notices.shown:
            self.notices.post("demo", _DEMO, {"Fill this batch for me": self._fill}, lasting=True)

    def _fill(self) -> None:
        (self.labelling.page or self).hand.answer_batch(fill_batch)

    def _relinked(self) -> None:
        if not self.listening.sound:
            self._load_sound(asked=False)
        self._take_stock()

    def _load_sound(self, asked: bool) -> None:
        self.listening.load(self.hand.card.item if self.hand.card else None, play=asked)

    def _landed(self, outcome: Outcome) -> None:
        self.notices.withdraw("training")
        if outcome.problems:
            self.notices.report("left out", "Training had to leave something out.", outcome.problems)
        if on_lattices := uses_lattices(self.project):  # they are drafts before there is any model
            self.hand.fetch_draft()
        if outcome.model or on_lattices:
            self.hand.rerank()
        self.progress.measure_all()

    def _training_failed(self, error: Exception) -> None:
        self.notices.fault(
            "training", "The model was not brought up to date.", error, {"Try again": self.trainer.request}
        )
