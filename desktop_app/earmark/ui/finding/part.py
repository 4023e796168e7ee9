"""The ways to an utterance outside the batch."""

import re
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from earmark.loop.finding.hits import Hit, Marked
from earmark.loop.finding.table import COLUMNS
from earmark.ui.finding.review import ReviewPanel
from earmark.ui.finding.rollback import Rollback
from earmark.ui.finding.search import SearchPanel
from earmark.ui.finding.table import TablePanel
from earmark.ui.menus import confine
from earmark.ui.shell import Shell
from earmark.ui.wording import qt_length

if TYPE_CHECKING:
    from earmark.ui.project_view import ProjectView

_LEAD_SECONDS = 0.4  # heard before a word that was found


class Finding(QObject):
    def __init__(self, view: "ProjectView", shell: Shell) -> None:
        super().__init__(view)
        self._view = view
        self.table = TablePanel(view.project)
        self.search = SearchPanel(view.project.folder)
        self.review = ReviewPanel(view.hand.desk)
        self._panels = (self.table, self.search, self.review)
        self._rollback = Rollback(view, shell)
        view.desk.add_list("All", self.table, 660)
        view.desk.add_list("Find", self.search, 420)
        view.desk.add_list("Review", self.review, 420)
        add = partial(shell.menus.add, self, "find")
        add("&Find a word…", self._find, "Ctrl+F")
        add("All utterances", partial(self._toggle, self.table), "Ctrl+Shift+A")
        add("Re&view possible slips", partial(self._toggle, self.review), "Ctrl+Shift+R")
        add("Back to the &batch", partial(view.desk.show_list, view.desk.queue), "Ctrl+Shift+B")
        self._right = add("The transcript is right", self.review.dismiss, "Del")
        confine(self.review.list, self._right)
        self._right.setEnabled(False)
        sorting = shell.menus.add_submenu(self.table, "find", "Sort all utterances by")
        for title in COLUMNS:
            sorting.addAction(title, partial(self._sort, title))
        self.table.chosen.connect(view.hand.open_any)
        self.search.list.chosen.connect(self._open)
        self.review.list.chosen.connect(self._open)
        for panel in self._panels:
            panel.failed.connect(partial(view.notices.fault, "finding", "The list is not up to date."))
        for signal in (view.trainer.landed, view.importer.ended):
            signal.connect(self._redrafted)
        view.hand.changed.connect(self._refresh)
        view.hand.answered.connect(self._answered)
        view.desk.list_changed.connect(self._refresh)

    def close(self) -> None:
        self._view.desk.show_list(self._view.desk.queue)
        for panel in self._panels:
            panel.release()

    def _find(self) -> None:
        self._view.desk.show_list(self.search)
        self.search.field.selectAll()

    def _toggle(self, panel: TablePanel | ReviewPanel) -> None:
        """From the list itself, its key leads back to the batch."""
        desk = self._view.desk
        desk.show_list(desk.queue if panel.hasFocus() else panel)

    def _sort(self, title: str) -> None:
        self._view.desk.show_list(self.table)
        self.table.sort_by(title)

    def _open(self, hit: Hit) -> None:
        hand = self._view.hand
        hand.open_any(hit.listed.id)
        if not hand.card or hand.card.item.id != hit.listed.id:
            return
        if hit.transcript:
            self._point_at(hit.transcript)
        elif hit.start and hit.start > _LEAD_SECONDS:
            self._view.listening.play(hit.start - _LEAD_SECONDS)

    def _point_at(self, marked: Marked) -> None:
        """Put the cursor after the first marked word, if the box still holds as many words."""
        box = self._view.editor.box
        text = box.toPlainText()
        ends = [word.end() for word in re.finditer(r"\S+", text)]
        if marked.marks and len(ends) == len(marked.words):
            cursor = box.textCursor()
            cursor.setPosition(qt_length(text[: ends[min(marked.marks)]]))
            box.setTextCursor(cursor)

    def _redrafted(self) -> None:
        self.search.forget_drafts()
        self._refresh()

    def _answered(self) -> None:
        """The table's rows keep their places, so that the user keeps theirs."""
        if self._view.desk.listed is self.table:
            self.table.model.read_again()
        else:
            self._refresh()

    def _refresh(self) -> None:
        listed = self._view.desk.listed
        self._right.setEnabled(listed is self.review)
        for panel in self._panels:
            if panel is listed:
                panel.refresh()
