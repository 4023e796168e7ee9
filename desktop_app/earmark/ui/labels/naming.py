"""Asking for one class's name."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from earmark.corpus.label_sets import tidy
from earmark.errors import EarmarkError, explain
from earmark.ui.dialogs import Dialog
from earmark.ui.widgets import button, label


class NameDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        name: str,
        verb: str,
        named: Callable[[str], object],
        others: Sequence[str] = (),
    ) -> None:
        """`others` can be picked from a list. If `named` refuses, the dialog stays and says why."""
        super().__init__(parent, title)
        self._named = named
        self.name = QLineEdit()
        field: QWidget = self.name
        if others:
            field = box = QComboBox()
            box.setLineEdit(self.name)
            box.setCompleter(None)  # type: ignore[arg-type]  # it would turn a new name into a merge
            box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            box.addItems(others)
        field.setAccessibleName("Name of the class")
        self.trouble = label(role="fault", wrap=True)
        done = button(verb, self._take, "primary")
        self.name.setText(name.strip())
        done.setEnabled(bool(tidy(name)))
        self.name.textChanged.connect(lambda text: done.setEnabled(bool(tidy(text))))
        self.present(
            label(text, wrap=True), field, buttons=[button("Cancel", self.reject), done], aside=self.trouble
        )
        field.setFocus()

    def _take(self) -> None:
        try:
            self._named(tidy(self.name.text()))
        except EarmarkError as error:
            self.trouble.setText(explain(error))
        else:
            self.accept()
