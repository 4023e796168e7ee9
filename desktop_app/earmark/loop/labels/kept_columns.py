"""Labels from a column that an import kept beside the items."""

from pathlib import Path

from earmark.corpus.answers import new_answer
from earmark.corpus.label_sets import MOST_CLASSES, tidy
from earmark.corpus.project import Project
from earmark.corpus.records import How
from earmark.formats.table import SPREADSHEET_ERRORS
from earmark.loop.importing.label_names import remember
from earmark.loop.importing.tables_labels import is_machine_column, stays_a_column


def kept_columns(folder: Path) -> dict[str, int]:
    """Those of the utterances and texts that could be a label set, each with its number of values."""
    with Project(folder) as project:
        found = project.items.extra_columns()
    return {
        name: count for name, count in found.items() if count <= MOST_CLASSES and not is_machine_column(name)
    }


def take_column(project: Project, task: str, column: str) -> None:
    """An answered item keeps its answer. Later tables' columns of this name go to the set too."""
    with project.transaction():
        items = [item for item in project.items.asked(task) if column in item.extra]
        answered = project.answers.current(task)
        labels = [(item, tidy(item.extra[column])) for item in items if item.id not in answered]
        labels = [(item, label) for item, label in labels if label and label not in SPREADSHEET_ERRORS]
        values = dict.fromkeys(label for _, label in labels)
        label_set = project.label_sets.add_classes(task, values)
        classes = {label: label_set.class_named(label) or label for label in values}
        project.answers.add(
            new_answer(item.id, task, classes[label], How.IMPORTED, item.source.get("file", ""))
            for item, label in labels
        )
        if not stays_a_column(column):
            project.items.drop_extra((item.id for item in items), column)
        remember(project, column, label_set)
        project.checks.reserve(task)
