"""One label set's desk, made of the same parts as the transcripts'."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from earmark.loop.demo import fill_batch, has_script
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.exporting.run import EXPORTS, export
from earmark.loop.labels.segments import SegmentReport
from earmark.loop.rounds import Outcome
from earmark.ui.desk.empty import EmptyPanel
from earmark.ui.desk.hand import Hand
from earmark.ui.desk.page import DeskPage
from earmark.ui.dialogs import pick_target
from earmark.ui.jobs import Request
from earmark.ui.labels.editor import LabelEditor
from earmark.ui.labels.segments import Order, SegmentsDialog
from earmark.ui.labels.set_dialog import EditSetDialog
from earmark.ui.progress.watcher import ProgressWatcher
from earmark.ui.shell import Shell
from earmark.ui.timeline.listening import Listening
from earmark.ui.timeline.scenery import SETTLE_MILLISECONDS
from earmark.ui.training import Trainer
from earmark.ui.widgets import button, column

if TYPE_CHECKING:
    from earmark.ui.project_view import ProjectView

# Titles and advice, by whether the set is of sounds and whether it has items.
_EMPTY = {
    (False, False): ("Nothing to label yet", "Drop recordings here, or a table with a column of text."),
    (True, False): (
        "Which sounds do you want to code?",
        "Take them from a tier of your Praat or ELAN files, from a table,\n"
        "or let the recogniser find them in your transcripts.",
    ),
    **dict.fromkeys(
        [(False, True), (True, True)],
        ("Nothing is left to label", "Take your labels away with Project ▸ Export."),
    ),
}


class LabelPage(QWidget):
    set_changed = Signal()  # its name or its recipe, or it was removed

    def __init__(self, view: "ProjectView", task: str, shell: Shell) -> None:
        super().__init__(view)
        self.task = task
        self._project = project = view.project
        self._shell, self._notices = shell, view.notices
        self._imported = view.importer.ended
        self._of_sounds = project.label_sets.get(task).of_sounds
        self.hand = hand = Hand(self, view.hand.desk.about(task))
        self.listening = Listening(self, project.folder, recutting=False)
        self.trainer = Trainer(self, project, task, shell.labelling)
        self.progress = ProgressWatcher(self, project.folder, shell, task)
        hand.opened.connect(self._load_sound)
        self.editor = LabelEditor(hand, self.listening, shell)
        if self._of_sounds:
            self.empty = EmptyPanel(button("Add segments…", self.ask_for_segments, "primary"))
        else:
            self.empty = EmptyPanel(button("Import files…", view.importer.ask_for_files, "primary"))
        self.desk = DeskPage(hand, shell.menus, self.editor, self.empty, [self.progress.panel])
        self.setLayout(column(self.desk))
        self.setFocusProxy(self.desk)
        add = partial(shell.menus.add, self)
        add("set", "&Edit this label set…", self._edit)
        if self._of_sounds:
            add("set", "Add &segments…", self.ask_for_segments)
        self._export = add("set", "E&xport this set's model…", self._ask_where)
        add("train", "&Train now", self.trainer.request, "Ctrl+T")
        add("train", "&Stop training", self.trainer.stop, "Ctrl+.")
        if has_script(project, task):
            add("answer", "&Fill this batch for me", partial(hand.answer_batch, fill_batch))
        self._after_answer = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._after_answer.timeout.connect(self.progress.measure)
        hand.opened.connect(self._advise)
        hand.answered.connect(self._after_answer.start)
        hand.answered.connect(view.notices.clear_news)
        hand.changed.connect(self._after_answer.start)
        hand.batch_finished.connect(self.trainer.request)
        self.editor.transport.locate_asked.connect(view.recordings.locate)
        shell.status_bar.labelling.stop_asked.connect(self.trainer.stop)
        self.trainer.landed.connect(self._landed)
        self.trainer.moved_on.connect(self.progress.measure)
        for signal in (self.trainer.failed, self.progress.failed):
            signal.connect(self._training_failed)

    def take_stock(self) -> None:
        """Items, transcripts or classes may have changed while it was out of view."""
        self.hand.resume()
        if self.listening.trouble:
            self._load_sound(asked=False)
        self.editor.refresh()
        self._measure()
        self._train()

    def redrafted(self) -> None:
        """The recogniser has a new model, and utterances with no transcript are read by its drafts."""
        if self.hand.card and not self._of_sounds:
            self.editor.words.show_item(self.hand.card.item)
            self._train()

    def _train(self) -> None:
        if self._project.answers.work(self.task).answers:
            self.trainer.request()

    def ask_for_segments(self) -> None:
        SegmentsDialog(self, self._project, self._add_segments)

    def release(self) -> None:
        self._after_answer.stop()
        self._shell.menus.withdraw(self)
        for part in (self.trainer, self.hand, self.progress, self.listening):
            part.close()

    def _measure(self) -> None:
        self.progress.measure()
        self._export.setEnabled(self._project.models.current(self.task) is not None)

    def _load_sound(self, asked: bool) -> None:
        self.listening.load(self.hand.card.item if self.hand.card else None, play=asked)

    def _advise(self) -> None:
        if not self.hand.card:
            self.empty.say(*_EMPTY[self._of_sounds, self._project.items.count_asked(self.task) > 0])

    def _landed(self, outcome: Outcome) -> None:
        self._notices.withdraw(self.task)
        if outcome.problems:
            self._notices.report(self.task, "Training had to leave something out.", outcome.problems)
        if outcome.model:
            if self.editor.picker.untouched:
                self.hand.fetch_draft()
            self.hand.rerank()
        self._measure()

    def _training_failed(self, error: Exception) -> None:
        what = f"The model of {self._project.label_sets.get(self.task).name} was not brought up to date."
        self._notices.fault(self.task, what, error, {"Try again": self.trainer.request})

    def _edit(self) -> None:
        dialog = EditSetDialog(self, self._project, self.task, self._remove)
        dialog.saved.connect(lambda _: self._edited(renamed=bool(dialog.known.changes)))

    def _edited(self, renamed: bool) -> None:
        if renamed:  # an undo, or the model being trained, would bring the old name back
            self.hand.journal.done.clear()
            self.hand.journal.undone.clear()
            self.trainer.restart()
            self.hand.reread()
        self.set_changed.emit()

    def _remove(self) -> None:
        self._project.label_sets.remove(self.task)
        self._notices.withdraw(self.task)
        self.set_changed.emit()

    def _add_segments(self, order: Order) -> None:
        (function, more), notices, ended = order, self._notices, self._imported.emit

        def done(report: SegmentReport) -> None:
            notices.report("segments", report.summary(), report.problems)
            ended()

        def failed(error: Exception) -> None:
            notices.fault("segments", "No segments were added.", error)
            ended()

        arguments = (self._project.folder, self.task, *more)
        self._shell.errands.submit(Request("Adding segments", function, arguments, done, failed, ended))

    def _ask_where(self) -> None:
        folder, name = self._project.folder, self._project.label_sets.get(self.task).name

        def send(target: Path) -> None:
            arguments = (folder, target, "model", ExportOptions(label_set=name))
            failed = partial(self._notices.fault, "export", "The export did not finish.")
            told = partial(self._notices.post, "export")
            self._shell.errands.submit(
                Request("Exporting", export, arguments, lambda r: told(r.summary()), failed)
            )

        proposed = folder.with_name(
            f"{folder.name} {''.join(c if c.isalnum() else ' ' for c in name).strip()}"
        )
        pick_target(self, f"Export the model of {name}", proposed, EXPORTS["model"].suffix, send)
