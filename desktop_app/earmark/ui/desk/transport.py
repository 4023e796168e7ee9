"""Above the timeline: the play buttons, where the utterance is from, and why it was chosen."""

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtWidgets import QWidget

from earmark.ui.desk.hand import Hand
from earmark.ui.shell import Shell
from earmark.ui.theme import icon
from earmark.ui.timeline.commands import ListeningCommands
from earmark.ui.timeline.listening import Listening
from earmark.ui.timeline.scenery import SETTLE_MILLISECONDS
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
        self._commands = ListeningCommands(self, listening, shell, self._show_manner, hand.desk.task)
        self.in_context = self._commands.in_context
        self._shown: tuple[bool, str, bool] | None = None
        # These two appear only while they are in force, and a click ends them.
        self.looping = action_button(self._commands.loop, "Looping", "link")
        self.speed = action_button(self._commands.normal_speed, "", "link")
        self.speed.setToolTip("Back to normal speed")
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
        words = column(self.place, self.reason, spacing=0)
        top = row(self.play, self.replay, words, self.looping, self.speed)
        words.setContentsMargins(6, 0, 0, 0)
        top.setStretchFactor(words, 1)
        self.setLayout(column(top, trouble))
        self._ahead = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._ahead.timeout.connect(self._look_ahead)
        hand.opened.connect(self._show_card)
        hand.batch_changed.connect(self._ahead.start)
        hand.changed.connect(self._show_card)
        hand.changed.connect(listening.scenery.reread_neighbours)
        listening.moved.connect(self._show_playing)
        listening.neighbour_chosen.connect(hand.open_any)
        self._show_manner()

    def _show_card(self) -> None:
        hand, card = self._hand, self._hand.card
        recording = card.item.recording if card else None
        for action in self._commands.needing_sound:
            action.setEnabled(recording is not None)
        for each in (self.play, self.replay):
            each.setVisible(recording is not None)
        if not card:
            return
        project = hand.desk.project
        self.place.setText(
            whereabouts(card.item, project.recordings.get(recording).path if recording else None)
        )
        reasons = {queued.item: queued.reason for queued in project.queue.batch(hand.desk.task, hand.number)}
        self.reason.setText(reasons.get(card.item.id, "Opened out of turn"))
        set_role(self.reason, "check" if card.check else "quiet")
        self._ahead.start()

    def _look_ahead(self) -> None:
        desk, card = self._hand.desk, self._hand.card
        if card and self._listening.item and (following := desk.next_item(card.item.id)):
            self._listening.prefetch(desk.project.items.get(following))

    def _show_manner(self) -> None:
        listening = self._listening
        self.looping.setVisible(listening.looping)
        self.speed.setVisible(listening.speed != 1)
        self.speed.setText(f"{listening.speed:g}× speed")

    def _show_playing(self) -> None:
        listening = self._listening
        if self._shown != (state := (listening.playing, listening.trouble, listening.missing)):
            self._shown = state
            self.play.setIcon(self._icons[listening.playing])
            self.trouble.setText(listening.trouble)
            self.trouble.setVisible(bool(listening.trouble))
            self.locate.setVisible(bool(listening.trouble) and listening.missing)
