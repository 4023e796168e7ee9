"""Where a set of sounds gets its segments: a tier, a table, or the recogniser's alignment."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QTabWidget, QWidget

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.loop.background import seed_of
from earmark.loop.importing.annotations import TierPreview
from earmark.loop.importing.tables import possible_label_columns
from earmark.loop.labels.patterns import count_matches
from earmark.loop.labels.segments import segments_from_alignment, segments_from_table, tiers_in
from earmark.loop.labels.segments_of_files import segments_from_files
from earmark.progress import Job
from earmark.ui.dialogs import Dialog, pick_files, tell_error
from earmark.ui.file_field import FileField
from earmark.ui.jobs import Latest
from earmark.ui.widgets import button, column, label, row, set_role
from earmark.wording import counted

Order = tuple[Callable[..., Job[Any]], tuple[object, ...]]  # a job, and its arguments after the task

_PATTERNS = (
    "a / _ N  is every a before a nasal.  V, C and N are any vowel, consonant and nasal, # is a word's edge, "
    "{m n ŋ} is any of these, and [fricative] is a class."
)
_TABLE = (
    "Each row is a segment, with the columns audio, start and end. A column called word is shown beside it."
)
_TYPING_MILLISECONDS = 250


class _Source(QWidget):
    changed = Signal()

    def __init__(self, hint: str) -> None:
        super().__init__()
        self.state = label(role="quiet", wrap=True)
        self.reader = Latest(self)
        self.reader.failed.connect(self._failed)
        self._form = QFormLayout()
        self._form.setSpacing(10)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.setLayout(
            column(self._form, label(hint, "quiet", wrap=True), self.state, None, margin=4, spacing=12)
        )

    def order(self) -> Order | None:
        """None while something is lacking."""
        raise NotImplementedError

    def release(self) -> None:
        self.reader.close()

    def _say(self, text: str, role: str = "quiet") -> None:
        self.state.setText(text)
        set_role(self.state, role)
        self.changed.emit()

    def _failed(self, error: Exception) -> None:
        tell_error(self, error, lambda cause: self._say(cause, "fault"))


class _FromTier(_Source):
    def __init__(self) -> None:
        super().__init__(_PATTERNS)
        self._paths: list[Path] = []
        self.files = label("None yet", "quiet", wrap=True)
        self.tier = QComboBox()
        self.tier.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.pattern = QLineEdit(placeholderText="All of them; or a pattern, such as a / _ N")
        self.as_labels = QCheckBox("The tier's values are this set's &labels")
        choose = button("Choose files…", lambda: pick_files(self, "TextGrid or ELAN files", self._take))
        self._form.addRow("Files", files := row(choose, self.files))
        files.setStretchFactor(self.files, 1)
        self._form.addRow("T&ier", self.tier)
        self._form.addRow("&Which sounds", self.pattern)
        self._form.addRow("", self.as_labels)
        self.reader.ready.connect(self._show_tiers)

    def order(self) -> Order | None:
        arguments = (self._paths, self.tier.currentData(), self.pattern.text(), self.as_labels.isChecked())
        return (segments_from_files, arguments) if self.tier.count() else None

    def _take(self, paths: list[Path]) -> None:
        self._paths = paths
        self.files.setText(paths[0].name + (f" and {counted(len(paths) - 1, 'other')}" if paths[1:] else ""))
        self.tier.clear()
        self._say("Reading…")
        self.reader.request(tiers_in, paths[0])

    def _show_tiers(self, tiers: list[TierPreview]) -> None:
        for tier in sorted(tiers, key=lambda one: -one.count):  # phones outnumber words
            self.tier.addItem(f"{tier.name} ({tier.count:,}):  {'  '.join(tier.samples)}", tier.name)
        self._say(
            "" if tiers else f"{self._paths[0].name} has no tier of intervals with text in them.", "fault"
        )


class _FromTable(_Source):
    def __init__(self) -> None:
        super().__init__(_TABLE)
        self.file = FileField("Table", "A CSV or TSV file", "Tables (*.csv *.tsv *.txt)")
        self.column = QComboBox()
        self.column.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._form.addRow("&Table", self.file)
        self._form.addRow("&Column of labels", self.column)
        self.file.line.textChanged.connect(self._read)
        self.reader.ready.connect(self._show_columns)
        self._read()

    def order(self) -> Order | None:
        return (segments_from_table, (self.file.path, self.column.currentData())) if self._usable else None

    def _read(self) -> None:
        self._usable = False
        self.reader.cancel()
        self.column.clear()
        self.column.addItem("The one named after this set, or label if it holds its classes", "")
        self.column.addItem("None", None)
        if self.file.path:
            self.reader.request(possible_label_columns, self.file.path)
        self._say("Reading…" if self.file.path else "")

    def _show_columns(self, names: list[str]) -> None:
        for name in names:
            self.column.addItem(f"“{name}”", name)
        self._usable = True
        self._say("")


class _FromTranscripts(_Source):
    def __init__(self, project: Project) -> None:
        super().__init__(_PATTERNS)
        self._folder = project.folder
        self._can_align = bool(project.models.current(TRANSCRIPT) or seed_of(project))
        self._found = 0
        self.pattern = QLineEdit(placeholderText="a / _ N")
        self._form.addRow("&Which sounds", self.pattern)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._pause.timeout.connect(
            lambda: self.reader.request(count_matches, self._folder, self.pattern.text())
        )
        self.pattern.textChanged.connect(self._typed)
        self.reader.ready.connect(self._counted)
        self._typed()

    def order(self) -> Order | None:
        return (segments_from_alignment, (self.pattern.text(),)) if self._found and self._can_align else None

    def release(self) -> None:
        self._pause.stop()
        super().release()

    def _typed(self) -> None:
        self._found = 0
        self.reader.cancel()
        if self.pattern.text().strip():
            self._pause.start()
            self._say("Counting…")
        else:
            self._pause.stop()
            self._say("The recogniser finds where each one lies in the utterances that you have transcribed.")

    def _counted(self, found: int) -> None:
        self._found = found
        text = f"{counted(found, 'sound')} in your transcripts."
        if self._can_align:
            self._say(text, "")
        else:
            self._say(
                f"{text} To place them, the recogniser needs a model: transcribe a batch first.", "fault"
            )


class SegmentsDialog(Dialog):
    def __init__(self, parent: QWidget, project: Project, fetch: Callable[[Order], object]) -> None:
        super().__init__(parent, "Add segments")
        self._fetch = fetch
        self.tier, self.table, self.transcripts = _FromTier(), _FromTable(), _FromTranscripts(project)
        self._sources = (self.tier, self.table, self.transcripts)
        self.tabs = QTabWidget()
        self.add = self.choice("Add", self._add, "primary")
        for source, title in zip(self._sources, ("Praat or &ELAN", "Ta&ble", "T&ranscripts"), strict=True):
            self.tabs.addTab(source, title)
            source.changed.connect(self._enable)
            self.finished.connect(source.release)
        self.tabs.currentChanged.connect(self._enable)
        self._enable()
        self.resize(640, 380)
        self.present(self.tabs, buttons=[button("Cancel", self.reject), self.add])

    def _order(self) -> Order | None:
        return self._sources[self.tabs.currentIndex()].order()

    def _enable(self) -> None:
        self.add.setEnabled(self._order() is not None)

    def _add(self) -> None:
        if order := self._order():
            self._fetch(order)
