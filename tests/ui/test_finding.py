from PySide6.QtCore import QPoint

from earmark.corpus.records import TRANSCRIPT, ModelRecord, now
from tests.factories import answer
from tests.finding import draft, second_opinions
from tests.ui.user import Key, Modifier

CTRL = Modifier.ControlModifier
CTRL_SHIFT = CTRL | Modifier.ShiftModifier


def free_items(user):
    """Neither checks nor in the batch."""
    queued = {entry.item.id for entry in user.view.hand.desk.batch()}
    return [i for i in user.view.project.items.unanswered(TRANSCRIPT) if i.id not in queued]


def reopen(user):
    folder = user.view.project.folder
    user.choose("Close")
    user.open(folder)


def column(model, number):
    return [model.index(row, number).data() for row in range(model.rowCount())]


def test_the_table_sorts_filters_and_opens_out_of_turn(desk, qtmodeltester):
    first, second, *_ = free_items(desk)
    draft(desk.view.project, **{first.id: [{"yak": 0.9}], second.id: [{"<b>yam": 0.4}]})
    table, sizes = desk.view.finding.table, desk.view.desk.sizes()
    desk.press(Key.Key_A, CTRL_SHIFT)
    desk.wait(lambda: table.model.rowCount() == 12)
    qtmodeltester.check(table.model)
    header = table.view.horizontalHeader()
    desk.click(header.viewport(), QPoint(header.sectionViewportPosition(5) + 15, 8))
    desk.wait(lambda: column(table.model, 5)[:3] == ["40%", "90%", ""])
    assert column(table.model, 4)[:2] == ["Draft: <b>yam", "Draft: yak"]
    desk.click(table.field)
    desk.enter("yak")
    desk.wait(lambda: table.model.rowCount() == 1)
    desk.press(Key.Key_Return)
    assert desk.item == first
    desk.press(Key.Key_A, CTRL)
    desk.enter("a yak")
    assert column(table.model, 4) == ["a yak"]
    desk.press(Key.Key_B, CTRL_SHIFT)
    assert desk.view.desk.queue.isVisible()
    assert desk.view.desk.sizes()[::2] == sizes[::2]


def test_a_correction_that_was_left_unsaved_can_be_found(desk):
    changed, same, *_ = free_items(desk)
    table = desk.view.finding.table
    for item, typed in ((changed, " mo"), (same, " ")):
        answer(desk.view.project, item.id, "wa")
        desk.view.hand.open_any(item.id)
        desk.type(typed)
    desk.press(Key.Key_Down, Modifier.AltModifier)
    desk.press(Key.Key_A, CTRL_SHIFT)
    desk.qtbot.keyClicks(table.filter, "Half")
    desk.wait(lambda: table.model.rowCount() == 1)
    table.view.setFocus()
    desk.press(Key.Key_Return)
    assert (desk.item, desk.editor.text()) == (changed, "wa mo")


def test_a_word_is_found_in_transcripts_and_networks(desk, qtmodeltester):
    typed, unsure, sure, *_ = free_items(desk)
    answer(desk.view.project, typed.id, "wa obía")
    draft(desk.view.project, **{unsure.id: [{"obya": 0.7, "obia": 0.3}], sure.id: [{"a": 1}, {"obia": 0.8}]})
    search, tabs = desk.view.finding.search, desk.view.desk.tabs
    desk.click(tabs, tabs.tabRect(2).center())
    desk.type("obia")
    desk.wait(lambda: [hit.listed.id for hit in search.list.hits] == [sure.id, unsure.id])
    qtmodeltester.check(search.list.model())
    desk.click(search.tones, QPoint(6, search.tones.height() // 2))
    desk.wait(lambda: "1 in transcripts, 2 in untranscribed audio" in desk.reads())
    desk.press(Key.Key_F, CTRL)
    for key in (Key.Key_Down, Key.Key_Down, Key.Key_Return):
        desk.press(key)
    assert desk.item == sure
    desk.wait(lambda: desk.view.listening.position >= 0.6)


def test_a_slip_is_opened_or_dismissed_for_good(desk):
    project, items = desk.view.project, free_items(desk)[:2]
    for item in items:
        answer(project, item.id, "my acount too")
    second_opinions(
        project,
        **{i.id: [{"my": 1}, {"account": p}, {"too": 1}] for i, p in zip(items, (0.9, 0.8), strict=True)},
    )
    review = desk.view.finding.review
    desk.press(Key.Key_R, CTRL_SHIFT)
    desk.wait(lambda: len(review.list.hits) == 2)
    desk.press(Key.Key_Delete)
    assert len(review.list.hits) == 1
    desk.push("Bring back", review)
    desk.wait(lambda: len(review.list.hits) == 2)
    desk.push("The transcript is right", review)
    desk.press(Key.Key_Return)
    assert desk.item == items[1]
    assert desk.editor.box.textCursor().position() == len("my acount")
    reopen(desk)
    desk.press(Key.Key_R, CTRL_SHIFT)
    desk.wait(lambda: [hit.listed.id for hit in desk.view.finding.review.list.hits] == [items[1].id])


def test_an_earlier_model_stays_until_the_user_trains_or_finishes_a_batch(desk):
    models = desk.view.project.models
    for number in (1, 2):
        record = ModelRecord(f"m{number}", TRANSCRIPT, number, now(), 5, 1.0, 9, 0, "", {"learner": "speech"})
        models.path(record.id).parent.mkdir(exist_ok=True)
        models.path(record.id).touch()
        models.add(record, {})

    def in_use():
        return desk.view.project.models.current(TRANSCRIPT).number

    def go_back():
        desk.choose("Models")
        dialog = desk.dialog()
        desk.look_at(dialog)
        desk.wait(lambda: dialog.list.topLevelItemCount() == 2)
        desk.press(Key.Key_Down)
        desk.push("Use this model")
        assert in_use() == 1

    go_back()
    reopen(desk)
    assert "Model 1 is in use" in desk.reads()
    desk.press(Key.Key_T, CTRL)
    assert in_use() == 2
    assert "is in use" not in desk.reads()
    go_back()
    desk.transcribe(5)
    assert in_use() == 2
