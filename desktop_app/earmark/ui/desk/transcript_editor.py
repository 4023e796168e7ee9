"""The middle of the desk when the task is to transcribe: listen, see the model's guesses, type."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QWidget

from earmark.corpus.records import Answer
from earmark.loop.desk import Card
from earmark.ui.desk.hand import Hand
from earmark.ui.desk.suggesting import Suggesting
from earmark.ui.desk.transcript_box import TranscriptBox
from earmark.ui.desk.transport import Transport
from earmark.ui.menus import confine
from earmark.ui.shell import Shell
from earmark.ui.theme import scaled
from earmark.ui.timeline.listening import Listening
from earmark.ui.timeline.network_lane import NetworkLane
from earmark.ui.timeline.view import Timeline
from earmark.ui.timeline.waveform_lane import WaveformLane
from earmark.ui.widgets import Panel, action_button, column, key_or_name, label, row, set_role

_SMALLER = 0.72  # the network's and the choices' letters, against the transcript's
_IN_VIEW = 60  # pixels beside the cursor's slot


class TranscriptEditor(Panel):
    def __init__(self, hand: Hand, listening: Listening, shell: Shell) -> None:
        super().__init__()
        menus = shell.menus
        self._hand, self._listening = hand, listening
        self._arrived: Answer | None = None
        self._warned = False  # that the draft cannot be played
        self._held_back = False  # a save is waiting for the draft to be heard
        self.box = TranscriptBox()
        self.transport = Transport(hand, listening, shell)
        self.waveform = WaveformLane(listening)
        self.network = NetworkLane(listening)
        self.timeline = Timeline(listening, {self.waveform: 2, self.network: 3})
        self.message = label(wrap=True)
        self._save_action = menus.add(self, "answer", "&Save and go on", self._save, "Enter", "Return")
        self._accept = menus.add(
            self, "answer", "T&ake the suggestion and save", self._take_and_save, "Ctrl+Enter", "Ctrl+Return"
        )
        self.suggesting = Suggesting(self.box, self.network, hand.desk.project, shell)
        self._skip = menus.add(self, "answer", "S&kip", self._skip_card, "Ctrl+K")
        self._withdraw = menus.add(self, "answer", "&Withdraw this answer", lambda: hand.submit("", ""))
        confine(self.box, self._save_action, self._accept, *self.transport.keys)
        self._needing_card = [self._save_action, self._accept, self._skip, *self.transport.keys]
        take = self.suggesting.take_draft
        self.save = action_button(self._save_action, "Save and go on", "primary")
        self.take = action_button(take, "Use the draft")
        self.skip = action_button(self._skip, "Skip")
        buttons = row(self.message, self.take, self.skip, self.save)
        buttons.setStretchFactor(self.message, 1)
        parts = self.transport, self.timeline, self.box, self.suggesting.strip, buttons
        self._column = column(*parts, margin=12, spacing=6)
        self._column.setStretchFactor(self.timeline, 1)
        self.setLayout(self._column)
        self.setFocusProxy(self.box)
        self.set_script(self.box.font(), right_to_left=False)
        self.box.textChanged.connect(self._edited)
        self.network.cursor_moved.connect(self._bring_into_view)
        listening.moved.connect(self._notice_heard)
        for action in self._needing_card:
            action.changed.connect(self._say_state)  # its key may be another
        hand.opened.connect(self._show_card)
        hand.drafted.connect(lambda: self.suggesting.show_draft(hand.card))
        hand.failed.connect(self._not_saved)
        hand.overtaken.connect(self._overtaken)

    def set_script(self, font: QFont, right_to_left: bool) -> None:
        """`font` is the transcript's, at its full size."""
        self.box.set_script(font, right_to_left)
        for part in (self.network, self.suggesting.strip):
            part.set_script(scaled(font, _SMALLER), right_to_left)
        self.suggesting.refresh(anew=True)

    def add_row(self, widget: QWidget) -> None:
        """Below the box."""
        self._column.insertWidget(self._column.count() - 1, widget)

    def text(self) -> str:
        QApplication.inputMethod().commit()  # a letter still being composed belongs to this item
        return self.box.text()

    def _show_card(self) -> None:
        card = self._hand.card
        for action in self._needing_card:
            action.setEnabled(card is not None)
        self._withdraw.setEnabled(bool(card and card.answer))
        self._arrived, self._warned, self._held_back = None, False, False
        self.suggesting.open(card)
        if card:
            self.waveform.setVisible(card.item.recording is not None)
            self._say_state()

    def _bring_into_view(self, box: QRectF) -> None:
        if not self._listening.playing:  # the view is following the playhead
            bar, room = self.timeline.horizontalScrollBar(), self.timeline.viewport().width()
            bar.setValue(round(min(max(bar.value(), box.right() + _IN_VIEW - room), box.left() - _IN_VIEW)))

    def _edited(self) -> None:
        if self._hand.card and not self.suggesting.prefilled:
            self._hand.edit(self.box.text(), self.suggesting.draft)
            self._warned = False
            self._say_state()

    def _overtaken(self, theirs: Answer) -> None:
        self._arrived = theirs
        self._say_state()

    def _say_state(self) -> None:
        if not (card := self._hand.card):
            return
        save = key_or_name(self._save_action)
        if self._arrived:
            news = f"An import brought “{self._arrived.value}” for this one."
            self._say(f"{news} {save} saves yours, and you can then choose between the two.", "check")
        elif self.suggesting.prefilled:
            self._say(f"This is the model's draft. Listen, mend what is wrong, and press {save}.")
        elif not card.answer and self.suggesting.offer.ghost:
            word = key_or_name(self.suggesting.take_word)
            self._say(
                f"Grey is a suggestion: {word} takes a word, {key_or_name(self._accept)} takes all and saves"
            )
        elif not card.answer and not card.item.recording:
            self._say(f"There is no audio for this one  ·  {save} saves and goes on")
        elif not card.answer:
            play, replay = map(key_or_name, self.transport.keys)
            self._say(f"{save} saves and plays the next  ·  {play} plays or pauses  ·  {replay} replays")
        elif not card.answer.given:
            self._say(f"This one was skipped. To transcribe it after all, type and press {save}.")
        elif self.box.text().strip() == card.answer.value:
            self._say(f"Saved. To correct it, edit and press {save}.")
        else:
            self._say(f"Changed. {save} saves the correction.")

    def _say(self, text: str, role: str = "quiet") -> None:
        self.message.setText(text)
        if self.message.property("role") != role:
            set_role(self.message, role)

    def _not_saved(self, why: str) -> None:
        self._say(why, "fault")
        self.box.setFocus()

    def _skip_card(self) -> None:
        text = self.text()
        self._hand.skip(*(("", "") if self.suggesting.prefilled else (text, self.suggesting.draft)))

    def _take_and_save(self) -> None:
        seen = self.box.shows_whole_ghost() if self.box.ghost else True
        if self.box.ghost:
            self.suggesting.take_all()
        if seen:
            self._save(unheard=self._warned)
        else:
            save = key_or_name(self._save_action)
            self._say(f"Part of the suggestion was out of sight. Read it, then press {save}.", "check")

    def _save(self, unheard: bool = False) -> None:
        card, text = self._hand.card, self.text()
        if not card:
            return
        if not text.strip() and card.answer and card.answer.given:
            self._say(
                "The box is empty, so the saved transcript stays. Utterance ▸ Withdraw removes it.", "fault"
            )
        elif not text.strip():
            take = f"{key_or_name(self._accept)} takes the suggestion. " if self.box.ghost else ""
            self._say(
                f"Nothing is typed yet. {take}To pass this one over, skip it ({key_or_name(self._skip)}).",
                "fault",
            )
        elif self.suggesting.draft and card.prediction and not (self._listening.heard or unheard):
            self._ask_to_listen(card)
        else:
            if not card.check:
                self.suggesting.help.learn(text)
            self._hand.submit(text, self.suggesting.draft)

    def _ask_to_listen(self, card: Card) -> None:
        listening = self._listening
        if card.item.recording and not listening.playing:
            listening.play()
        self._warned = not card.item.recording or bool(listening.trouble)
        self._held_back = not self._warned
        if self._warned:
            how = f"To save the model's words unheard, press {key_or_name(self._accept)}."
            self._say(f"Not saved: this one cannot be played. {how}", "check")
        else:
            self._say("Not saved yet: hear it to the end before you accept the model's words.", "check")

    def _notice_heard(self) -> None:
        if self._held_back and self._listening.heard:
            self._held_back = False
            self._say(f"Heard. If the text is right, press {key_or_name(self._save_action)}.", "check")
