"""Respelling the whole project, with every change on view first."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from earmark.corpus.orthography import Orthography
from earmark.loop.alphabet import Letter, without_circles
from earmark.loop.respelling import Done, preview, respell, undo_respelling
from earmark.loop.spelling_rule import Match, Rule
from earmark.ui.conflicts import differences
from earmark.ui.dialogs import Dialog, tell_error
from earmark.ui.jobs import Latest
from earmark.ui.table import Column, Table
from earmark.ui.widgets import button, label, row, set_role
from earmark.ui.writing.palette import FieldPalette
from earmark.wording import counted

_MATCHES = {
    Match.LETTERS: "Letters, keeping their marks",
    Match.EXACT: "Letters exactly as typed",
    Match.WORDS: "Whole words",
}
_BEGIN = "Type the old spelling and the new one. Nothing changes until you choose Respell."


def _changed_words(pair: tuple[str, str]) -> str:
    """They may lie in the part of a long transcript that does not fit."""
    pieces = zip(*differences(*pair), strict=True)
    return ", ".join(f"{old.strip()} › {new.strip()}" for (old, differs), (new, _) in pieces if differs)


_COLUMNS = (Column("Words", _changed_words), Column("Now", itemgetter(0)), Column("Respelled", itemgetter(1)))


class Rewriting(Dialog):
    """It stays up while the transcripts are rewritten, so that nobody types or leaves in the meantime."""

    began = Signal()
    ended = Signal(object)  # a Done; None if nothing was written

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, title)
        self.remark = label(role="quiet", wrap=True)
        self._writing = False
        self._writer = Latest(self)
        self._writer.ready.connect(self._written)
        self._writer.failed.connect(self._failed)

    def reject(self) -> None:
        if not self._writing:
            super().reject()

    def _say(self, text: str, role: str = "quiet") -> None:
        self.remark.setText(text)
        set_role(self.remark, role)

    def _write(self, function: Callable[..., Done], *arguments: object) -> None:
        if not self._writing:
            self._writing = True
            self._say("Rewriting the transcripts…")
            self.began.emit()
            self._writer.request(function, *arguments)

    def _written(self, done: Done) -> None:
        self.accept()
        self.ended.emit(done)

    def _failed(self, error: Exception) -> None:
        self._writing = False
        self._complain(error)
        self.ended.emit(None)

    def _complain(self, error: Exception) -> None:
        tell_error(self, error, lambda cause: self._say(cause, "fault"))


class RespellDialog(Rewriting):
    def __init__(
        self,
        parent: QWidget,
        folder: Path,
        orthography: Orthography,
        letters: Sequence[Letter],
        script: tuple[QFont, bool],
    ) -> None:
        """`script` is the font, and whether it runs from right to left."""
        super().__init__(parent, "Respell the whole project")
        self._folder, self._orthography = folder, orthography
        self.old, self.new = (
            QLineEdit(placeholderText="Old spelling"),
            QLineEdit(placeholderText="New spelling"),
        )
        self.match = QComboBox()
        self.match.addItems(list(_MATCHES.values()))
        self.match.setAccessibleName("What to match")
        self.match.currentIndexChanged.connect(self._look)
        for field in (self.old, self.new):
            field.setAccessibleName(field.placeholderText())
            field.textChanged.connect(self._look)
        self.changes = Table("Transcripts that would change", _COLUMNS)
        self.changes.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 10)
        if script[1]:
            self.changes.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        self.go = button("Respell", lambda: self._write(respell, folder, self._rule()), "primary")
        self._reader = Latest(self)
        self._reader.ready.connect(self._show_changes)
        self._reader.failed.connect(self._complain)
        self.finished.connect(self._reader.close)
        self.resize(860, 600)
        self.present(
            row(self.old, label("→"), self.new, self.match),
            FieldPalette([self.old, self.new], letters, script[0]),
            self.changes,
            self.remark,
            buttons=[button("Cancel", self.reject), self.go],
        )
        self._look()
        self.old.setFocus()

    def _rule(self) -> Rule:
        old, new = (without_circles(field.text()).strip() for field in (self.old, self.new))
        return Rule(old, new, list(_MATCHES)[self.match.currentIndex()], self._orthography)

    def _look(self) -> None:
        self.go.setEnabled(False)  # until what it would do is on view
        if (rule := self._rule()).old:
            self._reader.request(preview, self._folder, rule)
        else:
            self._reader.cancel()
            self.changes.fill([])
            self._say(_BEGIN)

    def _show_changes(self, changes: list[tuple[str, str]]) -> None:
        self.changes.fill(changes)
        self.go.setEnabled(bool(changes))
        deleting = "" if self._rule().new else f" With no new spelling, “{self._rule().old}” is deleted."
        self._say(
            f"{counted(len(changes), 'transcript')} would change.{deleting} Notes in brackets and half-typed "
            "text stay as they are. You can undo this, even after a restart."
            if changes
            else "No transcript would change."
        )


class UndoDialog(Rewriting):
    def __init__(self, parent: QWidget, folder: Path, rule: Rule) -> None:
        super().__init__(parent, f"Undo the respelling {rule}?")
        self._say("Transcripts that were typed or edited since then stay as they are.")
        undo = button("Undo it", lambda: self._write(undo_respelling, folder), "primary")
        self.present(self.remark, buttons=[button("Cancel", self.reject), undo])
        undo.setFocus()
