import pytest

from earmark.corpus.checks import quota
from earmark.corpus.records import TRANSCRIPT, How
from earmark.loop.desk import Desk
from earmark.loop.predictions import Predictions
from earmark.selection.pool import Pick, Prediction
from tests.factories import add_items, answer


@pytest.fixture
def desk(project):
    project.database.rows("PRAGMA synchronous = OFF")
    add_items(project, 230)
    project.checks.reserve(TRANSCRIPT)
    desk = Desk(project, "tester")
    desk.start_batch()
    return desk


def test_batches_keep_the_check_quota_to_the_end(desk):
    while desk.start_batch():
        for entry in desk.batch():
            desk.submit(entry.item.id, "text")
        _, answers, checked = desk.project.checks.standing(TRANSCRIPT)
        assert checked == quota(answers)
    assert answers == 230


def test_reranking_leaves_what_was_touched(desk):
    before = [entry.item.id for entry in desk.batch()]
    desk.submit(before[0], "done")
    desk.open(before[1])
    favourites = desk.project.items.unanswered(TRANSCRIPT)[::-1][:30]
    with Predictions(desk.project, TRANSCRIPT) as predictions:
        predictions.put_ranking(Pick(item, "new") for item in favourites)
    desk.rerank()
    after = desk.batch()
    assert [entry.item.id for entry in after[:2]] == before[:2]
    assert [entry.item for entry in after[2:] if not entry.check] == favourites[:14]
    assert len(after) == 20


def test_a_waiting_check_item_shows_no_draft(desk):
    batch = desk.batch()
    with Predictions(desk.project, TRANSCRIPT) as predictions:
        predictions.put("model", {entry.item.id: Prediction("draft", [0.5]) for entry in batch})
    assert [desk.open(entry.item.id).prediction is None for entry in batch] == [
        entry.check for entry in batch
    ]
    assert sum(entry.check for entry in batch) == 4


@pytest.mark.parametrize(
    ("text", "draft", "how"),
    [("a", "", How.TYPED), ("a\u0301 ", "á", How.ACCEPTED), ("a", "b", How.CORRECTED)],
)
def test_an_answer_records_how_it_came_to_be(desk, text, draft, how):
    desk.submit("item0", text, draft)
    assert desk.open("item0").answer.how == how


def test_half_typed_text_is_kept_and_is_no_answer(desk):
    desk.keep("item0", "half", "draft")
    card = desk.open("item0")
    assert (card.text, card.draft, card.answer) == ("half", "draft", None)
    desk.submit("item0", "whole")
    assert desk.open("item0").text == "whole"


def test_a_skip_leaves_a_transcript_and_a_draft_stays_marked(desk):
    desk.submit("item0", "draft", "draft")
    desk.skip("item0", "noise")
    desk.submit("item0", "draft.")
    history = desk.project.answers.history("item0", TRANSCRIPT)
    assert [one.how for one in history] == [How.ACCEPTED, How.CORRECTED]


def test_a_card_remembers_what_held_when_typing_began(desk):
    desk.keep("item0", "ho")
    answer(desk.project, "item0", "from elsewhere", How.IMPORTED)
    card = desk.open("item0")
    assert (card.text, card.answer) == ("ho", None)
