"""Keeps the box, its suggestion, the numbered choices and the network in step, and runs their commands."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QApplication

from earmark.corpus.project import Project
from earmark.loop.desk import Card
from earmark.loop.suggestions import CHOICES, Edit, Offer, prefill
from earmark.loop.typing_help import TypingHelp
from earmark.ui.desk.choice_strip import ChoiceStrip
from earmark.ui.desk.transcript_box import TranscriptBox
from earmark.ui.menus import confine
from earmark.ui.shell import Shell
from earmark.ui.timeline.network_lane import NetworkLane

_CHECK = (
    "This one is a check, so there is no draft and no suggestion.\n"
    "Checks are drawn at random and kept from the model. Typing them unaided shows how good it really is."
)
_NO_MODEL = "No draft yet.\nOnce a model has heard an utterance, its guesses appear here, word by word."
_NO_WORDS = "The model heard no words here."
_PREFILLS = {"always": "&Always", "automatic": "When it is likely to be &right", "never": "&Never"}


class Suggesting(QObject):
    def __init__(self, box: TranscriptBox, network: NetworkLane, project: Project, shell: Shell) -> None:
        super().__init__(box)
        self.help = TypingHelp(project)
        self.strip = ChoiceStrip()
        self.offer = Offer()
        self.draft = ""  # the machine's text that the box's owes something to, if it does
        self.prefilled = False  # the box holds a draft that the user has not asked for, nor touched
        self._box, self._network, self._shell = box, network, shell
        self._card: Card | None = None  # None for a check too
        self._seen: object = None
        self._add_commands()
        self._add_settings()
        for signal in (
            box.textChanged,
            box.cursorPositionChanged,
            box.selectionChanged,
            box.composition_changed,
        ):
            signal.connect(self.refresh)
        box.recoloured.connect(lambda: self._show(self.offer))
        self.strip.chosen.connect(self._choose)
        network.word_chosen.connect(self._put)

    def open(self, card: Card | None) -> None:
        text, self.draft = (card.text, card.draft) if card else ("", "")
        if card and not (text or card.answer):
            text = self.draft = prefill(
                card.prediction, self._shell.preferences.value("prefill", "automatic")
            )
        self.prefilled = bool(card and text != card.text)
        self._box.blockSignals(True)
        self._box.start_with(
            text, "Type what you hear" if card and card.item.recording else "Type what was said"
        )
        self._box.blockSignals(False)
        self.show_draft(card)

    def show_draft(self, card: Card | None) -> None:
        self._card, self._seen = card if card and not card.check else None, None
        if self._card:
            self.help.open(self._card.item, self._card.prediction)
            note = _NO_WORDS if self._card.prediction else _NO_MODEL
            self._network.show_slots(self.help.suggester().slots, note)
        else:
            self._network.show_slots((), _CHECK if card else "")
        self.strip.setVisible(bool(self._card))
        self.take_draft.setEnabled(bool(self._drafted()))
        self.refresh()

    def refresh(self, anew: bool = False) -> None:
        box = self._box
        text, (start, end) = box.text(), box.selection()
        if (state := (text, start, end, box.composing)) == self._seen and not anew:
            return
        self._seen, self.prefilled = state, self.prefilled and text == self.draft
        if not self._card or box.composing:
            self._show(Offer(text))
        elif start == len(text) and self._suggests.isChecked() and not self._is_finished(text):
            self._show(self.help.suggester().complete(text))
        else:
            self._show(self.help.suggester().rivals(text, start))

    @property
    def take_word(self) -> QAction:
        return self._backward if self._box.right_to_left else self._forward

    def take_all(self) -> None:
        self._apply(self.offer.whole)

    def _is_finished(self, text: str) -> bool:
        """A whole draft or a saved transcript needs no continuing."""
        answer = self._card and self._card.answer
        return self.prefilled or bool(answer and answer.given and answer.value == text)

    def _show(self, offer: Offer) -> None:
        self.offer, box, ghost = offer, self._box, bool(offer.ghost)
        helped = bool(self._card) and not box.composing
        suggester = self.help.suggester()
        box.suggest(offer.ghost, len(offer.word.text))
        doubted = suggester.unsure(offer.text) if helped and self.draft else []
        box.mark([(place.start, place.end) for place in doubted], self.prefilled)
        self.strip.show_offer(offer)
        written = {place.slot: place.word for place in suggester.places(offer.text)} if self._card else {}
        self._network.show_cursor(offer.slot, written)
        self._forward.setEnabled(ghost and not box.right_to_left)
        self._backward.setEnabled(ghost and box.right_to_left)
        self._backward.setVisible(box.right_to_left)
        self._forward.setVisible(not box.right_to_left)
        self._all.setEnabled(ghost)
        self._down.setEnabled(offer.marked is not None and offer.marked + 1 < offer.ordinary)
        self._up.setEnabled(bool(offer.marked))
        for number, action in enumerate(self._numbered):
            action.setEnabled(number < len(offer.choices))
        self._hear.setEnabled(offer.slot is not None)
        for action in (self._jump, self._redraft):
            action.setEnabled(helped and bool(suggester.slots))

    def _add_commands(self) -> None:
        def add(title: str, run: Callable[[], object], key: str) -> QAction:
            confine(self._box, action := self._shell.menus.add(self, "network", title, run, key))
            return action

        self.take_draft = self._shell.menus.add(self, "answer", "Use the &draft", self._take_draft, "Ctrl+D")
        self._forward = add("Take the suggested word", self._take_word, "Right")
        self._backward = add("Take the suggested word (right to left)", self._take_word, "Left")
        self._all = add("Take the whole suggestion", self.take_all, "End")
        self._down = add("Next suggestion", partial(self._step, 1), "Down")
        self._up = add("Previous suggestion", partial(self._step, -1), "Up")
        self._numbered = [
            add(f"Take word {n + 1}", partial(self._choose, n), f"Ctrl+{n + 1}") for n in range(CHOICES)
        ]
        self._jump = add("Go to the next unsure word", self._next_unsure, "Ctrl+J")
        self._hear = add("Hear this word", self._hear_word, "Ctrl+W")
        self._redraft = add("Draft the rest again", self._redraft_rest, "Ctrl+Shift+D")

    def _add_settings(self) -> None:
        menus, preferences = self._shell.menus, self._shell.preferences
        self._suggests = menus.add(self, "suggesting", "Suggest as I type", self._switch)
        self._suggests.setCheckable(True)
        self._suggests.setChecked(preferences.value("suggest", True))
        submenu = menus.add_submenu(self._box, "suggesting", "Start with the draft in the box")
        group = QActionGroup(self)
        for name, title in _PREFILLS.items():
            action = submenu.addAction(title)
            action.setCheckable(True)
            action.setChecked(name == preferences.value("prefill", "automatic"))
            action.setActionGroup(group)
            action.triggered.connect(lambda _=False, name=name: preferences.set_value("prefill", name))

    def _switch(self) -> None:
        self._shell.preferences.set_value("suggest", self._suggests.isChecked())
        self.refresh(anew=True)

    def _drafted(self) -> str:
        return self._card.prediction.value if self._card and self._card.prediction else ""

    def _apply(self, edit: Edit) -> None:
        """The one way in for the machine's text, so that the answer is never recorded as typed."""
        text = self._box.text()
        if edit.on(text).split() != text.split():
            self.draft = self._drafted() or self.draft or edit.text
        self._box.apply(edit)
        self._box.setFocus()
        self.refresh()

    def _take_draft(self) -> None:
        self.draft = self._drafted()
        self._apply(Edit(0, len(self._box.text()), self.draft))

    def _take_word(self) -> None:
        self._apply(self.offer.word)

    def _step(self, by: int) -> None:
        self._show(self.help.suggester().complete(self.offer.text, (self.offer.marked or 0) + by))

    def _choose(self, number: int) -> None:
        self._apply(self.help.suggester().choose(self.offer, number))

    def _put(self, slot: int, word: str) -> None:
        QApplication.inputMethod().commit()
        text, suggester = self._box.text(), self.help.suggester()
        own = next((place for place in suggester.places(text) if place.slot == slot), None)
        if own and own.word == word:
            self._box.select(own.start, own.end)
            self._box.setFocus()
            self._network.play_slot(slot)
        else:
            self._apply(suggester.put(text, slot, word))

    def _next_unsure(self) -> None:
        """In a suggestion, the way there is to take the words before it."""
        suggester, (start, end) = self.help.suggester(), self._box.selection()
        if self.offer.ghost:
            self._apply(suggester.up_to_unsure(self.offer))
        elif unsure := suggester.unsure(self.offer.text):
            place = next((each for each in unsure if each.start >= max(end, start + bool(start))), unsure[0])
            self._box.select(place.start, place.end)

    def _hear_word(self) -> None:
        if self.offer.slot is not None:
            self._network.play_slot(self.offer.slot)

    def _redraft_rest(self) -> None:
        edit = self.help.suggester().redraft(self._box.text(), self._box.selection()[1])
        self._apply(edit)
        self._box.select(edit.start, edit.start)
