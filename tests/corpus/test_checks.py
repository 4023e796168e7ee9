import pytest

from earmark.corpus.checks import quota
from earmark.corpus.records import TRANSCRIPT, Kind
from tests.factories import add_items, answer


@pytest.mark.parametrize(
    ("answers", "checks"), [(4, 0), (5, 1), (150, 30), (169, 30), (389, 41), (4316, 238)]
)
def test_quota(answers, checks):
    assert quota(answers) == checks


def test_imported_transcripts_meet_the_quota_and_the_rest_is_set_aside(project):
    items = add_items(project, 600)
    project.checks.reserve(TRANSCRIPT, Kind.UTTERANCE)
    with project.transaction():
        for item in items[:200]:
            answer(project, item.id, "a")
    project.checks.reserve(TRANSCRIPT, Kind.UTTERANCE)
    waiting, answers, checked = project.checks.standing(TRANSCRIPT, Kind.UTTERANCE)
    assert (answers, checked, len(waiting)) == (200, quota(200), quota(600) - quota(200))


def test_nothing_that_training_has_seen_joins_or_leaves(project):
    old = {item.id for item in add_items(project, 100)}
    project.checks.reserve(TRANSCRIPT, Kind.UTTERANCE)
    before = set(project.checks.all(TRANSCRIPT))
    project.checks.settle(TRANSCRIPT)
    add_items(project, 400, first=100)
    project.checks.reserve(TRANSCRIPT, Kind.UTTERANCE)
    after = set(project.checks.all(TRANSCRIPT))
    assert after & old == before
    assert len(after) == quota(500)
