"""Making a label set, or changing one."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from earmark.corpus.label_sets import MOST_CLASSES, LabelSet
from earmark.corpus.project import Project
from earmark.corpus.records import LABEL_PREFIX, SOUND_PREFIX
from earmark.errors import EarmarkError, explain
from earmark.loop.labels.kept_columns import take_column
from earmark.loop.labels.recipes import change_recipe
from earmark.ui.dialogs import Dialog, confirm
from earmark.ui.labels.class_list import ClassList
from earmark.ui.labels.class_names import listed_names
from earmark.ui.labels.column_choice import ColumnChoice
from earmark.ui.labels.recipe_form import RecipeForm
from earmark.ui.settings_fields import choice_box
from earmark.ui.widgets import Part, button, column, label, row
from earmark.wording import counted

_KINDS = {
    LABEL_PREFIX: "Utterances or texts: speech act, topic, language…",
    SOUND_PREFIX: "Sounds: nasal or oral, which vowel, which tone…",
}
_PREVIEWED = 6
_REMOVING = (
    "Its page goes, and it is left out of exports. Its labels come back if you make a set of this name again."
)


class _SetDialog(Dialog):
    saved = Signal(str)  # the set's task

    def __init__(self, parent: QWidget, title: str, project: Project, sets: list[LabelSet]) -> None:
        """`sets` are those that it may turn out to be."""
        super().__init__(parent, title)
        self._project = project
        self.name = QLineEdit(sets[0].name, placeholderText="Speech act")
        self.name.setMinimumWidth(380)
        self.classes = QPlainTextEdit(
            placeholderText="One a line, or with commas. You can add more on the way."
        )
        self.classes.setTabChangesFocus(True)
        self.preview = label(role="quiet", wrap=True)
        self.trouble = label(role="fault", wrap=True)
        self.recipes = {one.task: RecipeForm(one) for one in sets}
        self.advanced = button("Advanced…", self._show_advanced, "link")
        self._form = QFormLayout()
        self._form.setSpacing(10)
        self._form.addRow("&Name", self.name)
        self.classes.textChanged.connect(self._follow)

    def _before(self) -> LabelSet:
        """The set without the classes that are typed."""
        raise NotImplementedError

    def _store(self) -> str:
        """Returns its task."""
        raise NotImplementedError

    def _lay_out(self, verb: str, aside: Part = None) -> None:
        left = column(self._form, self.preview, row(self.advanced, None, aside))
        left.setStretchFactor(self._form, 1)
        buttons = [button("Cancel", self.reject), button(verb, self._save, "primary")]
        for form in self.recipes.values():
            form.hide()
        self.present(row(left, *self.recipes.values(), spacing=24), buttons=buttons, aside=self.trouble)
        self.name.setFocus()

    def _follow(self) -> None:
        before = self._before()
        for task, form in self.recipes.items():
            form.setVisible(task == before.task and self.advanced.isHidden())
        typed, known = listed_names(self.classes.toPlainText())[: MOST_CLASSES + 1], set(before.classes)
        new = [name for name in before.with_classes(typed, anew=True).classes if name not in known]
        named = "  ·  ".join(new[:_PREVIEWED]) + "  …" * (len(new) > _PREVIEWED)
        self.preview.setText(f"{len(new):,} new: {named}" if new else "")

    def _show_advanced(self) -> None:
        middle = self.geometry().center()
        self.advanced.hide()
        self._follow()
        self.resize(self.sizeHint())
        self.move(self.pos() + middle - self.geometry().center())

    def _save(self) -> None:
        project, recipe = self._project, self.recipes[self._before().task].fields.values()
        try:
            with project.transaction():
                task = self._store()
                project.label_sets.add_classes(task, listed_names(self.classes.toPlainText()), anew=True)
                if self.advanced.isHidden():
                    change_recipe(project, task, **recipe)
        except EarmarkError as error:
            self.trouble.setText(explain(error))
        else:
            self.accept()
            self.saved.emit(task)


class NewSetDialog(_SetDialog):
    def __init__(self, parent: QWidget, project: Project) -> None:
        super().__init__(parent, "New label set", project, [LabelSet(kind, "") for kind in _KINDS])
        self.kind = choice_box(_KINDS)
        self.kind.currentIndexChanged.connect(self._follow)
        self._form.addRow("&About", self.kind)
        self.source = ColumnChoice(project.folder)
        self._form.addRow("&Take labels from", self.source)
        self._form.addRow("&Classes", self.classes)
        self._offer_columns()
        for signal in (self.source.filled, self.kind.currentIndexChanged):
            signal.connect(self._offer_columns)
        self.source.activated.connect(self._name_after_column)
        self.finished.connect(self.source.reader.close)
        self._lay_out("Create")

    def _name_after_column(self) -> None:
        self.name.setText(self.name.text() or self.source.currentData())

    def _offer_columns(self) -> None:
        self._form.setRowVisible(self.source, self.source.count() > 1 and not self._before().of_sounds)

    def _before(self) -> LabelSet:
        return LabelSet(self.kind.currentData(), "")

    def _store(self) -> str:
        sets = self._project.label_sets
        if other := sets.named(self.name.text()):
            raise EarmarkError(f"There is already a label set called {other.name}.")
        made = sets.add(self.name.text(), self._before().of_sounds, listed_names(self.classes.toPlainText()))
        if self.source.currentData() and not made.of_sounds:
            take_column(self._project, made.task, self.source.currentData())
        return made.task


class EditSetDialog(_SetDialog):
    def __init__(self, parent: QWidget, project: Project, task: str, remove: Callable[[], object]) -> None:
        label_set = project.label_sets.get(task)
        super().__init__(parent, "Edit the label set", project, [label_set])
        self.known = ClassList(project, label_set)
        self.classes.setMaximumHeight(4 * self.fontMetrics().height())
        self._form.addRow("Classes", self.known)
        self._form.addRow("&More classes", self.classes)

        def ask() -> None:
            self.reject()
            labels = counted(project.answers.work(task).answers, "label")
            confirm(parent, f"Remove “{label_set.name}”, with its {labels}?", _REMOVING, "Remove", remove)

        self._lay_out("Save", button("Remove this set…", ask, "link"))

    def _before(self) -> LabelSet:
        return self.known.label_set

    def _save(self) -> None:
        if merges := self.known.merges:
            text = "\n".join([*merges, "A merge cannot be undone."])
            confirm(self, "Merge these classes?", text, "Merge and save", super()._save)
        else:
            super()._save()

    def _store(self) -> str:
        sets, task = self._project.label_sets, self._before().task
        sets.rename(task, self.name.text())
        self.known.apply(sets)
        return task
