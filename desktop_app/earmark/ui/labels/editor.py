"""The middle of the desk when the task is to label: listen or read, see the model's guesses, choose."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from earmark.corpus.label_sets import LabelSet
from earmark.loop.labels.guesses import ranked_guesses, up_to_date
from earmark.ui.desk.hand import Hand
from earmark.ui.desk.transport import Transport
from earmark.ui.editing.undoing import KeyGuard, Undoing
from earmark.ui.labels.item_text import ItemText
from earmark.ui.labels.naming import NameDialog
from earmark.ui.labels.picker import ClassPicker
from earmark.ui.menus import confine
from earmark.ui.shell import Shell
from earmark.ui.timeline.listening import Listening
from earmark.ui.timeline.view import Timeline
from earmark.ui.timeline.waveform_lane import WaveformLane
from earmark.ui.widgets import Panel, action_button, column, key_or_name, label, row, set_role


class LabelEditor(Panel):
    def __init__(self, hand: Hand, listening: Listening, shell: Shell) -> None:
        super().__init__()
        self._hand, self._sets = hand, hand.desk.project.label_sets
        self._of_sounds = of_sounds = self._set.of_sounds
        listening.scenery.show_layer("spectrogram", of_sounds)
        self.transport = Transport(hand, listening, shell)
        self.timeline = Timeline(
            listening, {WaveformLane(listening): 1}, spectrogram_share=2 if of_sounds else 1
        )
        self.words = ItemText(hand.desk.project)
        self.picker = ClassPicker()
        self.message = label(role="quiet", wrap=True)
        add = partial(shell.menus.add, self)
        self._save = add("answer", "&Save and go on", self._save_current, "Enter", "Return")
        self._skip = add("answer", "S&kip", lambda: hand.skip("", ""), "Ctrl+K")
        self._withdraw = add("answer", "&Withdraw this answer", lambda: hand.submit("", ""))
        self._new = add("set", "New &class…", self._ask_for_class, "Ctrl+Shift+N")
        self._undoing = Undoing(self, hand, shell.menus, self._say)
        confine(self.picker.field, self._save, *self.transport.keys)
        guarded = (self._skip, self._new, self._undoing.undo, self._undoing.redo)
        guard = KeyGuard(self, lambda: [key for action in guarded for key in action.shortcuts()])
        self.picker.field.installEventFilter(guard)
        buttons = row(
            self.message,
            action_button(self._new, "New class…"),
            action_button(self._skip, "Skip"),
            action_button(self._save, "Save and go on", "primary"),
        )
        buttons.setStretchFactor(self.message, 1)
        heard = row(self.words)
        if of_sounds:
            heard.addWidget(action_button(self.transport.in_context, "Play in context"))
            heard.setStretchFactor(self.words, 1)
        layout = column(self.transport, self.timeline, heard, self.picker, buttons, margin=12, spacing=6)
        layout.setStretchFactor(self.timeline, 5 if of_sounds else 2)
        layout.setStretchFactor(heard, 0 if of_sounds else 1)
        layout.setStretchFactor(self.picker, 5)
        self.setLayout(layout)
        self.setFocusProxy(self.picker)
        self.picker.chosen.connect(self._choose)
        self.picker.field.textChanged.connect(self._say_state)
        hand.opened.connect(self._show_card)
        hand.drafted.connect(self.refresh)
        for signal in (hand.failed, hand.refused):
            signal.connect(partial(self._say, role="fault"))

    def refresh(self) -> None:
        """The classes, the guesses or the transcript may be new. What is typed stays."""
        if not (card := self._hand.card):
            return
        guess = card.prediction and up_to_date(card.prediction, self._set)  # the card may predate a rename
        guesses = ranked_guesses(guess) if guess else []
        saved = card.answer.value if card.answer and card.answer.given else ""
        self.words.show_item(card.item)
        self.picker.offer(self._set, dict(guesses), saved)
        self._say_state()

    @property
    def _set(self) -> LabelSet:
        return self._sets.get(self._hand.desk.task)

    def _show_card(self) -> None:
        card = self._hand.card
        actions: list[QAction] = [self._save, self._skip, self._new, *self.transport.keys]
        for action in actions:
            action.setEnabled(card is not None)
        self._withdraw.setEnabled(bool(card and card.answer))
        self.timeline.setVisible(bool(card and card.item.recording))
        self.picker.clear()
        self.refresh()

    def _say_state(self) -> None:
        card, picker, save = self._hand.card, self.picker, key_or_name(self._save)
        if not card:
            return
        if not picker.shown:
            why = "No class has such a name" if picker.field.text().strip() else "There are no classes yet"
            self._say(f"{why}. {key_or_name(self._new)} adds one.")
        elif picker.field.text().strip():
            self._say(f"{save} saves the marked class")
        elif picker.saved:
            self._say("Saved. To change it, choose another class.")
        elif card.answer:
            self._say("This one was skipped. You can still choose a class.")
        else:
            self._say(f"{save} accepts the model's first guess" if picker.guesses else "Choose its class")

    def _say(self, text: str, role: str = "quiet") -> None:
        self.message.setText(text)
        set_role(self.message, role)

    def _save_current(self) -> None:
        QApplication.inputMethod().commit()
        if self.picker.current:
            self._choose(self.picker.current)
        elif self.picker.shown:
            self._say(f"Choose a class first, or skip this one ({key_or_name(self._skip)}).", "fault")
        else:
            self._say(f"Not saved: there is no such class. {key_or_name(self._new)} adds it.", "fault")

    def _choose(self, name: str) -> None:
        hand, steps = self._hand, len(self._hand.journal.done)
        hand.submit(name, next(iter(self.picker.guesses), ""))
        if len(hand.journal.done) > steps:  # one key moves on, so a slip must show
            self._say(f"Saved the last as “{name}”. {key_or_name(self._undoing.undo)} takes it back.")

    def _ask_for_class(self) -> None:
        card, text = self._hand.card, "It joins the set, and this item gets it as its label."

        def add(name: str) -> None:
            label_set = self._sets.add_classes(self._hand.desk.task, [name], anew=True)
            self.refresh()
            if card and self._hand.card and self._hand.card.item == card.item:
                self._choose(label_set.spelled(name))

        QApplication.inputMethod().commit()
        NameDialog(self, "New class", text, self.picker.field.text(), "Add and save", add)
