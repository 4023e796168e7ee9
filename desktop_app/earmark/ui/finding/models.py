"""The list of models, with a way back to an earlier one."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from earmark.corpus.records import ModelRecord
from earmark.loop.finding.models import Candidate, candidates
from earmark.ui.dialogs import Dialog, show_error
from earmark.ui.jobs import Latest
from earmark.ui.widgets import button, label, tooltip
from earmark.ui.wording import amount
from earmark.wording import counted

_SOME = (
    "The model in use writes the drafts, chooses the batches and is exported. An earlier one stays in "
    "use until you choose Train now or finish a batch. The curve stays as it is. To save space, only "
    "the last ten models and ever fewer of the older ones remain available."
)
_NONE = "There is no model yet. Finish a batch, or choose Model ▸ Train now."
_TITLES = ("Model", "Trained", "Transcribed by then", "Letters wrong", "")


def _cells(candidate: Candidate) -> list[str]:
    record, point = candidate.record, candidate.point
    work = counted(record.answers, "utterance") + (f", {amount(record.minutes)}" if record.minutes else "")
    spread = f" ({point.low:.1f} to {point.high:.1f})" if point and point.high > point.low else ""
    return [
        str(record.number),
        f"{datetime.fromisoformat(record.time).astimezone():%Y-%m-%d %H:%M}",
        work,
        f"{point.error:.1f}%{spread}" if point else "not measured",
        "in use" if candidate.in_use else "" if candidate.usable else "unavailable",
    ]


class ModelsDialog(Dialog):
    def __init__(self, parent: QWidget, folder: Path, use: Callable[[ModelRecord], object]) -> None:
        super().__init__(parent, "Models")
        self._candidates: list[Candidate] = []
        self._use = use
        self.advice = label(role="quiet", wrap=True)
        self.list = QTreeWidget()
        self.list.setAccessibleName("Models")
        self.list.setRootIsDecorated(False)
        self.list.setHeaderLabels(_TITLES)
        self.list.headerItem().setToolTip(3, tooltip("CER on the same check items, with its 95% interval"))
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.setStyleSheet("QTreeView::item { padding: 3px 14px 3px 2px; }")
        self.use = button("Use this model", self._choose, "primary")
        self.use.setEnabled(False)
        self.list.currentItemChanged.connect(lambda: self.use.setEnabled(self._chosen() is not None))
        self.reader = Latest(self)
        self.reader.ready.connect(self._show)
        self.reader.failed.connect(lambda error: show_error(self, error))
        self.finished.connect(self.reader.close)
        self.reader.request(candidates, folder)
        self.resize(680, 420)
        self.present(self.advice, self.list, buttons=[button("Close", self.reject), self.use])

    def _show(self, found: list[Candidate]) -> None:
        self._candidates = found
        self.advice.setText(_SOME if found else _NONE)
        for candidate in found:
            line = QTreeWidgetItem(self.list, _cells(candidate))
            if candidate.in_use:
                self.list.setCurrentItem(line)

    def _chosen(self) -> ModelRecord | None:
        candidate = self._candidates[self.list.currentIndex().row()]
        return candidate.record if candidate.usable and not candidate.in_use else None

    def _choose(self) -> None:
        if record := self._chosen():
            self.accept()
            self._use(record)
