"""A label set's Advanced choices, made from its recipe."""

from PySide6.QtWidgets import QFormLayout

from earmark.corpus.label_sets import LabelSet
from earmark.loop.labels.recipes import choices_of, recipe_module, recipe_of
from earmark.ui.settings_fields import Field, Fields
from earmark.ui.widgets import Panel, button, column, row

_MOST = 100  # of any number


class RecipeForm(Panel):
    def __init__(self, label_set: LabelSet) -> None:
        super().__init__()
        module = recipe_module(label_set)
        usual = module.Recipe()
        choices = choices_of(label_set)
        table = [
            Field(
                name,
                title,
                f"On the command line: {name}",
                choices.get(name, {}),
                most=_MOST if isinstance(getattr(usual, name), float) else 0,
                decimals=3,
            )
            for name, title in module.TITLES.items()
        ]
        form = QFormLayout()
        form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        form.setVerticalSpacing(4)
        self.fields = Fields(form, table, recipe_of(label_set))
        restore = button("Restore defaults", lambda: self.fields.show(usual), "link")
        self.setLayout(column(form, None, row(None, restore), margin=14))
