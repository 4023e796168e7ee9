"""The words of the item in hand: its transcript or draft, or a sound's letter and word."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, Kind
from earmark.loop.predictions import Predictions
from earmark.ui.theme import scaled
from earmark.ui.widgets import column, label
from earmark.ui.wording import length_of, sound_in_word
from earmark.ui.writing.script import script_of

_LARGER = 1.2  # where the text is all there is


def words_of(project: Project, item: Item) -> tuple[str, str, bool]:
    """The text, a remark on it, and whether it is the machine's."""
    if item.kind == Kind.SOUND:
        return "  ·  ".join(filter(None, (sound_in_word(item), length_of(item)))), "", False
    answer = project.answers.get(item.id, TRANSCRIPT)
    if answer and answer.given:
        return answer.value, "", False
    if project.checks.holds(TRANSCRIPT, item.id):  # its transcript must owe nothing to a draft
        return "", "Not transcribed yet. It is one of the transcripts' checks, so no draft is shown.", False
    with Predictions(project, TRANSCRIPT) as predictions:
        draft = predictions.get(item.id)
    if draft and draft.value:
        return draft.value, "The model's draft: nobody has transcribed this one.", True
    return "", "This one has no text yet.", False


class ItemText(QScrollArea):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self.text, self.remark = label(wrap=True), label(role="quiet", wrap=True)
        self.text.setAccessibleName("Text")
        inside = QWidget()
        inside.setLayout(layout := column(None, self.text, self.remark, None, spacing=0))
        layout.setContentsMargins(6, 0, 6, 0)
        self.setWidget(inside)
        inside.setAutoFillBackground(False)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)

    def show_item(self, item: Item) -> None:
        text, remark, drafted = words_of(self._project, item)
        self.text.setStyleSheet(f"font-style: {'italic' if drafted else 'normal'}")
        self.text.setFont(scaled(script_of(self._project).font(), 1 if item.recording else _LARGER))
        for part, words in ((self.text, text), (self.remark, remark)):
            part.setText(words)
            part.setVisible(bool(words))
        # The same for every item of a kind, so that the classes stay where they are.
        line = self.text.fontMetrics().lineSpacing()
        self.setMinimumHeight(line + 4 if item.kind == Kind.SOUND else 2 * line + self.fontMetrics().height())
        self.verticalScrollBar().setValue(0)
