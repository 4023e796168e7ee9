"""Labels and segments from tables and alignments, through the window."""

import pytest

from earmark.formats.table import write_table
from earmark.ui.training import Trainer
from tests.annotation_files import grid, take
from tests.factories import noise_file
from tests.loop.test_aligning import start_from
from tests.ui.test_fitting_in import nameless
from tests.ui.user import Key


@pytest.fixture(autouse=True)
def _no_training(monkeypatch):
    monkeypatch.setattr(Trainer, "can_train", False)


@pytest.fixture(autouse=True)
def _no_process(user):
    user.window.shell.errands._worker.run = lambda function, *arguments: function(*arguments)


def test_a_dropped_tables_column_becomes_a_set(desk, tmp_path):
    write_table(tmp_path / "bank.csv", ["text", "category"], [("lost it", "cards"), ("how much", "fees")])
    desk.drop(tmp_path / "bank.csv")
    desk.wait(lambda: "Added 2 utterances" in desk.reads())
    desk.choose("New label set")
    dialog = desk.dialog()
    desk.wait(dialog.source.isVisible)
    assert not nameless(dialog)
    desk.qtbot.keyClick(dialog.source, Key.Key_End)
    assert dialog.source.currentText() == "The imported column “category” (2 values)"
    desk.push("Create")
    project, task = desk.view.project, desk.view.labelling.task
    assert project.label_sets.get(task).name == "category"
    assert [one.value for one in project.answers.current(task).values()] == ["cards", "fees"]


def test_segments_come_from_a_table_and_from_the_transcripts(user, project, tmp_path):
    noise_file(tmp_path / "story.wav", 6)
    take(project, grid(tmp_path / "story.TextGrid", {"tx": [(0.5, 2, "wa ama")]}, 6))
    start_from(project, 0)
    rows = [("story.wav", 3, 3.1, "n", "nasal"), ("story.wav", 4, 4.1, "t", "oral")]
    write_table(tmp_path / "phones.csv", ["audio", "start", "end", "label", "coded"], rows)
    user.window.open_project(project.folder)
    page = user.make_set("Nasality", "", of_sounds=True)

    def source(name):
        user.choose("Add segments")
        dialog = user.dialog()
        dialog.tabs.setCurrentWidget(getattr(dialog, name))
        return dialog

    for choice, said, classes in (
        ("None", "Added 2 segments to", ()),
        ("“coded”", "and 2 labels to", ("nasal", "oral")),
    ):
        dialog = source("table")
        dialog.table.file.line.setText(str(tmp_path / "phones.csv"))
        user.wait(dialog.add.isEnabled)
        dialog.table.column.setCurrentText(choice)
        user.push("Add")
        user.wait(lambda said=said: said in user.reads())
        assert project.label_sets.get(page.task).classes == classes
    dialog = source("transcripts")
    dialog.transcripts.pattern.setText("a / _ N")
    user.wait(dialog.add.isEnabled)
    user.push("Add")
    user.wait(lambda: "Added 1 segment to Nasality." in user.reads())
    shown = [one.extra for one in project.items.asked(page.task)]
    assert [(one["letter"], one.get("word")) for one in shown] == [("n", None), ("t", None), ("a", "ama")]
