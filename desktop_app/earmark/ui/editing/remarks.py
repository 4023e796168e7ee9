"""Below the transcript: its translation, note and flag. They take room only while there is one."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from earmark.corpus.records import FLAG, NOTE, TRANSLATION
from earmark.ui.desk.hand import Hand
from earmark.ui.widgets import column, heading, label, row, set_role

_TITLES = {TRANSLATION: "Translation", NOTE: "Note"}


class _Field(QLineEdit):
    def __init__(self, title: str, box: QWidget) -> None:
        super().__init__()
        self._box = box
        self.setAccessibleName(title)
        self.setPlaceholderText("Enter goes back to the transcript")
        self.setAcceptDrops(False)  # a dropped file is for importing

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._box.setFocus()
        else:
            super().keyPressEvent(event)


class Remarks(QWidget):
    def __init__(self, hand: Hand, box: QWidget) -> None:
        super().__init__()
        self._hand = hand
        self.fields = {task: _Field(title, box) for task, title in _TITLES.items()}
        self.flag = heading("Flagged for review", size=1)
        self.news = label(role="quiet", wrap=True)
        self._form = QFormLayout()
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for task, field in self.fields.items():
            self._form.addRow(label(_TITLES[task], "quiet"), field)
            field.textEdited.connect(partial(hand.remark, task))
            field.editingFinished.connect(hand.keep)
        line = row(self.flag, self.news, spacing=12)
        line.setStretchFactor(self.news, 1)
        self.setLayout(column(self._form, line, spacing=4))
        hand.opened.connect(self._open)
        hand.changed.connect(self._show)
        hand.refused.connect(partial(self.say, role="fault"))
        self._open()

    @property
    def flagged(self) -> bool:
        return bool(self._saved(FLAG))

    def write(self, task: str) -> None:
        self._form.setRowVisible(self.fields[task], True)
        self.show()
        self.fields[task].setFocus()

    def say(self, text: str, role: str = "quiet") -> None:
        self.news.setText(text)
        set_role(self.news, role)
        self._fit()

    def _saved(self, task: str) -> str:
        card = self._hand.card
        answer = card and self._hand.desk.project.answers.get(card.item.id, task)
        return answer.value if answer else ""

    def _open(self) -> None:
        self.news.clear()
        self._show()
        for task, field in self.fields.items():
            field.setText(field.text())  # forgets the last utterance's typing, for Undo
            if field.text() != self._saved(task):  # left half typed by a crash
                self._hand.remark(task, field.text())

    def _show(self) -> None:
        card = self._hand.card
        for task, field in self.fields.items():
            typed = card and self._hand.desk.project.answers.unfinished(card.item.id, task)
            text = typed[0] if typed else self._saved(task)
            if text != field.text().strip():
                field.setText(text)
            self._form.setRowVisible(field, bool(text) or field.hasFocus())
        self.flag.setVisible(self.flagged)
        self._fit()

    def _fit(self) -> None:
        self.news.setVisible(bool(self.news.text()))
        self.setVisible(not all(part.isHidden() for part in (*self.fields.values(), self.flag, self.news)))
