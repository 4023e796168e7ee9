"""The transcripts that the model confidently disagrees with."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from earmark.errors import EarmarkError
from earmark.loop.desk import Desk
from earmark.loop.finding.hits import Hit
from earmark.loop.finding.review import disagreements, uphold
from earmark.ui.finding.hit_list import HitList
from earmark.ui.jobs import Latest
from earmark.ui.widgets import button, column, heading, label, row

_SOME = (
    "The model hears these differently. It is often the one that is wrong, so listen before you change one."
)
_NONE = (
    "Nothing to review. After each training, transcripts that the model hears differently are listed here."
)


class ReviewPanel(QWidget):
    failed = Signal(object)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._upheld: list[str] = []
        self.count = label(role="quiet")
        self.advice = label(role="quiet", wrap=True)
        self.list = HitList("Transcripts to review")
        self.right = button("The transcript is right", self.dismiss)
        self.back = button("Bring back", self._bring_back, "link")
        self.back.hide()
        self.setFocusProxy(self.list)
        top = column(row(heading("Possible slips"), self.count, None), self.advice, margin=6)
        self.setLayout(column(top, self.list, row(self.right, self.back, None), margin=8, spacing=4))
        self._reader = Latest(self)
        self._reader.ready.connect(self._show)
        self._reader.failed.connect(self.failed)

    def refresh(self) -> None:
        self._reader.request(disagreements, self._desk.project.folder)

    def dismiss(self) -> None:
        hit = self.list.current
        if hit and self._record(hit.listed.id, right=True):
            self._upheld.append(hit.listed.id)
            self._show([other for other in self.list.hits if other is not hit])

    def release(self) -> None:
        self._reader.close()

    def _bring_back(self) -> None:
        if self._record(self._upheld[-1], right=False):
            self._upheld.pop()
            self.back.setVisible(bool(self._upheld))

    def _record(self, item: str, right: bool) -> bool:
        try:
            uphold(self._desk.project, item, self._desk.author, right)
        except EarmarkError as error:
            self.failed.emit(error)
            return False
        self.refresh()
        return True

    def _show(self, hits: list[Hit]) -> None:
        self.list.show_hits(hits, keep_place=True)
        self.count.setText(f"{len(hits):,}" if hits else "")
        self.advice.setText(_SOME if hits else _NONE)
        self.right.setEnabled(bool(hits))
        self.back.setVisible(bool(self._upheld))
