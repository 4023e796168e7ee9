import shutil

import pytest

from earmark.corpus.answers import new_answer
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How
from earmark.ui.conflicts import differences
from tests.ui.user import Key


def answer_elsewhere(folder, item, text):
    with Project(folder) as project:
        project.answers.add([new_answer(item.id, TRANSCRIPT, text, How.TYPED, "Ana")])


def test_differences_are_whole_words_and_ignore_how_a_letter_is_composed():
    ours, theirs = differences("wá  ámi ma", "wa\u0301 ami ma la")
    assert [text for text, differs in ours if differs and text] == ["ámi"]
    assert [text for text, differs in theirs if differs] == ["ami", " la"]


def test_a_colleagues_copy_merges_and_the_user_chooses(desk, tmp_path):
    copy = shutil.copytree(desk.view.project.folder, tmp_path / "copy")
    items = []
    for number in range(3):
        items.append(desk.item)
        answer_elsewhere(copy, desk.item, f"wa <i>theirs {number}")
        desk.enter(f"wa mine {number}")
    desk.type("half typed")
    desk.drop(copy)
    desk.push("Merge")
    desk.wait(lambda: "3 texts changed both" in desk.reads())
    desk.push("Compare", desk.view.notices)
    dialog = desk.dialog()
    assert dialog.theirs.text.toPlainText() == "wa <i>theirs 0"
    desk.wait(lambda: dialog.listening.sound)
    assert dialog.listening.sound.seconds == pytest.approx(items[0].seconds, abs=0.01)
    desk.push("Keep this project's")
    desk.push("Decide later")
    assert desk.editor.box.text() == "half typed"

    folder = desk.view.project.folder
    desk.drop(copy)
    desk.push("Open it")
    assert desk.view.project.folder == copy
    desk.open(folder)
    assert "2 texts changed" in desk.reads()
    desk.push("Compare", desk.view.notices)
    desk.push("All incoming")
    desk.push("Keep all")
    assert [desk.answer(item).value for item in items] == ["wa mine 0", "wa <i>theirs 1", "wa <i>theirs 2"]
    assert "conflicts" not in desk.view.notices.shown


def test_an_answer_that_arrives_for_the_utterance_in_hand_loses_nothing(desk):
    project, first = desk.view.project, desk.item
    desk.type("mine")
    answer_elsewhere(project.folder, first, "theirs")
    desk.view.importer.ended.emit()
    assert desk.editor.box.text() == "mine"
    assert "“theirs”" in desk.reads()
    desk.press(Key.Key_Return)
    assert [(one.ours.value, one.theirs.value) for one in project.conflicts.all()] == [("mine", "theirs")]
    desk.wait(lambda: "1 text changed" in desk.reads())

    answer_elsewhere(project.folder, desk.item, "shown, since nothing is typed")
    desk.view.importer.ended.emit()
    assert desk.editor.box.text() == "shown, since nothing is typed"


@pytest.mark.parametrize("import_has_ended", [True, False])
def test_text_typed_for_a_retired_utterance_stays_in_the_project(desk, import_has_ended):
    project, item = desk.view.project, desk.item
    desk.type("mine")
    project.items.retire([item.id])
    if import_has_ended:
        desk.view.importer.ended.emit()
    desk.enter(" too")
    (answer,) = project.answers.current(TRANSCRIPT).values()
    assert (answer.value, project.items.get(answer.item).start) == ("mine too", item.start)

    untouched = desk.item
    project.items.retire([untouched.id])
    desk.view.importer.ended.emit()
    assert desk.item != untouched
