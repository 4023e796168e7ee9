"""Changes to utterances besides their text."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMenu

from earmark.corpus.records import FLAG, FLAGGED, NOTE, TRANSCRIPT, TRANSLATION, Answer, Item
from earmark.loop.editing import recutting
from earmark.loop.editing.history import fits, history_of, restore
from earmark.ui.editing.dialogs import HistoryDialog, SpeakerDialog
from earmark.ui.editing.remarks import Remarks
from earmark.ui.editing.undoing import KeyGuard, Undoing
from earmark.ui.shell import Shell
from earmark.ui.widgets import key_of

if TYPE_CHECKING:
    from earmark.ui.project_view import ProjectView

_REASONS = ("&noise", "&overlap", "other &language", "&unclear")
# On a Mac, Qt's Ctrl is Command, which with H and M hides windows. Meta is the Control key there.
_CONTROL = "Meta" if sys.platform == "darwin" else "Ctrl"


class Editing(QObject):
    def __init__(self, view: "ProjectView", shell: Shell) -> None:
        super().__init__(view)
        self._view, self._project, self._hand = view, view.project, view.hand
        self._box, self._listening = view.editor.box, view.listening
        self.remarks = Remarks(view.hand, self._box)
        view.editor.add_row(self.remarks)
        self._undoing = Undoing(self, view.hand, shell.menus, self.remarks.say)
        add = partial(shell.menus.add, self)
        self._needing_audio = [
            add("utterance", "Sp&lit at the playhead", self._split, "Ctrl+B"),
            add("utterance", "&Merge with the next", partial(self._merge, True), f"{_CONTROL}+M"),
            add("utterance", "Merge with the pre&vious", partial(self._merge, False), "Ctrl+Shift+M"),
            add(
                "utterance",
                "Start at the playhead",
                lambda: self._move(self._listening.position, None),
                "Alt+Home",
            ),
            add(
                "utterance",
                "End at the playhead",
                lambda: self._move(None, self._listening.position),
                "Alt+End",
            ),
            add("utterance", "Add the selection as an &utterance", self._add, "Ctrl+U"),
            add("utterance", "Set the speake&r…", self._ask_speaker, "Ctrl+Shift+S"),
        ]
        self._flag = add("edit", "Fla&g for review", self._toggle_flag, "Ctrl+G")
        self._flag.setCheckable(True)
        self.reasons = QMenu(view)
        self.reasons.setAccessibleName("Reason for skipping")
        for reason in _REASONS:
            self.reasons.addAction(f"Skip as {reason}", partial(self._skip, reason.replace("&", "")))
        self._needing_card = [
            self._flag,
            add("edit", "Not&e", partial(self.remarks.write, NOTE), "Ctrl+E"),
            add("edit", "Tra&nslation", partial(self.remarks.write, TRANSLATION), "Ctrl+Shift+T"),
            add("edit", "&History…", self._show_history, f"{_CONTROL}+H"),
            add("answer", "Skip with a reason…", self._ask_reason, "Ctrl+Shift+K"),
        ]
        guard = KeyGuard(self, lambda: [key for one in self.findChildren(QAction) for key in one.shortcuts()])
        for field in (self._box, *self.remarks.fields.values()):
            field.installEventFilter(guard)
        self._listening.bounds_dragged.connect(self._move)
        view.hand.opened.connect(self._enable)
        view.hand.changed.connect(self._enable)
        view.hand.changed.connect(view.progress.measure)
        view.hand.changed.connect(self._outdate_news)
        self._box.textChanged.connect(self._outdate_news)
        self._enable()

    def close(self) -> None:
        """A field that loses the focus as the window goes must not write to a closed project."""
        for field in self.remarks.fields.values():
            field.blockSignals(True)

    @property
    def _item(self) -> Item:
        assert self._hand.card
        return self._hand.card.item

    def _enable(self) -> None:
        card = self._hand.card
        for action in self._needing_card:
            action.setEnabled(card is not None)
        for action in self._needing_audio:
            action.setEnabled(bool(card and card.item.recording))
        self._flag.setChecked(self.remarks.flagged)

    def _outdate_news(self) -> None:
        """Undo now takes back something newer, and no longer the edit that was announced."""
        if self.remarks.news.text():
            self.remarks.say("")

    def _change(self, title: str, done: str, edit: Callable[[Item], Sequence[Item]], *others: Item) -> bool:
        QApplication.inputMethod().commit()  # a letter still being composed belongs to this item
        changed = self._hand.change(title, others, edit)
        if changed:
            self.remarks.say(f"{done} {key_of(self._undoing.undo) or 'Undo'} takes it back.")
        return changed

    def _change_in_place(self, title: str, done: str, edit: Callable[[Item], Sequence[Item]]) -> None:
        """The text stays the same, so its cursor does too."""
        text, selection = self._view.editor.text(), self._box.selection()
        if self._change(title, done, edit) and self._view.editor.text() == text:
            self._box.select(*selection)

    def _move(self, start: float | None, end: float | None) -> None:
        item = self._item
        span = item.start + (start or 0.0), item.end if end is None else item.start + end
        self._change_in_place(
            "boundary change", "Moved the boundary.", lambda item: recutting.move(self._project, item, *span)
        )

    def _split(self) -> None:
        at, letters = self._item.start + self._listening.position, self._box.selection()[0]
        self._change(
            "split",
            "Split in two; this is the first part.",
            lambda item: recutting.split(self._project, item, at, letters),
        )

    def _merge(self, later: bool) -> None:
        try:
            other = recutting.neighbour(self._project, self._item, later)
        except recutting.RefusedEditError as error:
            self.remarks.say(str(error), "fault")
        else:
            self._change("merge", "Merged.", lambda item: recutting.merge(self._project, item, other), other)

    def _add(self) -> None:
        if not (selection := self._listening.selection):
            self.remarks.say("First drag across the missed speech in the waveform.", "fault")
            return
        span = [self._item.start + time for time in selection]
        self._change(
            "new utterance", "Added this utterance.", lambda item: recutting.add(self._project, item, *span)
        )

    def _ask_speaker(self) -> None:
        def set_speaker(name: str) -> None:
            self._change_in_place(
                "speaker change",
                "Set the speaker.",
                lambda item: recutting.set_speaker(self._project, item, name),
            )

        SpeakerDialog(self._view, self._item.speaker, self._project.items.speakers(), set_speaker)

    def _toggle_flag(self) -> None:
        self._hand.remark(FLAG, "" if self.remarks.flagged else FLAGGED)
        self._hand.keep()

    def _ask_reason(self) -> None:
        self.reasons.popup(self._box.mapToGlobal(QPoint(0, 0)))
        self.reasons.setActiveAction(self.reasons.actions()[0])

    def _skip(self, reason: str) -> None:
        QApplication.inputMethod().commit()
        self._hand.skip_as(reason)

    def _show_history(self) -> None:
        if self._hand.keep() and (versions := history_of(self._project, self._item)):
            HistoryDialog(self._view, versions, self._restore)
        else:
            self.remarks.say("Nothing has been saved for this utterance yet.")

    def _restore(self, answer: Answer) -> None:
        """A text from before a split or merge may not fit this stretch, so the user confirms it."""
        if answer.task != TRANSCRIPT:
            self._hand.remark(answer.task, answer.value)
            self._hand.keep()
        elif fits(self._project, self._item, answer):
            self._change(
                "restored text",
                "Restored.",
                lambda item: restore(self._project, item, answer, self._hand.desk.author),
            )
        else:
            suggesting = self._view.editor.suggesting
            suggesting.draft = recutting.draft_of(answer) or suggesting.draft
            self._box.selectAll()
            self._box.insertPlainText(answer.value)
            self.remarks.say("That text is from before a split or merge. Fit it to this stretch, then save.")
