"""Texts that were changed on both sides: the user hears the utterance and keeps one."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from html import escape
from unicodedata import normalize

from PySide6.QtWidgets import QTextEdit, QWidget

from earmark.corpus.conflicts import Conflict
from earmark.corpus.project import Project
from earmark.corpus.records import Answer
from earmark.ui.dialogs import Dialog, confirm
from earmark.ui.theme import colours, scaled
from earmark.ui.timeline.listening import Listening
from earmark.ui.widgets import button, column, heading, label, row
from earmark.ui.wording import whereabouts

Marked = list[tuple[str, bool]]  # pieces of a text, and whether each differs


def differences(one: str, other: str) -> tuple[Marked, Marked]:
    """Word by word, since a changed tone mark alone is too small to see."""
    words = [re.findall(r"\S+|\s+", text) for text in (one, other)]
    keys = [[normalize("NFC", word) if word.strip() else " " for word in each] for each in words]
    left: Marked = []
    right: Marked = []
    for kind, a, b, c, d in SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes():
        left.append(("".join(words[0][a:b]), kind != "equal"))
        right.append(("".join(words[1][c:d]), kind != "equal"))
    return left, right


class _Side(QWidget):
    def __init__(self, keep: QWidget) -> None:
        super().__init__()
        self.title = heading(size=1, wrap=True)
        self.origin = label(role="quiet", wrap=True)
        self.text = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setFont(scaled(self.font(), 1.3))
        self.setLayout(column(self.title, self.origin, self.text, keep, spacing=6))

    def show_answer(self, title: str, answer: Answer, pieces: Marked) -> None:
        look = colours()
        mark = f"background: {look.unsure_wash}; color: {look.unsure}; font-weight: 600"
        spans = (f"<span style='{mark if differs else ''}'>{escape(t)}</span>" for t, differs in pieces)
        self.text.setHtml(f"<p style='white-space: pre-wrap'>{''.join(spans)}</p>")
        self.text.setAccessibleName(title)
        self.title.setText(title)
        self.origin.setText(
            " · ".join(filter(None, [answer.how.capitalize(), answer.author, answer.time[:10]]))
        )


class ConflictsDialog(Dialog):
    def __init__(self, parent: QWidget, project: Project) -> None:
        super().__init__(parent, "Choose between two texts")
        self._project = project
        self._open = project.conflicts.all()
        self._at = 0
        self.listening = Listening(self, project.folder)
        self.listening.moved.connect(self._show_trouble)
        self.finished.connect(self.listening.close)
        self._play = button("Play", self.listening.play, "primary", "play")
        self._place = label(wrap=True)
        self._trouble = label(role="fault", wrap=True)
        self._count = label(role="quiet")
        self.earlier = button("Previous", lambda: self._show(self._at - 1), "link", "earlier")
        self.later = button("Next", lambda: self._show(self._at + 1), "link", "later")
        self.ours = _Side(button("Keep this project's", lambda: self._settle([self._open[self._at]], False)))
        self.theirs = _Side(button("Keep the incoming", lambda: self._settle([self._open[self._at]], True)))
        self._all = [
            button("All from this project…", lambda: self._settle_all(False)),
            button("All incoming…", lambda: self._settle_all(True)),
        ]
        top = row(self._play, self._place, self._count, self.earlier, self.later)
        top.setStretchFactor(self._place, 1)
        self.resize(820, 420)
        self.present(
            top,
            self._trouble,
            row(self.ours, self.theirs, spacing=14),
            label("Differences are marked. The text that you do not keep stays in the history.", "quiet"),
            buttons=[*self._all, button("Decide later", self.reject)],
        )
        self._play.setFocus()
        self._show(0, play=False)

    def _show(self, at: int, play: bool = True) -> None:
        if not self._open:
            self.accept()
            return
        self._at = min(at, len(self._open) - 1)
        conflict = self._open[self._at]
        item = self._project.items.get(conflict.ours.item)
        audio = self._project.recordings.get(item.recording).path if item.recording else None
        ours, theirs = differences(conflict.ours.value, conflict.theirs.value)
        self.ours.show_answer(f"The {conflict.ours.task} in this project", conflict.ours, ours)
        self.theirs.show_answer(f"Incoming, from {conflict.source}", conflict.theirs, theirs)
        self._place.setText(whereabouts(item, audio))
        self._count.setText(f"{self._at + 1:,} of {len(self._open):,}")
        self.earlier.setEnabled(self._at > 0)
        self.later.setEnabled(self._at < len(self._open) - 1)
        self._play.setEnabled(audio is not None)
        for each in self._all:
            each.setVisible(len(self._open) > 1)
        self.listening.load(item, play)

    def _show_trouble(self) -> None:
        self._trouble.setText(self.listening.trouble)
        self._trouble.setVisible(bool(self.listening.trouble))

    def _settle_all(self, take_theirs: bool) -> None:
        side = "the incoming text" if take_theirs else "this project's text"
        text = f"This keeps {side} in all {len(self._open):,} cases. The others stay in the history."
        confirm(self, "Choose for all?", text, "Keep all", lambda: self._settle(self._open, take_theirs))

    def _settle(self, conflicts: Sequence[Conflict], take_theirs: bool) -> None:
        with self._project.transaction():
            for conflict in conflicts:
                self._project.conflicts.settle(conflict, take_theirs)
        self._open = self._project.conflicts.all()
        self._show(self._at)
