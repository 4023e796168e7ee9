"""Above the timeline: the play buttons, where the utterance is from, and why it was chosen."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QWidget

from earmark.ui.desk.hand import Hand
from earmark.ui.shell import Shell
from earmark.ui.theme import icon
from earmark.ui.timeline.listening import Listening
from earmark.ui.widgets import action_button, button, column, heading, label, row, set_role
from earmark.ui.wording import whereabouts


class Transport(QWidget):
    locate_asked = Signal()

    def __init__(self, hand: Hand, listening: Listening, shell: Shell) -> None:
        super().__init__()
        menus = shell.menus
        self._hand = hand
        self._listening = listening
        toggle = menus.add(self, "play", "&Play or pause", listening.toggle, "Tab")
        replay = menus.add(self, "play", "&Replay", listening.play, "Shift+Tab")
        self.keys = [toggle, replay]
        self.play = action_button(toggle, "Play or pause", "primary", "play")
        self.replay = action_button(replay, "Replay", picture="replay")
        for each in (self.play, self.replay):
            each.setIconSize(QSize(20, 20))
        self._icons = {False: icon("play"), True: icon("pause")}
        self.place = heading(wrap=True)
        self.reason = label(role="quiet", wrap=True)
        self.trouble = label(role="fault", wrap=True)
        self.locate = button("Locate…", self.locate_asked.emit)
        trouble = row(self.trouble, self.locate)
        trouble.setStretchFactor(self.trouble, 1)
        top = row(self.play, self.replay, words := column(self.place, self.reason, spacing=0))
        words.setContentsMargins(6, 0, 0, 0)
        top.setStretchFactor(words, 1)
        self.setLayout(column(top, trouble))
        hand.opened.connect(self._show_card)
        listening.moved.connect(self._show_playing)

    def _show_card(self) -> None:
        hand = self._hand
        for entry in hand.desk.batch(hand.number):
            if hand.card and entry.item.id == hand.card.item.id:
                self.place.setText(whereabouts(entry.item, entry.audio))
                for each in (self.play, self.replay):
                    each.setVisible(entry.audio is not None)
                self.reason.setText(entry.reason)
                set_role(self.reason, "check" if entry.check else "quiet")

    def _show_playing(self) -> None:
        self.play.setIcon(self._icons[self._listening.player.playing])
        self.trouble.setText(self._listening.trouble)
        self.trouble.setVisible(bool(self._listening.trouble))
        self.locate.setVisible(bool(self._listening.trouble) and self._listening.missing)
