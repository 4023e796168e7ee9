"""The middle of the desk when the task is to transcribe: listen, see the model's guesses, type."""

from PySide6.QtWidgets import QApplication

from earmark.corpus.records import Answer
from earmark.lattice.network import ConfusionNetwork
from earmark.loop.desk import Card
from earmark.ui.desk.hand import Hand
from earmark.ui.desk.transcript_box import TranscriptBox
from earmark.ui.desk.transport import Transport
from earmark.ui.menus import confine
from earmark.ui.shell import Shell
from earmark.ui.timeline.listening import Listening
from earmark.ui.timeline.network_lane import NetworkLane
from earmark.ui.timeline.view import Timeline
from earmark.ui.timeline.waveform_lane import WaveformLane
from earmark.ui.widgets import Panel, action_button, column, key_of, label, row, set_role

_CHECK = (
    "This one is a check, so there is no draft.\n"
    "Checks are drawn at random and kept from the model. Typing them unaided shows how good it really is."
)
_NO_MODEL = "No draft yet.\nOnce a model has heard an utterance, its guesses appear here, word by word."
_NO_WORDS = "The model heard no words here."


class TranscriptEditor(Panel):
    def __init__(self, hand: Hand, listening: Listening, shell: Shell) -> None:
        super().__init__()
        menus = shell.menus
        self._hand = hand
        self._draft = ""  # the machine's text that the box was filled with, if it was
        self._arrived: Answer | None = None
        self.box = TranscriptBox()
        self.transport = Transport(hand, listening, shell)
        self.waveform = WaveformLane(listening)
        self.network = NetworkLane(listening)
        self.timeline = Timeline(listening, {self.waveform: 2, self.network: 3})
        self.message = label(wrap=True)
        save = menus.add(self, "answer", "&Save and go on", self._save, "Enter", "Return")
        self._take = menus.add(self, "answer", "Use the &draft", self._take_draft, "Ctrl+D")
        self._skip = menus.add(
            self, "answer", "S&kip", lambda: hand.skip(self._text(), self._draft), "Ctrl+K"
        )
        self._withdraw = menus.add(self, "answer", "&Withdraw this answer", self._withdraw_answer)
        confine(self.box, save, *self.transport.keys)
        self._needing_card = [save, self._skip, *self.transport.keys]
        self.save = action_button(save, "Save and go on", "primary")
        self.take = action_button(self._take, f"Use the draft  ({key_of(self._take)})")
        self.skip = action_button(self._skip, f"Skip  ({key_of(self._skip)})")
        buttons = row(self.take, self.skip, None, self.save)
        layout = column(self.transport, self.timeline, self.box, self.message, buttons, margin=14)
        layout.setStretchFactor(self.timeline, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.box)
        self.box.textChanged.connect(self._edited)
        hand.opened.connect(self._show_card)
        hand.drafted.connect(self._show_draft)
        hand.failed.connect(self._not_saved)
        hand.overtaken.connect(self._overtaken)

    def _show_card(self) -> None:
        card = self._hand.card
        for action in self._needing_card:
            action.setEnabled(card is not None)
        self._show_draft()
        self._withdraw.setEnabled(bool(card and card.answer))
        self.box.blockSignals(True)
        self.box.start_with(card.text if card else "")
        self.box.blockSignals(False)
        if not card:
            return
        self._draft, self._arrived = card.draft, None
        self.waveform.setVisible(card.item.recording is not None)
        self.box.setPlaceholderText("Type what you hear" if card.item.recording else "Type what was said")
        self._say_state(card)

    def _show_draft(self) -> None:
        card = self._hand.card
        self._take.setEnabled(bool(card and card.prediction and card.prediction.value))
        if not card:
            return
        if card.prediction and card.prediction.detail:
            self.network.show_network(ConfusionNetwork.from_json(card.prediction.detail), _NO_WORDS)
        else:
            self.network.show_network(
                ConfusionNetwork(()), _CHECK if card.check and not card.answer else _NO_MODEL
            )

    def _edited(self) -> None:
        if card := self._hand.card:
            self._hand.edit(self.box.text(), self._draft)
            self._say_state(card)

    def _overtaken(self, theirs: Answer) -> None:
        self._arrived = theirs
        if card := self._hand.card:
            self._say_state(card)

    def _say_state(self, card: Card) -> None:
        if self._arrived:
            news = f"An import brought “{self._arrived.value}” for this one."
            self._say(f"{news} Enter saves yours, and you can then choose between the two.", "check")
        elif not card.answer and not card.item.recording:
            self._say("There is no audio for this one  ·  Enter saves and goes on")
        elif not card.answer:
            self._say("Enter saves and plays the next  ·  Tab plays or pauses  ·  Shift+Tab replays")
        elif not card.answer.given:
            self._say("This one was skipped. To transcribe it after all, type and press Enter.")
        elif self.box.text().strip() == card.answer.value:
            self._say("Saved. To correct it, edit and press Enter.")
        else:
            self._say("Changed. Enter saves the correction.")

    def _say(self, text: str, role: str = "quiet") -> None:
        self.message.setText(text)
        set_role(self.message, role)

    def _not_saved(self, why: str) -> None:
        self._say(why, "fault")
        self.box.setFocus()

    def _text(self) -> str:
        QApplication.inputMethod().commit()  # a letter still being composed belongs to this item
        return self.box.text()

    def _save(self) -> None:
        card = self._hand.card
        if (text := self._text()).strip():
            self._hand.submit(text, self._draft)
        elif card and card.answer and card.answer.given:
            self._say("The box is empty, so the saved transcript stays. Edit ▸ Withdraw removes it.", "fault")
        else:
            self._say(
                f"Nothing is typed yet. To pass this one over, skip it ({key_of(self._skip)}).", "fault"
            )

    def _take_draft(self) -> None:
        if (card := self._hand.card) and card.prediction:
            self._draft = card.prediction.value
            self.box.replace_with(self._draft)
            self.box.setFocus()

    def _withdraw_answer(self) -> None:
        self._hand.submit("", "")
