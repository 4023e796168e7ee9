"""A set's classes, to rename, merge or drop. Nothing changes in the project until `apply`."""

from collections import Counter
from functools import partial

from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from earmark.corpus.label_sets import LabelSet, LabelSets
from earmark.corpus.project import Project
from earmark.ui.labels.class_names import number_keys
from earmark.ui.labels.naming import NameDialog
from earmark.ui.widgets import button, column, label, row, tooltip
from earmark.wording import counted

_RENAMING = "Type a new name, or pick another class to merge the two. A merge cannot be undone once you save."


class ClassList(QWidget):
    def __init__(self, project: Project, label_set: LabelSet) -> None:
        super().__init__()
        self.label_set = label_set  # as it will be
        self.changes: list[tuple[str, str]] = []  # each old name with its new one, or none if it is dropped
        self.merges: list[str] = []  # a sentence for each
        self._uses = Counter(
            one.value for one in project.answers.current(label_set.task).values() if one.given
        )
        self.table = QTreeWidget()
        self.table.setAccessibleName("Classes")
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(["Class", "Key", "Labels"])
        self.table.setMinimumHeight(150)
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for at in (1, 2):
            self.table.setColumnWidth(at, 70)
        self.rename = button("Rename or merge…", self._ask_for_name)
        self.drop = button("Drop", lambda: self._change(self._current, ""))
        self.drop.setToolTip(tooltip("Only a class that no label uses can be dropped"))
        self.news = label(role="quiet", wrap=True)
        buttons = row(self.rename, self.drop, self.news)
        buttons.setStretchFactor(self.news, 1)
        self.setLayout(column(self.table, buttons))
        self.table.currentItemChanged.connect(self._enable)
        self.table.itemDoubleClicked.connect(self._ask_for_name)
        self._show(0)

    def apply(self, sets: LabelSets) -> None:
        for old, new in self.changes:
            if new:
                sets.rename_class(self.label_set.task, old, new)
            else:
                sets.drop_class(self.label_set.task, old)

    @property
    def _current(self) -> str:
        line = self.table.currentItem()
        return line.text(0) if line else ""

    def _ask_for_name(self) -> None:
        old = self._current
        change, others = partial(self._change, old), [one for one in self.label_set.classes if one != old]
        NameDialog(
            self, f"Rename or merge “{old}”", _RENAMING, old, "Change", change, others
        ).name.selectAll()

    def _change(self, old: str, new: str) -> None:
        was, now = self.label_set, self.label_set.with_renamed(old, new)
        if now == was:
            return
        self.label_set, new = now, now.now_called(old, len(was.renames))
        self.changes.append((old, new))
        moved = self._uses.pop(old, 0)
        self._uses[new] += moved
        if merged := new in was.classes:
            self.merges.append(f"Saving moves {counted(moved, 'label')} from “{old}” to “{new}”.")
        self.news.setText(self.merges[-1] if merged else "")
        self._show(was.classes.index(old))

    def _show(self, at: int) -> None:
        classes = self.label_set.classes
        keys = {name: key for key, name in number_keys(self.label_set.places).items()}
        self.table.clear()
        lines = [
            QTreeWidgetItem(self.table, [one, keys.get(one, ""), f"{self._uses[one]:,}"]) for one in classes
        ]
        if lines:
            self.table.setCurrentItem(lines[min(at, len(lines) - 1)])
        self._enable()

    def _enable(self) -> None:
        self.rename.setEnabled(bool(self._current))
        self.drop.setEnabled(bool(self._current) and not self._uses[self._current])
